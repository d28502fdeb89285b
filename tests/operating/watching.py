"""Reads what a node or service shows to its operator."""

import time
import urllib.error
import urllib.request
from collections.abc import Callable

from wallet_harness import ROOT

PROMETHEUS_TOOLS = ROOT / "build/prometheus/usr/bin"
ALERTS = ROOT / "packaging/alerts.yml"


def get(address: str, path: str) -> tuple[int, str]:
    """The status and the body. The status is 0 while nothing listens there."""
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{address}{path}") as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.code, refusal.read().decode()
    except OSError as failure:
        return 0, str(failure)


def scrape(address: str) -> dict[str, float]:
    """Each sample by its name and labels. Empty while nothing listens there."""
    status, text = get(address, "/metrics")
    samples = [line.rsplit(" ", 1) for line in text.splitlines() if status == 200 and not line.startswith("#")]
    return {name: float(value) for name, value in samples}


def is_ready(address: str) -> bool:
    return get(address, "/readyz")[0] == 200


def seconds_until(what: str, condition: Callable[[], object]) -> float:
    """Polls gently, for up to three minutes."""
    start = time.monotonic()
    while not condition():
        if time.monotonic() > start + 180:
            raise TimeoutError(f"waited three minutes for {what}")
        time.sleep(0.2)
    return time.monotonic() - start
