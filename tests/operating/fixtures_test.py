"""What each release wrote still opens and replays. fixtures/make says how they were made."""

import json
import subprocess
import unittest
from pathlib import Path
from typing import Any

from wallet_harness import Home, Node, ProgramTest, free_address, run, set_values, wait_until

ARCHIVES = sorted(Path(__file__).with_name("fixtures").glob("*.tar.xz"))


class Releases(ProgramTest):
    def test_each_one_replays_goes_on_signs_and_serves_its_snapshot(self) -> None:
        self.assertTrue(ARCHIVES)
        for archive in ARCHIVES:
            with self.subTest(archive.name):
                self.check(archive)

    def check(self, archive: Path) -> None:
        folder = self.scratch / archive.name
        folder.mkdir()
        subprocess.run(["tar", "-xf", archive, "-C", folder, "--no-same-owner"], check=True)

        def recorded(name: str) -> Any:
            return json.loads((folder / f"{name}.json").read_text())

        home = Home(folder / "home")
        replayed = home.json("verify")
        for field in ("height", "state_root"):
            self.assertEqual(replayed[field], recorded("verify")[field])

        peer = free_address()
        ports = {"listen": peer, "grpc": free_address(), "http": free_address()}
        set_values(home.path / "config.toml", snapshot_interval_blocks=1_000_000, **ports)
        self.background("node", *home.words, log=folder / "node.log")
        wait_until(lambda: run("block", str(replayed["height"] + 1), *home.words).returncode == 0)

        item = recorded("item")["items"][0]
        self.assertEqual(home.json("item", item["id"])["title"], item["title"])
        self.assertEqual(home.json("balance", "--key", "sealed")["balance"], "7")
        address = recorded("sealed")["address"]
        home.json("send", address, "1", "--key", "sealed", "--passphrase-file", folder / "passphrase")
        home.json("send", address, "1", "--key", "dev")

        seed = f"{home.json('peers')['node_id']}@{peer}"
        newcomer = Node(self, f"{archive.name}-newcomer", "--genesis", home.path / "genesis.toml", "--peer", seed)
        trusted = f"{replayed['height']}:{home.json('block', str(replayed['height']))['hash']}"
        snapshot = newcomer.json("join", "--trust", trusted)["snapshot"]
        self.assertEqual(snapshot["state_root"], home.json("block", str(snapshot["height"]))["state_root"])


if __name__ == "__main__":
    unittest.main()
