#!/usr/bin/env python3
"""Times a new node against the lone producer that it joins: block by block, and from a snapshot of a million votes.

Usage: bench/sync_bench.py [PROGRAM], which is build/bin/crosscheck by default. Exits with 1 if either is too slow.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PROGRAM = sys.argv[1] if len(sys.argv) > 1 else str(Path(__file__).resolve().parent.parent / "build/bin/crosscheck")
ANY_PORT = [word for option in ("--listen", "--grpc", "--http") for word in (option, "127.0.0.1:0")]
LOAD_SECONDS = 5
SNAPSHOT_VOTES = 1_000_000
SNAPSHOT_LIMIT_SECONDS = 30


def run(*words: object) -> Any:
    done = subprocess.run([PROGRAM, *map(str, words), "--json"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


@contextmanager
def running(*words: object) -> Iterator[Any]:
    """Gives the JSON that the command prints once it is up."""
    command = [PROGRAM, *map(str, words), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert process.stdout is not None
            yield json.loads(process.stdout.readline())
        finally:
            process.terminate()


def height_at(http: str) -> int:
    request = urllib.request.Request(
        f"http://{http}/crosscheck.v1.Node/GetStatus", b"{}", {"Content-Type": "application/json"}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return int(json.load(answer).get("height", 0))


def seconds_to_join(home: Path, producer: Path, height: int, *options: object) -> float:
    """From the start of `crosscheck join` until the new node's API has that height."""
    config = (producer / "config.toml").read_text()
    listen = re.findall(r'^listen = "(.*)"', config, re.MULTILINE)[0]
    peer = f"{run('join', '--home', producer)['node_id']}@{listen}"
    began = time.monotonic()
    words = ["--home", home, "--genesis", producer / "genesis.toml", "--peer", peer, *ANY_PORT, *options]
    with running("join", "--start", *words) as node:
        while height_at(node["http"]) < height:
            time.sleep(0.05)
        return time.monotonic() - began


def time_blocks(folder: Path, votes_per_transaction: int, least_votes: int) -> bool:
    producer = folder / "node0"
    with running("devnet", "--dir", folder, "--nodes", 1, "--cycle-seconds", 3600):
        loads: list[Any] = []
        while sum(load["transactions"] for load in loads) * votes_per_transaction < least_votes:
            options = ["--seconds", LOAD_SECONDS, "--votes-per-tx", votes_per_transaction]
            loads.append(run("load", "--devnet", folder, *options))
        transactions = sum(load["transactions"] for load in loads)
        peak = max(load["tx_per_second"] for load in loads)
        seconds = seconds_to_join(folder / "follower", producer, run("status", "--home", producer)["height"])
    print(
        f"{transactions:,} transactions of {votes_per_transaction} votes: committed at {peak:,} a second, "
        f"synced at {transactions / seconds:,.0f} ({transactions / seconds / peak:.2f} times)"
    )
    return bool(transactions / seconds >= peak)


def time_snapshot(folder: Path) -> bool:
    producer = folder / "node0"
    config = producer / "config.toml"
    config.write_text(re.sub(r"snapshot_interval_blocks = \d+", "snapshot_interval_blocks = 50", config.read_text()))
    with running("devnet", "--dir", folder):
        while not (snapshots := list(producer.glob("data/snapshots/*.snapshot"))):
            time.sleep(0.1)
        height = run("status", "--home", producer)["height"]
        trusted = f"{height}:{run('block', height, '--home', producer)['hash']}"
        size = snapshots[0].stat().st_size
        seconds = seconds_to_join(folder / "restored", producer, height, "--trust", trusted)
    made = re.findall(r"made a snapshot of height \d+ in (\d+) ms", (producer / "node.log").read_text())[0]
    print(f"its snapshot: {size / 1e6:.1f} MB, made in {made} ms; a node ran from it after {seconds:.1f} s")
    return seconds < SNAPSHOT_LIMIT_SECONDS


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        single, ballots = Path(scratch) / "single", Path(scratch) / "ballots"
        passed = [time_blocks(single, 1, 1), time_blocks(ballots, 20, SNAPSHOT_VOTES), time_snapshot(ballots)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
