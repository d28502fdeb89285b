"""Checks a real node with grpcurl, curl and the ICS-23 authors' verifier. Run it by `scripts/soak clients`.

Usage: outside_tools.py PROGRAM TOOLS_FOLDER
"""

import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from running_devnet import running_devnet

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "examples"))
import client  # noqa: E402

PROGRAM, TOOLS = sys.argv[1], Path(sys.argv[2])
CURL = ["curl", "--silent", "--include", "--noproxy", "*", "--max-time", "60"]


def run(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False).stdout


def grpcurl(node: Any, *arguments: str, options: tuple[str, ...] = ()) -> str:
    return run(TOOLS / "grpcurl", "-plaintext", "-max-time", "60", *options, node["grpc"], *arguments)


def code_in(answer: str) -> int:
    refusal = re.search(r"^crosscheck-code: (\d+)", answer, re.MULTILINE)
    return int(refusal[1]) if refusal else 0


def call_both(node: Any, method: str, request: str, token: str) -> int:
    """Gives our code, which both ports must agree on. Each must have reached the node's own code."""
    header = ("-H", f"Authorization: Bearer {token}")
    by_grpc = grpcurl(node, method, options=("-v", *header, "-d", request))
    by_http = run(*CURL, *header, "--json", request, f"http://{node['http'].removeprefix('http://')}/{method}")
    code = code_in(by_grpc)
    assert code == code_in(by_http) and "no such method" not in by_http, f"{by_grpc}\n{by_http}"
    if code == 0:
        assert "Response contents" in by_grpc and "ERROR:" not in by_grpc, by_grpc
        assert by_http.startswith("HTTP/1.1 200") and "error" not in json.loads(by_http.splitlines()[-1]), by_http
    return code


def call_every_method(node: Any) -> None:
    token = (Path(node["home"]) / "operator.token").read_text().strip()
    services = [name for name in grpcurl(node, "list").split() if name.startswith("crosscheck.")]
    methods = [
        f"{name}/{method.rpartition('.')[2]}" for name in services for method in grpcurl(node, "list", name).split()
    ]
    documented = re.findall(r"^### (\w+/\w+)", (ROOT / "docs" / "api-reference.md").read_text(), re.MULTILINE)
    difference = {f"crosscheck.v1.{method}" for method in documented} ^ set(methods)
    assert not difference, f"served or documented, but not both: {sorted(difference)}"

    answered = 0
    for method in methods:
        name = method.partition("/")[2]
        request = '{"lastHeight": 2, "firstHeight": 1}' if name == "StreamBlocks" else "{}"
        request = '{"lastHeight": 2}' if name == "StreamEvents" else request
        code = call_both(node, method, request, token)
        answered += code == 0
        if "Operator/" in method:
            assert code != 15 and call_both(node, method, request, "wrong") == 15, method
        print(f"{method}: {'answered' if code == 0 else f'refused an empty request with code {code}'}")
    for name in services:
        health = grpcurl(node, "grpc.health.v1.Health/Check", options=("-d", json.dumps({"service": name})))
        assert '"SERVING"' in health, health
    print(f"grpcurl and curl called all {len(methods)} methods of {len(services)} services; {answered} answered.")


def verify_proofs(node: Any) -> None:
    api, key = client.Node(node["grpc"]), client.Key()
    client.submit(api, api.call("Sponsor/RequestTokens", address=key.address).transaction, [])
    documents = [b'{"title": "%d"}' % number for number in range(400)]
    items = [hashlib.sha256(document).digest() for document in documents]
    client.send(api, key, [{"post_item": {"item": item}} for item in items[:200]], documents[:200])
    # These hash to either end of the tree, where an absence has one neighbour.
    numbers = sorted((b"%d" % number for number in range(200_000)), key=lambda name: hashlib.sha256(name).digest())
    keys = [b"C", b"a" + key.address, numbers[0], numbers[-1], *(b"i" + item for item in items)]
    present = {b"C", b"a" + key.address, *(b"i" + item for item in items[:200])}

    for first in range(0, len(keys), 16):
        asked = sorted(keys[first : first + 16])
        proved = api.call("Proofs/Prove", keys=asked)
        api.call("Node/GetStatus", min_height=proved.height + 1, wait_ms=60_000)
        root = api.call("Proofs/GetHeader", height=proved.height + 1).signed_header.header.state_root
        for name, proof in zip(asked, proved.proofs, strict=True):
            value = proof.exist.value
            claims = [
                (root, value, "present" if name in present else "absent"),
                (root, b"" if value else b"x", "rejected"),
                (root[::-1], value, "rejected"),
            ]
            for claimed_root, claimed_value, expected in claims:
                parts = (claimed_root, name, claimed_value, proof.SerializeToString())
                verdict = run(TOOLS / "ics23", *(part.hex() for part in parts)).strip()
                assert verdict == expected, f"key {name.hex()}: {verdict}, not {expected}"
    print(f"The ICS-23 verifier accepts {len(present)} presences and {len(keys) - len(present)} absences.")


with running_devnet(PROGRAM, cycle_seconds=600) as started:
    verify_proofs(started)
    call_every_method(started)
