"""Keys, signing without a node, history, and what is generated from the commands."""

import base64
import json
import select
import shlex
import socket
import socketserver
import subprocess
import threading
import unittest
from unittest import mock

from wallet_harness import ENVIRONMENT, Home, Node, ProgramTest, run, set_values


class Keys(ProgramTest):
    def test_a_public_chain_is_founded_with_sealed_keys_that_their_phrases_restore(self) -> None:
        unasked = Home(self.scratch / "unasked")
        self.assertIn("--passphrase-file", unasked.failure("init", "--preset", "mainnet"))
        self.assertFalse(unasked.path.exists())

        passphrase = self.scratch / "passphrase"
        passphrase.write_text("\ufeffcorrect horse\r\n")
        node = Node(self, "node", "--preset", "testnet", "--passphrase-file", passphrase)
        spare = Home(self.scratch / "spare")
        secrets = ["correct horse"]
        for key in node.json("keys", "list")["keys"]:
            phrase = node.made["phrases"][key["name"]]
            restored = spare.json("keys", "restore", key["name"], "--no-passphrase", stdin=phrase)
            self.assertEqual((key["encrypted"], key["address"]), (True, restored["address"]))
            secrets += [phrase, json.loads((spare.path / f"keys/{key['name']}.json").read_text())["secret"]]

        self.assertIn("--passphrase-file", node.failure("node"))
        passphrase.write_text("correct horse")
        node.start("--passphrase-file", passphrase).json("stake", "5", "--passphrase-file", passphrase)
        node.kill()
        for file in filter(lambda path: path.is_file(), node.path.rglob("*")):
            self.assertFalse([secret for secret in secrets if secret.encode() in file.read_bytes()], file)
            if file.suffix in (".key", ".token") or file.parent.name == "keys":
                self.assertEqual(file.stat().st_mode & 0o077, 0, file)

    def test_a_key_that_others_can_read_or_of_a_newer_format_is_refused(self) -> None:
        home = Home(self.scratch / "home")
        address = home.json("keys", "new", "alice", "--no-passphrase")["address"]
        file = home.path / "keys/alice.json"
        signing = ("send", address, "1", "--terms", self.scratch / "terms", "--sign-only", self.scratch / "signed")
        file.chmod(0o644)
        self.assertIn("chmod 600", home.failure(*signing))
        file.write_text(json.dumps({"version": 2}))
        self.assertRegex(home.failure(*signing), "key alice: .*version 2")


class Sending(ProgramTest):
    def test_a_dry_run_gives_the_fee_or_the_cause_and_sends_nothing(self) -> None:
        node = self.chain().start()
        alice, _ = node.newcomer("alice")
        one, other = node.post("One", "Other")
        self.assertIn("would be refused", alice.failure("send", node.made["address"], "101", "--dry-run"))
        self.assertEqual(alice.json("stake", "5", "--dry-run")["fee"], "0.00011")
        fee = alice.json("vote", one, other, "supports", "--dry-run")["fee"]
        self.assertEqual(alice.json("tx", alice.json("vote", one, other, "opposes")["tx"])["fee"], fee)
        self.assertEqual([entry["kinds"] for entry in alice.json("history")["entries"]], [["ballot"], ["send"]])

    def test_what_is_signed_with_no_node_is_broadcast_once(self) -> None:
        node = self.chain().start()
        alice, made = node.newcomer("alice")
        terms, payment, posting = (self.scratch / name for name in ("terms", "payment", "posting"))
        node.json("terms", terms)
        node.kill()
        signed = alice.json("send", node.made["address"], "7", "--terms", terms, "--sign-only", payment)
        item = alice.json("post", "--title", "Signed afar", "--terms", terms, "--sign-only", posting)["items"][0]
        self.assertIn("exists already", alice.failure("unstake", "--terms", terms, "--sign-only", payment))
        self.assertIn("--sign-only", alice.failure("unstake", "--terms", terms))

        node.start()
        self.assertIn(f"send 7 to {node.made['address']}", node.text("broadcast", payment, "--dry-run"))
        sent = node.json("broadcast", payment)
        self.assertEqual(sent["tx"], signed["transactions"][0]["tx"])
        self.assertEqual(node.json("broadcast", payment), sent)
        self.assertEqual(alice.json("balance")["balance"], "92.99989")
        self.assertIn(f"received 7 from {made['address']}", node.text("history"))
        node.json("broadcast", posting)
        self.assertEqual(node.json("item", item["id"])["title"], "Signed afar")
        self.assertIn("not a whole file", node.failure("broadcast", terms))


class LyingNode(ProgramTest):
    def overhear(self, node: Node) -> tuple[str, bytearray]:
        """An address that leads to the node, and all that is sent through it."""
        heard = bytearray()
        host, port = node.grpc.split(":")

        class Relay(socketserver.BaseRequestHandler):
            def handle(self) -> None:
                with socket.create_connection((host, int(port))) as onward:
                    while data := (source := select.select([self.request, onward], [], [])[0][0]).recv(65536):
                        heard.extend(b"" if source is onward else data)
                        (self.request if source is onward else onward).sendall(data)

        server = self.enterContext(socketserver.ThreadingTCPServer((host, 0), Relay))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        return f"{host}:{server.server_address[1]}", heard

    def test_a_dry_run_gives_it_nothing_that_it_could_send(self) -> None:
        node = self.chain().start()
        file = self.scratch / "signed"
        node.json("send", node.made["address"], "7", "--sign-only", file)
        [signed] = json.loads(file.read_text())["transactions"]
        relay, heard = self.overhear(node)
        node.json("broadcast", file, "--dry-run", "--node", relay)
        self.assertIn(base64.b64decode(signed["body"]), heard)
        self.assertNotIn(base64.b64decode(signed["signature"]), heard)

    def test_it_cannot_name_any_fee_that_it_likes(self) -> None:
        node = self.chain()
        set_values(node.path / "genesis.toml", base_fee="900")
        payment = ("send", node.start().made["address"], "1")
        before = node.json("balance")["balance"]
        self.assertIn("a fee of 900.00001", node.failure(*payment))
        self.assertIn("a fee of 900.00001", node.failure(*payment, "--sign-only", self.scratch / "signed"))
        self.assertEqual(node.json("balance")["balance"], before)
        with mock.patch.dict(ENVIRONMENT, CROSSCHECK_MAX_FEE="901"):
            self.assertEqual(node.json(*payment)["fee"], "900.00001")

    def test_it_gets_no_signature_for_another_chain_than_the_homes(self) -> None:
        node, elsewhere = self.chain().start(), Node(self, "elsewhere")
        node.json("send", elsewhere.made["address"], "10")
        payment = ("send", node.made["address"], "1", "--node", node.grpc)
        self.assertIn("home of the chain", elsewhere.failure(*payment))
        self.assertIn("home of the chain", elsewhere.failure(*payment, "--sign-only", self.scratch / "signed"))


class Shell(ProgramTest):
    def completions(self, shell: str, line: str) -> list[str]:
        file = self.scratch / shell
        file.write_text(run("completion", shell).stdout)
        words = shlex.join(line.split(" "))
        count = line.count(" ")
        script = {
            "bash": f"source {file}; COMP_WORDS=({words}); COMP_CWORD={count}; _crosscheck; echo ${{COMPREPLY[@]}}",
            "fish": f"source {file}; complete -C {shlex.quote(line)} | cut -f1",
            # Zsh completes only on a terminal, so this stands in for the two functions of its that the script calls.
            "zsh": f"compdef() {{ : }}; _describe() {{ print -l -- ${{${{(P)2}}%%:*}} }}; source {file};"
            f"words=({words}); CURRENT={count + 1}; _crosscheck",
        }[shell]
        environment = {**ENVIRONMENT, "HOME": str(self.scratch)}
        return subprocess.check_output([shell, "-c", script], text=True, env=environment, cwd=self.scratch).split()

    def test_each_shell_completes_commands_options_and_choices(self) -> None:
        for shell in ("bash", "zsh", "fish"):
            with self.subTest(shell):
                self.assertIn("faucet", self.completions(shell, "crosscheck fau"))
                self.assertIn("--no-passphrase", self.completions(shell, "crosscheck keys new alice --no"))
                self.assertIn("attester", self.completions(shell, "crosscheck bond --json "))
                self.assertEqual(
                    sorted(self.completions(shell, "crosscheck init --preset ")), ["devnet", "mainnet", "testnet"]
                )

    def test_the_manual_page_renders_cleanly(self) -> None:
        formatting = ["groff", "-man", "-Tascii", "-ww", "-P-cbou", "-rLL=200n"]
        shown = subprocess.run(formatting, input=run("man").stdout, capture_output=True, text=True, check=True)
        self.assertEqual(shown.stderr, "")
        for text in ("crosscheck keys restore NAME", "--passphrase-file FILE", '--title "Harbour bridge reopens"'):
            self.assertIn(text, shown.stdout)


if __name__ == "__main__":
    unittest.main()
