"""Two producers that prune carry a crowd through many cycles, and what they use must level off.

Usage: endurance.py MINUTES. The first third of the run fills caches and history. The last third's peaks are compared
with the second's.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wallet_harness import ENVIRONMENT, PROGRAM, set_values
from watching import scrape, seconds_until

CYCLE_SECONDS = 10
SAMPLE_SECONDS = 5
MEBIBYTE = 1 << 20
# The index holds every vote in memory, and a sample may just miss a peak.
MOST_GROWTH = 1.15
LEAST_PAID_SHARE = 0.8

Sample = dict[str, float]


def figures(sample: Sample) -> Sample:
    def folder_bytes(name: str) -> float:
        return sample[f'crosscheck_data_bytes{{folder="{name}"}}']

    return {
        "memory, MiB": sample["process_resident_memory_bytes"] / MEBIBYTE,
        "descriptors": sample["process_open_fds"],
        "blocks held": sample["crosscheck_height"] - sample["crosscheck_first_height"] + 1,
        # The snapshots stand for the state, in which the votes and items stay for good.
        "store less snapshots, MiB": (folder_bytes("store") - folder_bytes("snapshots")) / MEBIBYTE,
    }


@contextmanager
def devnet(folder: Path, *options: str) -> Iterator[list[str]]:
    """Gives the nodes' HTTP addresses."""
    command = [str(PROGRAM), "devnet", "--dir", str(folder), "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
        try:
            assert process.stdout
            yield [node["http"] for node in json.loads(process.stdout.readline())["nodes"]]
        finally:
            process.terminate()


def watch(folder: Path, minutes: int) -> list[list[Sample]]:
    """Gives each node's samples."""
    with devnet(folder, "--nodes", "2", "--cycle-seconds", str(CYCLE_SECONDS)):
        pass
    for config in folder.glob("node*/config.toml"):
        set_values(config, keep_blocks=1000, snapshot_interval_blocks=500, cache_mebibytes=16)
    with devnet(folder, "--crowd") as addresses:
        seconds_until("metrics", lambda: all(map(scrape, addresses)))
        history: list[list[Sample]] = [[] for _ in addresses]
        start = time.monotonic()
        for step in range(1, minutes * 60 // SAMPLE_SECONDS + 1):
            time.sleep(max(0, start + step * SAMPLE_SECONDS - time.monotonic()))
            for address, samples in zip(addresses, history, strict=True):
                samples.append(scrape(address))
                if not samples[-1]:
                    sys.exit(f"a node has stopped; its log is in {folder}")
            if step * SAMPLE_SECONDS % 60 == 0:
                latest = history[0][-1]
                shown = "; ".join(f"{name} {value:.0f}" for name, value in figures(latest).items())
                print(f"minute {step * SAMPLE_SECONDS // 60}: height {latest['crosscheck_height']:.0f}; {shown}")
        return history


def faults_of(name: str, samples: list[Sample]) -> Iterator[str]:
    third = len(samples) // 3
    for figure in figures(samples[0]):
        first, second, last = (
            max(figures(sample)[figure] for sample in samples[part * third : (part + 1) * third]) for part in range(3)
        )
        print(f"{name}: {figure} peaks at {first:.0f}, {second:.0f} and {last:.0f} in the three thirds")
        if last > second * MOST_GROWTH:
            yield f"{name}: {figure} still grows"

    ended = {sample["crosscheck_ended_cycle"]: sample for sample in samples if sample["crosscheck_ended_cycle"]}
    paid = sum(sample["crosscheck_ended_cycle_settled"] for sample in ended.values())
    print(f"{name}: {paid:.0f} of the {len(ended)} cycles that were seen to end paid their voters")
    if not ended or paid < len(ended) * LEAST_PAID_SHARE:
        yield f"{name}: too few cycles were paid"


def main() -> None:
    folder = Path(tempfile.mkdtemp(prefix="crosscheck-"))
    history = watch(folder, int(sys.argv[1]))
    faults = [fault for index, samples in enumerate(history) for fault in faults_of(f"node {index}", samples)]
    if faults:
        sys.exit(f"{'; '.join(faults)}. The homes are in {folder}")
    shutil.rmtree(folder)
    print("Memory, descriptors and history are level.")


if __name__ == "__main__":
    main()
