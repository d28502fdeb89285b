#!/usr/bin/env python3
"""Recounts the tallies and recomputes the stakers' rewards of `crosscheck export DIR`, with no code of the node's."""

import csv
import json
import sys
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

MILLION = 1_000_000


def rows(folder: Path, name: str) -> Iterator[dict[str, str]]:
    with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def units(text: str) -> int:
    return int(Decimal(text) * MILLION)


def tally_faults(folder: Path) -> Iterator[str]:
    counts = Counter((vote["relation"], vote["vote"]) for vote in rows(folder, "votes"))
    for relation in rows(folder, "relations"):
        for column, value in (("supports", "1"), ("neutral", "0"), ("opposes", "-1")):
            if (counted := counts.pop((relation["relation"], value), 0)) != int(relation[column]):
                yield f"relation {relation['relation']} lists {relation[column]} as {column}, and has {counted}"
    for number, _ in counts:
        yield f"relation {number} has votes and is not listed"


def reward_faults(folder: Path) -> Iterator[str]:
    cycles = {cycle["cycle"]: cycle for cycle in rows(folder, "cycles") if cycle["cleared"] == "0"}
    stakes = {(stake["cycle"], stake["voter"]): units(stake["stake"]) for stake in rows(folder, "stakes")}
    paid = {
        (row["cycle"], row["account"]): units(row["paid"])
        for row in rows(folder, "rewards")
        if row["reason"] == "grade"
    }
    staked: Counter[str] = Counter()
    for (number, _), stake in stakes.items():
        staked[number] += stake
    earned: Counter[str] = Counter()
    for grade in rows(folder, "grades"):
        number, voter = grade["cycle"], grade["voter"]
        graded = stakes[number, voter] * units(grade["grade"]) // MILLION
        by_yield = graded * units(cycles[number]["max_yield"]) // MILLION
        reward = min(by_yield, graded * units(cycles[number]["staker_pool"]) // staked[number])
        earned[number] += reward
        if paid.pop((number, voter), None) != reward:
            yield f"{voter} should have {reward} millionths from cycle {number}"
    for number, voter in paid:
        yield f"{voter} has a reward and no grade in cycle {number}"
    for number, cycle in cycles.items():
        if (staked[number], earned[number]) != (units(cycle["total_stake"]), units(cycle["paid_to_stakers"])):
            yield f"the totals of cycle {number} do not add up"


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit("usage: check_export.py DIR")
    folder = Path(sys.argv[1])
    manifest = json.loads((folder / "export.json").read_text())
    if manifest["version"] != 1:
        sys.exit(f"this script reads version 1, and the export has version {manifest['version']}")
    faults = [*tally_faults(folder), *reward_faults(folder)]
    counts = manifest["rows"]
    print("\n".join(faults) or f"{counts['relations.csv']} tallies and {counts['grades.csv']} rewards add up")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
