"""Runs examples/client.py against a real node. Usage: example_test.py PROGRAM"""

import re
import subprocess
import sys
from pathlib import Path

from running_devnet import running_devnet

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "client.py"

with running_devnet(sys.argv[1], cycle_seconds=10) as node:
    command = [sys.executable, "-B", str(EXAMPLE), "--node", node["grpc"], "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as example:
        assert example.stdout is not None
        output = ""
        while " paid " not in output and (line := example.stdout.readline()):
            output += line
        example.terminate()

print(output)
assert "the first pair has 1 in support" in output
followed = re.search(r"until (\d+)\nFollowed (\d+) blocks from block (\d+)", output)
assert followed is not None
last, count, first = map(int, followed.groups())
assert count == last - first + 1
assert "5 tokens are staked" in output
assert re.search(r"to cycle (\d+);.*\nCycle \1 paid ", output, re.DOTALL)
