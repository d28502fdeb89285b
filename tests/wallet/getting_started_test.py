"""Types the commands of docs/getting-started.md into a shell on a terminal."""

import json
import os
import pty
import re
import select
import signal
import unittest

from wallet_harness import ENVIRONMENT, PROGRAM, ROOT, Home, ProgramTest, wait_until

PROMPT = r"ready\[(\d+)\]> "
PASSPHRASE = "correct horse battery"


class GettingStarted(ProgramTest):
    def open_shell(self) -> None:
        environment = {**ENVIRONMENT, "PATH": f"{PROGRAM.parent}:{ENVIRONMENT['PATH']}", "PS1": "ready[$?]> "}
        environment |= {"HOME": str(self.scratch), "TERM": "dumb"}
        shell, self.terminal = pty.fork()
        if shell == 0:
            os.chdir(self.scratch)
            os.execvpe("bash", ["bash", "--norc", "--noediting", "-i"], environment)
        self.addCleanup(os.close, self.terminal)
        # The shell passes a hang-up on to the devnet, which removes its file as it stops.
        self.addCleanup(wait_until, lambda: not (self.scratch / "devnet/devnet.json").exists())
        self.addCleanup(os.waitpid, shell, 0)
        self.addCleanup(os.kill, shell, signal.SIGHUP)
        self.screen = ""
        self.read_to = 0

    def expect(self, pattern: str) -> re.Match[str]:
        while not (found := re.compile(pattern).search(self.screen, self.read_to)):
            self.assertTrue(select.select([self.terminal], [], [], 150)[0], self.screen)
            self.screen += os.read(self.terminal, 65536).decode()
        self.read_to = found.end()
        return found

    def type(self, line: str) -> None:
        os.write(self.terminal, f"{line}\n".encode())

    def sensible_answers(self) -> dict[str, str]:
        """What most of the crowd says of each pair stands in for reading it."""
        asker = Home(self.scratch / "devnet/node0")
        answers = {}
        for pair in asker.json("pairs", "--limit", "200")["pairs"]:
            tally = asker.json("relation", pair["a"]["id"], pair["b"]["id"])
            stance = max(("supports", "neutral", "opposes"), key=tally.get)
            answers[pair["a"]["title"] + pair["b"]["title"]] = stance[0]
        return answers

    def answer_until_done(self) -> None:
        answers: dict[str, str] = {}
        questions = rf"{PROMPT}|Passphrase for \w+: |Once more: |  (.+)\r\n  (.+)\r\n\[s\]upports.*: "
        while (found := self.expect(questions))[1] is None:
            if found[2] is None:
                self.type(PASSPHRASE)
                continue
            answers = answers or self.sensible_answers()
            self.type(answers[found[2] + found[3]])
        self.assertEqual(found[1], "0", self.screen)

    def test_a_newcomer_is_paid_within_eight_commands(self) -> None:
        page = (ROOT / "docs/getting-started.md").read_text()
        commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
        self.assertLessEqual(len(commands), 8)
        self.open_shell()
        self.expect(PROMPT)
        for command in commands:
            self.assertNotRegex(command, r"[;|]|&&")
            # The one change: a script needs less time to vote than a person.
            self.type(command.replace("--crowd", "--crowd --cycle-seconds 24"))
            self.answer_until_done()
            if command.endswith("&"):
                self.expect("Blocks are flowing")

        reward = Home(self.scratch / "devnet/node0", "--key", "alice").json("rewards")["rewards"][-1]
        self.assertEqual(reward["standing"], "paid", self.screen)
        self.assertGreater(float(reward["paid"]), 0, self.screen)
        self.assertIn(reward["reason"], self.screen)
        self.assertNotIn(PASSPHRASE, self.screen)
        self.assertIn("seal", json.loads((self.scratch / "devnet/node0/keys/alice.json").read_text()))


if __name__ == "__main__":
    unittest.main()
