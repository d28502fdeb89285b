"""Fills every field of every method with values at its edges, and demands that the node lives.

Usage: odd_requests_test.py PROGRAM [CALLS_PER_METHOD]
"""

import collections
import hashlib
import http.client
import json
import random
import re
import sys
from pathlib import Path
from typing import Any

import grpc
from running_devnet import running_devnet

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "examples"))
import client  # noqa: E402

CALLS = int(sys.argv[2]) if len(sys.argv) > 2 else 100
NUMBERS = [0, 1, 2, 3, 10, 2**24, 2**31 - 1, 2**32 - 1, 2**40, 2**63 - 1, 2**63, 2**64 - 1]
PIECES = [
    *'%&=?#/\\.:@[]"*-+ \0',
    *["http://", "https://", "example.org", "%00", "%ff", "%2", "..", "//", "::1"],
    *["NEAR(", "title:", "AND", "0", "1.1", "0.1.1", "4.0.0", str(2**64 - 1)],
    *["Example", "order=", "order=agreed", "地震", "\u0301", "\u202e", "\ufdfa" * 100],
]
chance = random.Random(1)


def odd_text() -> str:
    return "".join(chance.choices(PIECES, k=chance.choice([1, 1, 2, 5, 12])))


def odd_value(field: Any, known: list[bytes]) -> object:
    if field.type == field.TYPE_BYTES:
        return chance.choice(
            known if chance.random() < 0.7 else [bytes([chance.randrange(128)]), b"\xff" * 32, b"x" * 33]
        )
    if field.type == field.TYPE_STRING:
        return odd_text()
    if field.type == field.TYPE_BOOL:
        return True
    if field.type == field.TYPE_ENUM:
        return chance.randrange(-1, 8)
    if field.cpp_type in (field.CPPTYPE_UINT32, field.CPPTYPE_UINT64):
        return chance.choice(NUMBERS) % 2 ** (32 if field.cpp_type == field.CPPTYPE_UINT32 else 64)
    return chance.choice([-(2**31), -1, 1, 2**31 - 1])


def fill(message: Any, known: list[bytes]) -> Any:
    for field in message.DESCRIPTOR.fields:
        if field.name == "wait_ms" or chance.random() < 0.3:
            continue
        holder = getattr(message, field.name)
        if field.label == field.LABEL_REPEATED:
            for _ in range(chance.choice([1, 1, 2])):
                fill(holder.add(), known) if field.message_type else holder.append(odd_value(field, known))
        elif field.message_type:
            fill(holder, known)
        else:
            setattr(message, field.name, odd_value(field, known))
    return message


def odd_body(key: client.Key, height: int, known: list[bytes]) -> bytes:
    body = client.message_type("TransactionBody")(sender=key.address, expiry_height=height + 100, fee=10_000)
    kind = chance.choice(body.messages.add().DESCRIPTOR.fields)
    fill(getattr(body.messages[0], kind.name), known).SetInParent()
    return bytes(body.SerializeToString())


def post_odd_items(node: client.Node, key: client.Key) -> list[bytes]:
    links = [f"https://{odd_text()}" if number % 2 else f"http://a.org/{odd_text()}" for number in range(2 * CALLS)]
    texts = [{"title": f"Example {odd_text()}", "url": link.replace(" ", "")} for link in links]
    documents = list(dict.fromkeys(json.dumps(text).encode() for text in texts))
    items = [hashlib.sha256(document).digest() for document in documents]
    for first in range(0, len(items), 100):
        batch = slice(first, first + 100)
        client.send(node, key, [{"post_item": {"item": item}} for item in items[batch]], documents[batch])
    votes = [{"item_a": items[0], "item_b": item, "value": 1} for item in items[1:20]]
    height = client.send(node, key, [{"ballot": {"votes": votes}}])
    node.call("Reader/WaitForChange", min_height=height, wait_ms=60_000)
    return items[:8]


def call_oddly(node: client.Node, method: str, request: Any) -> grpc.StatusCode:
    try:
        if "/Stream" in method:
            request.last_height = 2
            list(node.channel.unary_stream(f"/crosscheck.v1.{method}")(request.SerializeToString(), timeout=60))
        else:
            node.channel.unary_unary(f"/crosscheck.v1.{method}")(request.SerializeToString(), timeout=60)
    except grpc.RpcError as error:
        is_ours = "crosscheck-code" in str(error.trailing_metadata())
        assert is_ours and error.code() != grpc.StatusCode.INTERNAL, f"{method}: {error.details()}\n{request}"
        return error.code()
    return grpc.StatusCode.OK


def check(started: Any) -> None:
    node, key = client.Node(started["grpc"]), client.Key()
    grant = node.call("Sponsor/RequestTokens", address=key.address)
    height = client.submit(node, grant.transaction, [])
    known = [key.address, key.address, grant.id, node.call("Export/OpenScan").scan, *post_odd_items(node, key)]

    methods = re.findall(r"^### (\w+/\w+)", (ROOT / "docs" / "api-reference.md").read_text(), re.MULTILINE)
    outcomes: collections.Counter[grpc.StatusCode] = collections.Counter()
    for method in (method for method in methods if "Operator/" not in method):
        kind = client.message_type(f"{method.partition('/')[2]}Request")
        outcomes.update(call_oddly(node, method, fill(kind(), known)) for _ in range(CALLS))
    for _ in range(10 * CALLS):
        node.call("Rehearsal/DryRun", transaction={"body": odd_body(key, height, known)})
    assert outcomes[grpc.StatusCode.OK] > 10 * CALLS < outcomes[grpc.StatusCode.INVALID_ARGUMENT], outcomes

    pages = http.client.HTTPConnection(started["http"].removeprefix("http://"), timeout=60)
    for start in ["/", "/item/", "/feed.atom?"] * CALLS:
        pages.request("GET", start + re.sub(r"[^!-~]", "", odd_text()))
        answer = pages.getresponse()
        assert answer.read() and answer.status < 500
    latest = node.call("Node/GetStatus").height
    assert node.call("Node/GetStatus", min_height=latest + 2, wait_ms=60_000).height > latest
    print(outcomes)


with running_devnet(sys.argv[1], cycle_seconds=600) as devnet:
    check(devnet)
