"""An export adds up, by a script that shares no code with the node."""

import csv
import json
import subprocess
import sys
import unittest
from pathlib import Path

from wallet_harness import ROOT, Home, ProgramTest, run, wait_until


def check(folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, ROOT / "examples/check_export.py", folder], capture_output=True, text=True, check=False
    )


def table(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


class Export(ProgramTest):
    def test_tallies_and_rewards_are_reproduced_while_the_chain_moves_on(self) -> None:
        devnet = self.scratch / "devnet"
        words = ("--nodes", "1", "--crowd", "--cycle-seconds", "4")
        self.background("devnet", "--dir", devnet, *words, log=self.scratch / "devnet.log")
        wait_until(lambda: "Blocks are flowing" in (self.scratch / "devnet.log").read_text())
        home = Home(devnet / "node0")
        titles = ["=HYPERLINK(1)", 'Two\nlines, "quoted"; @x', *(f"Story {index}" for index in range(400))]
        centre, *others = home.post(*titles)
        # Enough for a voter's pages to split, and then every vote changes.
        home.vote(centre, others)
        home.vote(centre, others, shift=1)
        wait_until(lambda: json.loads(run("cycle", "2", "--json", *home.words).stdout).get("voters_paid") == 40)

        folder = self.scratch / "export"
        manifest = home.json("export", folder)
        self.assertEqual(manifest["state_root"], home.json("block", str(manifest["height"]))["state_root"])
        self.assertEqual(check(folder).returncode, 0, check(folder))
        self.assertGreater(
            sum(row["reason"] == "grade" and row["paid"] != "0" for row in table(folder / "rewards.csv")), 20
        )
        self.assertIn("new or empty", home.failure("export", folder))

        # A sign that is flipped in both tables would still add up.
        [relation] = [
            row for row in table(folder / "relations.csv") if {row["item_a"], row["item_b"]} == {centre, others[1]}
        ]
        self.assertEqual((relation["supports"], relation["opposes"]), ("1", "0"))
        exported = {row["item"]: row["title"] for row in table(folder / "items.csv")}
        self.assertEqual([exported[centre], exported[others[0]]], ["'=HYPERLINK(1)", 'Two lines, "quoted"; @x'])
        analysis = run("analyze", folder / "votes.csv", "--json")
        self.assertGreaterEqual(json.loads(analysis.stdout).get("voters", 0), 40, analysis.stderr)

        for name, old, new in (("votes.csv", ",-1,", ",1,"), ("rewards.csv", "grade,0.", "grade,1.")):
            text = (folder / name).read_text()
            (folder / name).write_text(text.replace(old, new, 1))
            self.assertEqual(check(folder).returncode, 1, name)
            (folder / name).write_text(text)


if __name__ == "__main__":
    unittest.main()
