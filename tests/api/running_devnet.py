"""A real one-node devnet, for checks that use clients which are not ours."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def running_devnet(program: str, cycle_seconds: int) -> Iterator[Any]:
    """Gives the node's entry in devnet.json."""
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "devnet", "--json", "--nodes", "1", "--cycle-seconds", str(cycle_seconds), "--dir", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as devnet:
            try:
                assert devnet.stdout is not None
                assert devnet.stdout.readline(), "the devnet did not start"
                yield json.loads((Path(folder) / "devnet.json").read_text())["nodes"][0]
            finally:
                devnet.terminate()
