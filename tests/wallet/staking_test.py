"""No salt is lost, no reveal is missed and no reward goes unclaimed."""

import base64
import hashlib
import shutil
import unittest

from wallet_harness import Home, Node, ProgramTest, set_values, wait_until, wire_address


def stake_on_new_votes(home: Home, node: Node, *stake_words: str) -> int:
    centre, *others = home.post(*(f"{home.path.name} story {index}" for index in range(13)))
    cycle = node.next_cycle()
    home.vote(centre, others)
    home.json("stake", "3.27", *stake_words)
    return cycle


class Staking(ProgramTest):
    def test_the_node_reveals_an_opening_that_it_took_before_it_was_killed(self) -> None:
        node = self.chain(voting_blocks=150, reveal_blocks=150).start()
        alice, made = node.newcomer("alice")
        cycle = stake_on_new_votes(alice, node)
        self.assertIn("the node will reveal", alice.text("status"))
        node.kill()
        shutil.rmtree(alice.path)
        node.start()
        reward = node.json("rewards", made["address"], "--wait")["rewards"][0]
        self.assertEqual((reward["cycle"], reward["standing"], reward["stake"]), (cycle, "paid", "3.27"))

    def test_the_node_holds_only_the_opening_of_a_commitment_on_chain(self) -> None:
        node = self.chain(voting_blocks=100_000).start()
        alice, made = node.newcomer("alice")
        address = wire_address(made["address"])
        opening = {"cycle": 1, "account": address, "amount": 2_000_000, "secret": address}
        self.assertIn("no commitment", node.call("Sponsor/HoldOpening", opening=opening)["message"])
        self.assertTrue(alice.json("stake", "3")["node_reveals"])
        self.assertIn("not the ones", node.call("Sponsor/HoldOpening", opening=opening)["message"])
        self.assertIn("32 bytes", node.call("Sponsor/HoldOpening")["message"])
        self.assertEqual(node.call("Sponsor/GetSponsor", address=address)["heldCycles"], ["1"])
        # The opening that it holds no longer fits, so it must not promise a reveal.
        self.assertFalse(alice.json("stake", "2", "--keep-opening")["node_reveals"])
        self.assertEqual(node.call("Sponsor/GetSponsor", address=address)["heldCycles"], [])

    def test_the_staker_goes_on_cycle_after_cycle_through_a_kill_and_a_lost_wallet(self) -> None:
        node = self.chain(voting_blocks=150, reveal_blocks=150).start()
        alice, made = node.newcomer("alice")
        centre, *others = alice.post(*(f"Story {index}" for index in range(25)))
        log = self.scratch / "staker.log"
        staker = self.background("staker", "--amount", "2.5", *alice.words, log=log)
        first = node.next_cycle()
        alice.vote(centre, others[:12])
        wait_until(lambda: f"committed in cycle {first}" in log.read_text())
        staker.kill()
        staker.wait()
        shutil.rmtree(alice.path)
        alice.json("keys", "restore", "found", "--no-passphrase", stdin=made["phrase"])
        self.background("staker", "--amount", "4", *alice.words, log=log)
        second = node.next_cycle()
        alice.vote(centre, others[12:])
        wait_until(lambda: [each["standing"] for each in alice.json("rewards")["rewards"]] == ["paid", "paid"])
        stakes = [(each["cycle"], each["stake"]) for each in alice.json("rewards")["rewards"]]
        self.assertEqual(stakes, [(first, "2.5"), (second, "4")])

    def test_ten_cycles_away_lose_no_reward(self) -> None:
        node = self.chain(voting_blocks=60, claim_wait_blocks=20, history_blocks=20)
        # The paper's rule pays a voter who is alone. No service claims, so the reward waits for its owner.
        set_values(node.path / "genesis.toml", scoring="paper")
        set_values(node.path / "config.toml", claim_delay_blocks=1_000_000)
        alice, _ = node.start().newcomer("alice")
        cycle = stake_on_new_votes(alice, node)
        wait_until(lambda: node.stage(cycle) == "STAGE_SETTLED")
        settled_in = node.voting_cycle()
        wait_until(lambda: node.voting_cycle() >= settled_in + 10)
        self.assertIn("waiting for a service", alice.text("rewards"))
        before = float(alice.json("balance")["balance"])

        self.background("staker", *alice.words, log=self.scratch / "staker.log")
        wait_until(lambda: node.call("Node/GetCycle", cycle=cycle)["cycle"].get("cleared"))
        wait_until(lambda: alice.json("rewards")["rewards"])
        paid = float(alice.json("rewards")["rewards"][0]["paid"])
        self.assertGreater(paid, 0)
        self.assertAlmostEqual(float(alice.json("balance")["balance"]), before + paid, places=6)

    def test_status_leads_a_voter_from_step_to_step(self) -> None:
        node = self.chain(voting_blocks=100_000).start()
        alice = Home(self.scratch / "alice", "--node", node.grpc)
        self.assertIsNone(alice.json("status")["voter"])
        alice.json("keys", "new", "alice", "--no-passphrase")
        self.assertIn("crosscheck faucet", alice.text("status"))
        alice.json("faucet")
        centre, *others = node.post(*(f"Story {index}" for index in range(11)))
        node.vote(centre, others)
        self.assertEqual(alice.json("pairs", "--vote", stdin="s\nwhat\n\nO\nneutral\nd\ns\n")["votes"], 3)
        self.assertRegex(alice.text("status"), r"cast 7 more votes .* by block 100000, in about \d+ minutes")
        self.assertEqual(alice.json("pairs")["total"], 7)
        alice.json("pairs", "--vote", stdin="s\n" * 7)
        self.assertIn("crosscheck stake 5", alice.text("rewards"))
        alice.json("stake", "5", "--keep-opening")
        self.assertIn("stake --reveal` after block 100000", alice.text("account"))


class Faucet(ProgramTest):
    def test_it_is_limited_by_address_and_in_all(self) -> None:
        node = self.chain().start()
        alice, _ = node.newcomer("alice")
        self.assertEqual(alice.json("balance")["balance"], "100")
        self.assertIn("holds 100 tokens", alice.failure("faucet"))
        alice.json("send", node.made["address"], "50")
        self.assertIn("once an hour", alice.failure("faucet"))
        # About half of all numbers are public keys.
        addresses = [base64.b64encode(hashlib.sha256(bytes([index])).digest()).decode() for index in range(200)]
        answers = [node.call("Sponsor/RequestTokens", address=address) for address in addresses]
        self.assertEqual(sum("amount" in answer for answer in answers), 59)
        self.assertEqual({each.get("code") for each in answers}, {None, "invalid_argument", "resource_exhausted"})

    def test_mainnet_has_none_however_rich_its_sponsor(self) -> None:
        node = Node(self, "node", "--preset", "mainnet", "--no-passphrase")
        set_values(node.path / "genesis.toml", block_interval_ms=20)
        genesis = node.path / "genesis.toml"
        self.assertEqual(genesis.read_text().count('balance = "100"'), 1)
        genesis.write_text(genesis.read_text().replace('balance = "100"', 'balance = "1000000"'))
        node.start()
        self.assertIn("only a devnet or testnet", node.failure("faucet"))
        self.assertEqual(node.call("Sponsor/GetSponsor")["grant"], "0")


if __name__ == "__main__":
    unittest.main()
