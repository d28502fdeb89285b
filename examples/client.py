#!/usr/bin/env python3
"""A Crosscheck client made from the protos alone: it signs, posts, votes, stakes and follows streams.

    crosscheck devnet --dir devnet --cycle-seconds 20     # prints each node's gRPC address
    /usr/bin/python3 examples/client.py --node HOST:PORT

It makes a new key, which it never saves, and asks the node's faucet for tokens: use it on a devnet or testnet.
It needs protoc, grpcio, protobuf and libsecp256k1. docs/protocol.md defines every hash.
"""

import argparse
import ctypes
import ctypes.util
import hashlib
import itertools
import json
import secrets
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

TOKEN = 1_000_000


def load_protos() -> descriptor_pool.DescriptorPool:
    """Compiles the .proto files, so that no generated code need be kept."""
    folder = Path(__file__).resolve().parent.parent / "proto"
    pool = descriptor_pool.DescriptorPool()
    with tempfile.NamedTemporaryFile() as compiled:
        subprocess.run(["protoc", f"-I{folder}", f"-o{compiled.name}", *folder.rglob("*.proto")], check=True)
        for file in descriptor_pb2.FileDescriptorSet.FromString(compiled.read()).file:
            pool.Add(file)
    return pool


PROTOS = load_protos()


def message_type(name: str) -> Any:
    descriptor = PROTOS.FindMessageTypeByName(f"crosscheck.v1.{name}")
    # Protobuf 4 replaced the factory's method with a function.
    factory: Any = message_factory
    if hasattr(factory, "GetMessageClass"):
        return factory.GetMessageClass(descriptor)
    return factory.MessageFactory(PROTOS).GetPrototype(descriptor)


class Node:
    def __init__(self, address: str) -> None:
        self.channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])

    def call(self, method: str, **fields: Any) -> Any:
        """Takes "Service/Method" and the request's fields. A stream's method gives an iterator."""
        name = method.partition("/")[2]
        kind: Any = self.channel.unary_stream if name.startswith("Stream") else self.channel.unary_unary
        send = kind(f"/crosscheck.v1.{method}", response_deserializer=message_type(f"{name}Response").FromString)
        return send(message_type(f"{name}Request")(**fields).SerializeToString())

    def events(self, height: int, account: bytes) -> Iterator[Any]:
        """An account's payments from a height on. After a break it resumes from its cursor, and so misses none."""
        cursor: Any = {"height": height}
        while True:
            try:
                for message in self.call("History/StreamEvents", account=account, **{"from": cursor}):
                    yield from message.events
                    cursor = message.next
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.UNAVAILABLE:
                    raise
                time.sleep(1)


class Key:
    """A new BIP-340 key. Its public key is its address."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL(ctypes.util.find_library("secp256k1"))
        self.library.secp256k1_context_create.restype = ctypes.c_void_p
        self.context = ctypes.c_void_p(self.library.secp256k1_context_create(1))
        self.secret = secrets.token_bytes(32)
        self.pair = self.compute("keypair_create", 96, self.secret)
        self.address = self.compute(
            "xonly_pubkey_serialize", 32, self.compute("keypair_xonly_pub", 64, None, self.pair)
        )

    def compute(self, function: str, size: int, *arguments: bytes | None) -> bytes:
        output = ctypes.create_string_buffer(size)
        if getattr(self.library, f"secp256k1_{function}")(self.context, output, *arguments) != 1:
            raise ValueError(f"secp256k1_{function} failed")
        return output.raw

    def sign(self, digest: bytes) -> bytes:
        return self.compute("schnorrsig_sign32", 64, digest, self.pair, secrets.token_bytes(32))


def tagged_hash(tag: str, *parts: bytes) -> bytes:
    prefix = hashlib.sha256(f"crosscheck/{tag}".encode()).digest()
    return hashlib.sha256(b"".join([prefix, prefix, *parts])).digest()


def sized(text: str) -> bytes:
    return struct.pack("<I", len(text.encode())) + text.encode()


def submit(node: Node, transaction: Any, documents: list[bytes]) -> int:
    """Gives the height at which it became final. Sending a transaction again is safe, and goes on waiting."""
    while True:
        [result] = node.call("Node/Submit", transactions=[transaction], documents=documents, wait_ms=30_000).submissions
        if result.HasField("receipt") and result.receipt.code == 0:
            return int(result.height)
        if problem := result.receipt.detail or result.refusal.detail:
            sys.exit(f"error: {problem}")


def send(node: Node, key: Key, messages: list[dict[str, Any]], documents: list[bytes] | None = None) -> int:
    chain = node.call("Node/GetChain")
    body = message_type("TransactionBody")(
        sender=key.address,
        messages=messages,
        nonce=secrets.randbits(64),
        expiry_height=chain.height + chain.parameters.transaction_lifetime // 2,
    )
    body.fee = node.call("Rehearsal/DryRun", transaction={"body": body.SerializeToString()}).minimum_fee
    encoded = body.SerializeToString()
    digest = tagged_hash("transaction-signature", sized(chain.chain_id), tagged_hash("transaction", encoded))
    return submit(node, {"body": encoded, "signature": key.sign(digest)}, documents or [])


def post_and_vote(node: Node, key: Key) -> None:
    """Five items make ten pairs, and a stake needs ten votes."""
    documents = [json.dumps({"title": f"Example {number} by {key.address.hex()[:8]}"}).encode() for number in range(5)]
    items = [hashlib.sha256(document).digest() for document in documents]
    height = send(node, key, [{"post_item": {"item": item}} for item in items], documents)
    print(f"Posted {len(items)} items in block {height}")

    votes = [{"item_a": a, "item_b": b, "value": 1} for a, b in itertools.combinations(items, 2)]
    height = send(node, key, [{"ballot": {"votes": votes}}])
    tally = node.call("Node/GetRelation", item_a=items[0], item_b=items[1])
    print(f"Cast {len(votes)} votes in block {height}; the first pair has {tally.supports} in support")


def stake(node: Node, key: Key, amount: int) -> int:
    """Commits while the cycle is voting, and reveals once it is not. Gives the height of the reveal."""
    chain = node.call("Node/GetChain")
    [cycle] = (cycle for cycle in chain.cycles if cycle.number == chain.voting_cycle)
    name, number = sized(chain.chain_id), struct.pack("<Q", cycle.number)
    # Derived from the key, so that there is nothing else to keep.
    secret = tagged_hash("stake-secret", key.secret, name, number)
    commitment = tagged_hash("stake-commitment", name, number, key.address, struct.pack("<Q", amount), secret)
    height = send(node, key, [{"commit_stake": {"cycle": cycle.number, "commitment": commitment}}])
    print(f"Committed a stake to cycle {cycle.number}; following blocks until {cycle.deadline}", flush=True)

    blocks = node.call("History/StreamBlocks", first_height=height, last_height=cycle.deadline)
    print(f"Followed {sum(1 for _ in blocks)} blocks from block {height}")
    opening = {"cycle": cycle.number, "account": key.address, "amount": amount, "secret": secret}
    height = send(node, key, [{"reveal_stake": opening}])
    locked = node.call("Node/GetAccount", address=key.address).account.stake.amount
    print(f"Revealed in block {height}; {locked / TOKEN:g} tokens are staked", flush=True)
    return height


def main() -> None:
    parser = argparse.ArgumentParser(description="Posts, votes and stakes with a new key, on a devnet or testnet.")
    parser.add_argument("--node", default="127.0.0.1:7601", metavar="HOST:PORT")
    parser.add_argument("--watch", action="store_true", help="then print the account's payments until stopped")
    options = parser.parse_args()

    node, key = Node(options.node), Key()
    try:
        submit(node, node.call("Sponsor/RequestTokens", address=key.address).transaction, [])
        post_and_vote(node, key)
        height = stake(node, key, 5 * TOKEN)
        for final in node.events(height, key.address) if options.watch else []:
            print(f"Cycle {final.event.payment.cycle} paid {final.event.payment.paid / TOKEN:g}", flush=True)
    except grpc.RpcError as error:
        sys.exit(f"error: {error.details()}")


if __name__ == "__main__":
    main()
