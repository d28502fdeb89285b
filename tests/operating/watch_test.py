"""Metrics, alerts, readiness, logs and the doctor."""

import json
import re
import socket
import subprocess
import unittest
from pathlib import Path

from wallet_harness import Home, Node, ProgramTest, free_address, run, set_values, wait_until
from watching import ALERTS, PROMETHEUS_TOOLS, get, is_ready, scrape

PROMTOOL = PROMETHEUS_TOOLS / "promtool"


@unittest.skipUnless(PROMTOOL.exists(), "scripts/test unpacks promtool")
class Prometheus(ProgramTest):
    def promtool(self, *words: str | Path, given: str = "") -> None:
        done = subprocess.run([PROMTOOL, *words], input=given, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_each_alert_fires_when_it_should(self) -> None:
        cases = Path(__file__).with_name("alert_cases.yml")
        self.promtool("check", "rules", ALERTS)
        self.promtool("test", "rules", cases)
        for alert in re.findall(r"alert: (\w+)", ALERTS.read_text()):
            self.assertIn(f'"{alert}"', cases.read_text())

    def test_a_scrape_is_well_formed_and_has_all_that_the_alerts_read(self) -> None:
        node = self.chain().start()
        wait_until(lambda: scrape(node.http).get("crosscheck_services_height"))
        text = get(node.http, "/metrics")[1]
        self.promtool("check", "metrics", given=text)
        for name in re.findall(r"\b(?:crosscheck|process)_\w+", ALERTS.read_text()):
            self.assertRegex(text, rf"(?m)^{name}[ {{]")


class Metrics(ProgramTest):
    def test_they_follow_the_chain(self) -> None:
        node = self.chain().start()
        wait_until(lambda: scrape(node.http).get("crosscheck_services_height"))
        before = scrape(node.http)
        height = node.json("send", node.made["address"], "1")["height"]
        wait_until(lambda: scrape(node.http)["crosscheck_blocks_total"] >= height)
        after = scrape(node.http)
        self.assertEqual(after["crosscheck_transactions_total"], before["crosscheck_transactions_total"] + 1)
        self.assertEqual(after["crosscheck_built_blocks_total"], after["crosscheck_blocks_total"])
        self.assertEqual(after["crosscheck_block_gap_seconds_count"], after["crosscheck_blocks_total"] - 1)
        self.assertEqual(after['crosscheck_services_bond_tokens{role="solver"}'], 20_000)
        self.assertEqual((after["crosscheck_is_producer"], after["crosscheck_unsigned_blocks"]), (1, 0))
        self.assertEqual(get(node.http, "/metrics/more")[0], 404)

    def test_a_node_is_ready_only_once_it_has_the_chain(self) -> None:
        producer = self.chain()
        follower = Node(self, "follower", "--genesis", producer.made["genesis"], "--peer", producer.made["peer"])
        self.background("node", *follower.words, log=self.scratch / "follower.log")
        wait_until(lambda: get(follower.http, "/healthz")[0] == 200)
        status, text = get(follower.http, "/readyz")
        self.assertEqual(status, 503)
        self.assertIn("no block yet", text)
        producer.start()
        wait_until(lambda: is_ready(follower.http))
        metrics = scrape(follower.http)
        self.assertEqual(sum(value for name, value in metrics.items() if name.startswith("crosscheck_peers")), 1)
        self.assertEqual(metrics["crosscheck_is_producer"], 0)

    def test_a_service_that_runs_alone_serves_its_own(self) -> None:
        node = self.chain().start()
        address = free_address()
        self.background("validator", *node.words, "--metrics", address, log=self.scratch / "validator.log")
        wait_until(lambda: scrape(address).get('crosscheck_services_bond_tokens{role="validator"}'))
        self.assertIn("cannot serve metrics", run("validator", *node.words, "--metrics", address).stderr)


class Logs(ProgramTest):
    def test_json_lines_are_rotated_and_the_oldest_file_goes(self) -> None:
        node = self.chain()
        log, older, oldest = (self.scratch / name for name in ("node.log", "node.1.log", "node.2.log"))
        filler = '{"message":"before"}\n' * ((1 << 20) // 21)
        log.write_text(filler)
        older.write_text("to be dropped\n")
        node.start("--log-format", "json", "--log-file", log, "--log-mebibytes", "1", "--log-files", "1")
        node.process.terminate()
        self.assertEqual(node.process.wait(), 0)
        self.assertEqual((older.read_text() == filler, oldest.exists()), (True, False))
        lines = [json.loads(line) for line in log.read_text().splitlines()]
        self.assertEqual({tuple(line) for line in lines}, {("time", "level", "message")})
        self.assertIn("stopped at height", lines[-1]["message"])

    def test_a_message_with_quotes_and_control_codes_stays_one_json_line(self) -> None:
        name = 'a "b"\\\n\x1b[2J'
        node = Node(self, name)
        (node.path / "address.book").write_text("damaged")
        node.start("--log-format", "json", "--log-file", self.scratch / "log").kill()
        messages = [json.loads(line)["message"] for line in (self.scratch / "log").read_text().splitlines()]
        self.assertTrue([message for message in messages if name in message], messages)

    def test_a_file_that_cannot_be_made_is_refused(self) -> None:
        node = self.chain()
        self.assertIn("--log-file", node.failure("node", "--log-file", node.path / "config.toml/log"))


class Doctor(ProgramTest):
    def findings(self, home: Home, result: str) -> dict[str, str]:
        done = run("doctor", "--json", *home.words)
        report = json.loads(done.stdout)
        self.assertEqual(done.returncode, 0 if report["ok"] else 1)
        self.assertEqual(report["ok"], all(check["result"] != "fault" for check in report["checks"]))
        found: dict[str, str] = {}
        for check in filter(lambda check: check["result"] == result, report["checks"]):
            found[check["check"]] = found.get(check["check"], "") + check["detail"]
        return found

    def test_a_sound_home_passes_stopped_or_running_and_is_left_as_it_was(self) -> None:
        node = self.chain()
        files = sorted(node.path.rglob("*"))
        self.assertEqual(self.findings(node, "fault"), {})
        self.assertEqual(sorted(node.path.rglob("*")), files)
        node.start()
        self.assertEqual(self.findings(node, "fault"), {})
        self.assertIn("running at block", self.findings(node, "ok")["node"])

    def test_each_fault_is_named_with_its_remedy(self) -> None:
        node = self.chain()
        (node.path / "keys/dev.json").chmod(0o644)
        (node.path / "config.toml").chmod(0o666)
        (node.path / "signing.key").write_text("crosscheck key 2\nabcdef\n")
        set_values(node.path / "genesis.toml", time_ms=1 << 42)
        with socket.create_server(("127.0.0.1", int(node.http.split(":")[1]))):
            faults = self.findings(node, "fault")
        self.assertRegex(faults["permissions"], "chmod o-w .*config.toml.*chmod 600 .*dev.json")
        self.assertIn("has key format 2", faults["keys"])
        self.assertIn(f"cannot listen on {node.http}", faults["ports"])
        self.assertIn("after this machine's clock", self.findings(node, "warning")["clock"])

    def test_another_node_on_its_ports_is_not_taken_for_its_own(self) -> None:
        node = self.chain().start()
        other = Node(self, "other")
        set_values(other.path / "config.toml", grpc=node.grpc)
        self.assertIn(node.grpc, self.findings(other, "fault")["ports"])

    def test_an_unknown_key_suggests_the_right_one(self) -> None:
        node = self.chain()
        for text, advice in (
            ("[api]\ngprc = 'a:1'", "api.gprc: unknown key; did you mean api.grpc?"),
            ("[peer]", "did you mean peers?"),
            ("Log-Level = 'info'", "did you mean log_level?"),
            ("[store]\ncache = 64", "did you mean store.cache_mebibytes?"),
            ("[services]\nkeep_blocks = 5", "did you mean store.keep_blocks?"),
            ("colour = 'red'", "check its spelling"),
        ):
            (node.path / "config.toml").write_text(text)
            self.assertIn(advice, self.findings(node, "fault")["config"])
            self.assertIn(advice, node.failure("node"))


if __name__ == "__main__":
    unittest.main()
