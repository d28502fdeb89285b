"""Seven producers and a seed in network namespaces, 100 ms apart, are partitioned and healed.

Usage, as root: partition.py PROGRAM. No namespace has a route out, and all are removed at the end.
"""

import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PRODUCERS = 7
ONE_WAY_DELAY_MS = 100
PAYMENTS = 21
# Connections outlive the first, and time out in the second.
PARTITION_SECONDS = (7, 25)
MOST_MEDIAN_SECONDS = 1.5
MOST_RESUME_SECONDS = 10


class CheckFailedError(Exception):
    """The cause, as one line."""


def run(*command: str, given: str = "") -> str:
    done = subprocess.run(command, input=given, capture_output=True, text=True, timeout=120, check=False)
    if done.returncode != 0:
        raise CheckFailedError(f"{' '.join(command)}: {done.stderr.strip()}")
    return done.stdout


def wait_until(what: str, condition: Callable[[], bool]) -> float:
    """Gives the seconds that it took."""
    start = time.monotonic()
    cause = ""
    while time.monotonic() < start + 60:
        try:
            if condition():
                return time.monotonic() - start
        except CheckFailedError as failure:
            cause = f" ({failure})"
        time.sleep(0.1)
    raise CheckFailedError(f"waited a minute for {what}{cause}")


def stop(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(20)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Namespace:
    def __init__(self, name: str, cleanup: ExitStack) -> None:
        self.name = f"crosscheck-{os.getpid()}-{name}"
        self.cleanup = cleanup
        run("ip", "netns", "add", self.name)
        cleanup.callback(run, "ip", "netns", "delete", self.name)
        self.ip("link set lo up")

    def run(self, *command: str, given: str = "") -> str:
        return run("ip", "netns", "exec", self.name, *command, given=given)

    def ip(self, *lines: str) -> None:
        self.run("ip", "-batch", "-", given="\n".join(lines))

    def start(self, log: Path, *command: str) -> "subprocess.Popen[bytes]":
        # The VDE tools end when their input does.
        with log.open("wb") as output:
            process = subprocess.Popen(
                ["ip", "netns", "exec", self.name, *command], stdin=subprocess.PIPE, stdout=output, stderr=output
            )
        self.cleanup.callback(stop, process)
        return process


@dataclass
class Host:
    number: int
    space: Namespace
    home: Path
    program: str

    @property
    def address(self) -> str:
        return f"10.76.0.{self.number + 1}"

    @property
    def hardware_address(self) -> str:
        return f"02:00:00:00:00:{self.number + 1:02x}"

    def ask(self, *arguments: str) -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(
            self.space.run(self.program, *arguments, "--home", str(self.home), "--json")
        )
        return answer

    def height(self) -> int:
        return int(self.ask("status")["height"])

    def pay(self, recipient: str) -> float:
        """Gives the seconds from the command's start to its end, when the payment is final."""
        start = time.monotonic()
        self.ask("send", recipient, "1", "--key", "dev")
        return time.monotonic() - start


def plug_in(host: Host, hosts: list[Host], switch: Namespace, folder: Path) -> None:
    """Joins a host to the switch's bridge by a wire with half the delay. Not every kernel has netem."""
    link, near, far, bridge = (f"{name}{host.number}" for name in ("link", "near", "far", "bridge"))
    switch.ip(
        f"link add {link} type veth peer name eth0 netns {host.space.name}",
        f"link add {bridge} up type bridge",
        f"tuntap add {near} mode tap",
        f"tuntap add {far} mode tap",
        f"link set {link} master {bridge} up",
        f"link set {near} master {bridge} up",
        f"link set {far} master switch up",
    )
    host.space.ip(
        f"link set eth0 address {host.hardware_address} up",
        f"address add {host.address}/24 dev eth0",
        *(f"neighbor add {other.address} lladdr {other.hardware_address} dev eth0" for other in hosts),
    )
    socket = folder / f"wire{host.number}"
    switch.start(socket.with_suffix(".hub.log"), "vde_switch", "--hub", "--tap", near, "--sock", str(socket))
    wait_until("a wire's hub", (socket / "ctl").exists)
    delay = str(ONE_WAY_DELAY_MS // 2)
    switch.start(socket.with_suffix(".log"), "wirefilter", "-v", f"{socket}:tap://{far}", "-d", delay)


def start_network(program: str, folder: Path, cleanup: ExitStack) -> list[Host]:
    """The seed comes last. It has no signing key, and it is all that the producers are told of."""
    switch = Namespace("switch", cleanup)
    devnet = switch.start(folder / "devnet.log", program, "devnet", "--dir", str(folder), "--nodes", str(PRODUCERS))
    wait_until("a devnet to make the homes", (folder / "devnet.json").exists)
    stop(devnet)

    hosts = [Host(n, Namespace(str(n), cleanup), folder / f"node{n}", program) for n in range(PRODUCERS + 1)]
    switch.ip("link add switch up type bridge")
    for host in hosts:
        plug_in(host, hosts, switch, folder)

    seed = hosts[-1]
    seed_id = seed.ask("init", "--genesis", str(hosts[0].home / "genesis.toml"))["node_id"]
    for host in hosts[:-1]:
        (host.home / "address.book").unlink(missing_ok=True)
        (host.home / "config.toml").write_text(
            f'[peers]\nseeds = ["{seed_id}@{seed.address}:7600"]\n'
            "[services]\nsolver = false\nvalidator = false\nattester = false\n"
        )
    for host in hosts:
        host.space.start(folder / f"node{host.number}.log", program, "node", "--home", str(host.home))
    seconds = wait_until("all to find each other", lambda: all(h.ask("status")["peers"] == PRODUCERS for h in hosts))
    print(f"Each node found the {PRODUCERS} others through the seed within {seconds:.1f} s.")
    return hosts


def check_latency(hosts: list[Host], recipient: str) -> None:
    pings = hosts[0].space.run("ping", "-c", "5", "-i", "0.2", hosts[1].address)
    round_trip_ms = statistics.median(map(float, re.findall(r"time=([\d.]+)", pings)))
    if round_trip_ms < 2 * ONE_WAY_DELAY_MS * 0.95:
        raise CheckFailedError(f"the wires do not delay: a round trip takes {round_trip_ms} ms")
    hosts[0].pay(recipient)
    times = [hosts[number % PRODUCERS].pay(recipient) for number in range(PAYMENTS)]
    median = statistics.median(times)
    print(
        f"With round trips of {round_trip_ms:.0f} ms, {PAYMENTS} payments took a median of {median:.2f} s "
        f"from submission to finality, and {max(times):.2f} s at most."
    )
    if median >= MOST_MEDIAN_SECONDS:
        raise CheckFailedError(f"the median is not under {MOST_MEDIAN_SECONDS} s")


def check_partition(hosts: list[Host], recipient: str, seconds: int) -> None:
    small = hosts[:3]
    large = hosts[3:]
    others = ", ".join(host.address for host in large)
    rules = f"""table ip partition {{
        chain inward {{ type filter hook input priority 0; ip saddr {{ {others} }} drop; }}
        chain outward {{ type filter hook output priority 0; ip daddr {{ {others} }} drop; }}
    }}"""
    for host in small:
        host.space.run("nft", "-f", "-", given=rules)
    end = time.monotonic() + seconds
    time.sleep(2)
    halted = max(host.height() for host in hosts)
    with ThreadPoolExecutor() as pool:
        payments = [pool.submit(side[0].pay, recipient) for side in (small, large)]
        time.sleep(max(0, end - time.monotonic()))
        moved = max(host.height() for host in hosts) != halted
        healed = time.monotonic()
        for host in small:
            host.space.run("nft", "delete table ip partition")
        if moved:
            raise CheckFailedError("a side made blocks without a quorum")
        wait_until("blocks to resume", lambda: all(host.height() >= halted + 2 for host in hosts))
        resumed = time.monotonic() - healed
        for payment in payments:
            payment.result()

    # A block's hash covers all the blocks before it.
    height = min(host.height() for host in hosts)
    if len({host.ask("block", str(height))["hash"] for host in hosts}) != 1:
        raise CheckFailedError(f"the nodes have forked by height {height}")
    print(
        f"After {seconds} s of 4 against 3, every node had two new blocks within {resumed:.1f} s. "
        f"Both sides' payments landed, and all agree on block {height}."
    )
    if resumed > MOST_RESUME_SECONDS:
        raise CheckFailedError(f"blocks did not resume within {MOST_RESUME_SECONDS} s")


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="crosscheck-partition-"))
    try:
        with ExitStack() as cleanup:
            hosts = start_network(sys.argv[1], folder, cleanup)
            recipient = hosts[-1].ask("keys", "new", "payee", "--no-passphrase")["address"]
            check_latency(hosts, recipient)
            for seconds in PARTITION_SECONDS:
                check_partition(hosts, recipient, seconds)
    except (CheckFailedError, subprocess.TimeoutExpired, KeyboardInterrupt) as failure:
        sys.exit(f"error: {str(failure) or 'interrupted'}. The logs are in {folder}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
