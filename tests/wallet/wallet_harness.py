"""Runs the real program, and one-node chains with short blocks."""

import base64
import json
import os
import random
import re
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("CROSSCHECK_PROGRAM", ROOT / "build/bin/crosscheck"))
# The developer's own settings would send a test's commands to the developer's own node.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("CROSSCHECK_")}

Word = str | Path


def run(*words: Word, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [PROGRAM, *words], input=stdin, capture_output=True, text=True, env=ENVIRONMENT, timeout=180, check=False
    )


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.02)


def free_address() -> str:
    """Below the ports of outgoing connections, so that it stays free while its node is down."""
    while True:
        port = random.SystemRandom().randrange(10_000, 20_000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return f"127.0.0.1:{port}"


def wire_id(cid: str) -> str:
    """An item's id as the JSON API takes it."""
    return base64.b64encode(base64.b32decode(cid[1:].upper() + "======")[4:]).decode()


def wire_address(address: str) -> str:
    bits = "".join(f"{'qpzry9x8gf2tvdw0s3jn54khce6mua7l'.index(letter):05b}" for letter in address[3:-6])
    return base64.b64encode(int(bits[:256], 2).to_bytes(32, "big")).decode()


def set_values(file: Path, **values: object) -> None:
    """Changes keys that a TOML file already has."""
    text = file.read_text()
    for name, value in values.items():
        text, count = re.subn(rf"(?m)^{name} = .*$", f"{name} = {json.dumps(value)}", text)
        if count != 1:
            raise KeyError(name)
    file.write_text(text)


class Home:
    """Runs commands with one --home."""

    def __init__(self, path: Path, *shared: str) -> None:
        self.path = path
        self.words = ["--home", str(path), *shared]

    def text(self, *words: Word, stdin: str = "") -> str:
        done = run(*words, *self.words, stdin=stdin)
        if done.returncode != 0:
            raise AssertionError(f"{words} failed: {done.stderr}")
        return done.stdout

    def json(self, *words: Word, stdin: str = "") -> Any:
        return json.loads(self.text(*words, "--json", stdin=stdin))

    def failure(self, *words: Word) -> str:
        done = run(*words, *self.words)
        if done.returncode not in (1, 2) or done.stderr.count("\n") != 1:
            raise AssertionError(f"{words} gave no clean failure, but {done.returncode}: {done.stdout}{done.stderr}")
        return done.stderr

    def post(self, *titles: str) -> list[str]:
        feed = self.path / "feed.json"
        feed.write_text(json.dumps({"items": [{"title": title} for title in titles]}))
        return [item["id"] for item in self.json("post", "--feed", feed)["items"]]

    def vote(self, centre: str, others: list[str], shift: int = 0) -> None:
        sheet = self.path / "votes.csv"
        rows = [f"{centre},{other},{(index + shift) % 3 - 1}\n" for index, other in enumerate(others)]
        sheet.write_text("item_a,item_b,vote\n" + "".join(rows))
        self.json("vote", "--file", sheet)


class Node(Home):
    def __init__(self, test: "ProgramTest", name: str, *init_words: Word) -> None:
        super().__init__(test.scratch / name)
        self.test = test
        self.grpc, self.http = free_address(), free_address()
        self.made = self.json("init", "--listen", free_address(), "--grpc", self.grpc, "--http", self.http, *init_words)

    def start(self, *words: Word) -> "Node":
        self.process = self.test.background("node", *self.words, *words, log=self.path / "node.log")
        wait_until(lambda: self.process.poll() is not None or run("block", "1", *self.words).returncode == 0)
        if self.process.poll() is not None:
            raise AssertionError((self.path / "node.log").read_text())
        return self

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def call(self, method: str, **request: object) -> Any:
        """Gives the answer of the JSON API, or its error."""
        sent = urllib.request.Request(
            f"http://{self.http}/crosscheck.v1.{method}",
            json.dumps(request).encode(),
            {"Content-Type": "application/json"},
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sent) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as refusal:
            with refusal:
                return json.load(refusal)

    def voting_cycle(self) -> int:
        return int(self.call("Node/GetChain")["votingCycle"])

    def next_cycle(self) -> int:
        """Waits for a cycle to open, which leaves all of its voting stage."""
        before = self.voting_cycle()
        wait_until(lambda: self.voting_cycle() > before)
        return before + 1

    def stage(self, cycle: int) -> str:
        return str(self.call("Node/GetCycle", cycle=cycle)["cycle"]["stage"])

    def newcomer(self, name: str) -> tuple[Home, Any]:
        """A funded wallet of its own, and what `keys new` said."""
        home = Home(self.test.scratch / name, "--node", self.grpc)
        made = home.json("keys", "new", name, "--no-passphrase")
        home.json("faucet")
        return home, made


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="crosscheck-")))

    def background(self, *words: Word, log: Path) -> subprocess.Popen[bytes]:
        with log.open("ab") as output:
            process = subprocess.Popen(
                [PROGRAM, *words], stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=ENVIRONMENT
            )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def chain(self, **parameters: int) -> Node:
        """A new devnet's only node, not yet started, with a block every 20 ms."""
        node = Node(self, "node")
        set_values(node.path / "genesis.toml", block_interval_ms=20, **parameters)
        return node
