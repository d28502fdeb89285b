"""Founds, joins, restarts and watches a network with the commands that docs/operating.md shows.

Each "machine" is a folder with its own HOME and loopback ports. Only the files that the page names pass between them.
"""

import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from wallet_harness import ENVIRONMENT, PROGRAM, ROOT, Home, free_address, set_values
from watching import ALERTS, PROMETHEUS_TOOLS, get, is_ready, scrape, seconds_until

PAGE = ROOT / "docs/operating.md"
MOST_GAP_SECONDS = 5
# The default would have the fifth node wait for hours.
SNAPSHOT_INTERVAL_BLOCKS = 10


def block_with(words: str) -> str:
    """The page's one code block that has these words."""
    (block,) = (block for block in re.findall(r"(?ms)^```\w+\n(.*?)^```", PAGE.read_text()) if words in block)
    return str(block)


def demand(condition: object, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)


def stop(process: "subprocess.Popen[bytes]") -> int:
    process.terminate()
    return process.wait(60)


class Machine:
    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder = folder
        self.cleanup = cleanup
        self.home = Home(folder / ".crosscheck")
        self.http = free_address()
        peer = free_address()
        self.environment = ENVIRONMENT | {
            "HOME": str(folder),
            "PATH": f"{PROGRAM.parent}:{ENVIRONMENT['PATH']}",
            "NAME": folder.name,
            "ADDRESS": peer,
            "CROSSCHECK_LISTEN": peer,
            "CROSSCHECK_GRPC": free_address(),
            "CROSSCHECK_HTTP": self.http,
        }
        folder.mkdir()

    def follow(self, words: str, **variables: str) -> str:
        command = ["bash", "-euc", block_with(words)]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment | variables, capture_output=True, text=True, check=False
        )
        demand(done.returncode == 0, f"{command[2]}failed: {done.stdout}{done.stderr}")
        return done.stdout

    def start(self) -> None:
        with (self.folder / "node.log").open("ab") as log:
            command = ["bash", "-c", "exec " + block_with("crosscheck node ")]
            self.node = subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=log, stderr=log)
        self.cleanup.callback(stop, self.node)

    def metric(self, name: str) -> int:
        return int(scrape(self.http).get(f"crosscheck_{name}", 0))

    def await_blocks(self, count: int) -> None:
        goal = self.metric("height") + count
        seconds_until(f"block {goal}", lambda: self.metric("height") >= goal)

    def await_ready(self) -> None:
        seconds_until(f"{self.folder.name} to be ready", lambda: is_ready(self.http))


def found(producers: list[Machine]) -> None:
    first = producers[0]
    first.follow("genesis draft")
    for producer in producers:
        if producer is not first:
            shutil.copy(first.folder / "draft.toml", producer.folder)
        producer.follow("genesis offer")
    for sender, receiver in itertools.permutations(producers, 2):
        shutil.copy(sender.folder / f"offers/{sender.folder.name}.toml", receiver.folder / "offers")
    fingerprints = {re.findall(r"SHA-256 (\w+)", producer.follow("genesis finish"))[0] for producer in producers}
    demand(len(fingerprints) == 1, "the producers made different genesis files")
    for producer in producers:
        set_values(producer.home.path / "config.toml", snapshot_interval_blocks=SNAPSHOT_INTERVAL_BLOCKS)
        producer.start()
    for producer in producers:
        producer.await_ready()
    demand(first.metric("producers") == len(producers), "the chain lacks a producer")
    print(f"{len(producers)} producers founded a chain.")


def join(newcomer: Machine, seed: Machine) -> None:
    seed.await_blocks(SNAPSHOT_INTERVAL_BLOCKS + 3)
    shutil.copy(seed.home.path / "genesis.toml", newcomer.folder)
    height = seed.metric("height")
    newcomer.follow(
        "crosscheck join",
        SEED=f"{seed.home.json('peers')['node_id']}@{seed.environment['ADDRESS']}",
        HEIGHT=str(height),
        HASH=seed.home.json("block", str(height))["hash"],
    )
    newcomer.start()
    newcomer.await_ready()
    newcomer.await_blocks(2)
    demand(newcomer.metric("first_height") > 1, "the newcomer fetched every block")
    print(f"A fifth node joined from the snapshot of height {newcomer.metric('first_height') - 1}.")


def restart_in_turn(machines: list[Machine]) -> None:
    first_height = machines[0].metric("height")
    for machine, witness in zip(machines, machines[1:] + machines[:1], strict=True):
        demand(stop(machine.node) == 0, f"{machine.folder.name} did not stop cleanly")
        # Long enough for its turn to propose to come.
        witness.await_blocks(len(machines))
        machine.start()
        machine.await_ready()
    for machine in machines:
        machine.await_blocks(1)
    heights = range(first_height, machines[0].metric("height") + 1)
    times = [machines[0].home.json("block", str(height))["time_ms"] / 1000 for height in heights]
    gap = max(later - earlier for earlier, later in itertools.pairwise(times))
    print(f"Each node restarted in turn. The longest gap in {len(times)} blocks was {gap:.2f} s.")
    demand(gap <= MOST_GAP_SECONDS, f"that is over {MOST_GAP_SECONDS} s")
    roots = {machine.home.json("block", str(heights[-3]))["state_root"] for machine in machines}
    demand(len(roots) == 1, "the nodes disagree")


class Prometheus:
    def __init__(self, folder: Path, targets: list[str], cleanup: ExitStack) -> None:
        config = block_with("scrape_configs").replace("/usr/share/crosscheck/alerts.yml", str(ALERTS))
        (folder / "prometheus.yml").write_text(re.sub(r"targets: .*", f"targets: {json.dumps(targets)}", config))
        self.address = free_address()
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=series", f"--web.listen-address={self.address}"]
        with (folder / "prometheus.log").open("wb") as log:
            cleanup.callback(
                stop, subprocess.Popen([PROMETHEUS_TOOLS / "prometheus", *options], cwd=folder, stderr=log)
            )

    def labels(self, query: str, label: str) -> set[str]:
        status, text = get(self.address, f"/api/v1/query?query={query}")
        return {series["metric"][label] for series in json.loads(text)["data"]["result"]} if status == 200 else set()

    def firing(self) -> set[str]:
        return self.labels("ALERTS%7Balertstate=%22firing%22%7D", "alertname")


def stop_two(machines: list[Machine], prometheus: Prometheus) -> None:
    everyone = {machine.http for machine in machines}
    seconds_until("scrapes", lambda: prometheus.labels("crosscheck_height", "instance") == everyone)
    demand(not prometheus.firing(), f"alerts fire on a sound network: {prometheus.firing()}")
    for machine in machines[:2]:
        stop(machine.node)
    fired = seconds_until("the alert", lambda: "ChainStopped" in prometheus.firing())
    demand(not is_ready(machines[2].http), "a node of a stopped chain says that it is ready")
    for machine in machines[:2]:
        machine.start()
    cleared = seconds_until("the alert to clear", lambda: not prometheus.firing())
    print(
        f"ChainStopped fired {fired:.0f} s after two producers stopped, and cleared {cleared:.0f} s after they started."
    )


def main() -> None:
    folder = Path(tempfile.mkdtemp(prefix="crosscheck-"))
    try:
        with ExitStack() as cleanup:
            machines = [Machine(folder / f"node{number}", cleanup) for number in range(1, 6)]
            found(machines[:4])
            join(machines[4], machines[0])
            prometheus = Prometheus(folder, [machine.http for machine in machines], cleanup)
            restart_in_turn(machines)
            stop_two(machines, prometheus)
    except (AssertionError, TimeoutError) as failure:
        sys.exit(f"error: {failure}. The homes and logs are in {folder}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
