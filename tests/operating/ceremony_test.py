"""Producers with separate homes found a chain."""

import hashlib
import json
import unittest
from pathlib import Path

from wallet_harness import Home, ProgramTest, free_address, run, set_values, wait_until


class Ceremony(ProgramTest):
    def draft(self, name: str = "draft.toml") -> Path:
        self.assertEqual(run("genesis", "draft", self.scratch / name, "--preset", "devnet").returncode, 0)
        return self.scratch / name

    def offer(self, name: str, draft: Path) -> Home:
        home = Home(self.scratch / name)
        address = free_address()
        ports = ("--listen", address, "--grpc", free_address(), "--http", free_address())
        home.json("genesis", "offer", draft, "--address", address, *ports)
        return home

    def test_all_make_the_same_genesis_from_public_files_and_the_chain_runs(self) -> None:
        draft = self.draft()
        set_values(draft, block_interval_ms=20)
        homes = [self.offer(name, draft) for name in "abc"]
        offers = [home.path / "offer.toml" for home in homes]
        # As another system's editor or mailer leaves it.
        mailed = self.scratch / "mailed.toml"
        mailed.write_bytes(b"\xef\xbb\xbf" + offers[0].read_bytes().replace(b"\n", b"\r\n"))
        short = homes[0].json("genesis", "finish", offers[1])
        reports = [
            homes[0].json("genesis", "finish", *offers),
            homes[1].json("genesis", "finish", offers[2], mailed),
            homes[2].json("genesis", "finish", *reversed(offers), mailed),
        ]
        genesis = (homes[0].path / "genesis.toml").read_bytes()
        self.assertEqual({report["fingerprint"] for report in reports}, {hashlib.sha256(genesis).hexdigest()})
        self.assertNotEqual(short["fingerprint"], reports[0]["fingerprint"])

        shared = genesis.decode() + "".join(offer.read_text() for offer in offers)
        secrets = [file.read_text().strip() for file in self.scratch.glob("?/*.key")]
        secrets += [json.loads(file.read_text())["secret"] for file in self.scratch.glob("?/keys/*")]
        self.assertEqual(len(secrets), 15)
        self.assertFalse([secret for secret in secrets if secret in shared])

        for home in homes:
            self.background("node", *home.words, log=home.path / "node.log")
        wait_until(lambda: all(run("block", "6", *home.words).returncode == 0 for home in homes))
        self.assertEqual(len(homes[0].json("producers")["producers"]), 3)
        self.assertIn("can no longer change", homes[0].failure("genesis", "finish", offers[1]))

    def test_an_offer_that_is_altered_newer_or_for_another_draft_is_refused(self) -> None:
        draft = self.draft()
        home, other = self.offer("a", draft), self.offer("b", draft)
        sound = (other.path / "offer.toml").read_text()
        changed = self.scratch / "changed.toml"
        for text, cause in (
            (sound.replace("127.0.0.1", "127.0.0.2"), "has changed since it was signed"),
            (sound.replace("format = 1", "format = 2"), "has offer format 2"),
            (sound[: sound.index("signature")], "signature: is missing"),
            (draft.read_text(), "is not an offer"),
        ):
            changed.write_text(text)
            self.assertIn(cause, home.failure("genesis", "finish", changed))
        set_values(draft, seats=5)
        late = self.offer("c", draft)
        self.assertIn("another draft", home.failure("genesis", "finish", late.path / "offer.toml"))
        self.assertFalse((home.path / "genesis.toml").exists())

    def test_no_key_or_draft_is_replaced_and_a_refusal_leaves_nothing(self) -> None:
        draft = self.draft()
        self.assertIn("exists", run("genesis", "draft", draft).stderr)
        home = self.offer("a", draft)
        self.assertIn("exists", home.failure("genesis", "offer", draft, "--address", free_address()))
        fresh = Home(self.scratch / "fresh")
        self.assertIn("can reach", fresh.failure("genesis", "offer", draft, "--address", "0.0.0.0:7600"))
        home.json("genesis", "finish", home.path / "offer.toml")
        whole = home.path / "genesis.toml"
        self.assertIn("has producers already", fresh.failure("genesis", "offer", whole, "--address", free_address()))
        self.assertFalse(fresh.path.exists())


if __name__ == "__main__":
    unittest.main()
