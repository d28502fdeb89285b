#!/usr/bin/env python3
"""A solver for Crosscheck in a page of NumPy: plain alternating least squares.

    /usr/bin/python3 examples/solver.py --listen 127.0.0.1:7700
    crosscheck solver --plugin 127.0.0.1:7700

It needs protoc, grpcio, protobuf and numpy. Replace fit() to try an algorithm of your own.
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]


def load_messages() -> Any:
    """Compiles solver.proto, so that no generated code need be kept."""
    protos = Path(__file__).resolve().parent.parent / "proto" / "crosscheck" / "v1"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["protoc", f"-I{protos}", f"--python_out={folder}", "solver.proto"], check=True)
        sys.path.append(folder)
        return importlib.import_module("solver_pb2")


messages = load_messages()


def best_side(count: int, own: Indexes, other: Floats, weights: Floats, values: Floats, regulariser: float) -> Floats:
    """The best U given V, or V given U. `other` has the other side's row for each vote."""
    rank = other.shape[1]
    weighted = other * weights[:, None]
    grams = np.tile(regulariser * np.eye(rank), (count, 1, 1))
    targets = np.zeros((count, rank, 1))
    for i in range(rank):
        targets[:, i, 0] = np.bincount(own, weighted[:, i] * values, count)
        for j in range(rank):
            grams[:, i, j] += np.bincount(own, weighted[:, i] * other[:, j], count)
    return np.asarray(np.linalg.solve(grams, targets)[:, :, 0], dtype=np.float64)


def fit(request: Any, model: int, seconds: float) -> tuple[Floats, Floats]:
    """One model, from the votes outside its fold."""
    deadline = time.monotonic() + seconds
    row_count = len(request.weights)
    fitted = (np.array(request.folds) != model) | (request.models == 1)
    rows = np.repeat(np.arange(row_count), np.diff(np.array(request.row_starts)))[fitted]
    columns = np.array(request.columns)[fitted]
    values = np.array(request.values, dtype=np.float64)[fitted]
    weights = np.array(request.weights)[rows]

    v = np.random.default_rng(model).normal(0, 0.3, (request.column_count, request.max_rank))
    last = np.inf
    while True:
        u = best_side(row_count, rows, v[columns], weights, values, request.regulariser)
        v = best_side(request.column_count, columns, u[rows], weights, values, request.regulariser)
        errors = values - (u[rows] * v[columns]).sum(axis=1)
        rsbe = weights @ errors**2 + request.regulariser * ((u**2).sum() + (v**2).sum())
        if rsbe >= last * (1 - 1e-6) or time.monotonic() > deadline:
            return u, v
        last = rsbe


def solve(request: Any, _context: grpc.ServicerContext) -> Any:
    seconds = request.time_limit_ms / 1000 / (request.models + 1)
    us, vs = zip(*(fit(request, model, seconds) for model in range(request.models)), strict=True)
    return messages.SolveResponse(
        rank=request.max_rank, u=np.stack(us, axis=1).ravel().tolist(), v=np.stack(vs, axis=1).ravel().tolist()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Serves solver.proto for `crosscheck solver --plugin`.")
    parser.add_argument("--listen", default="127.0.0.1:7700", metavar="HOST:PORT")
    address = parser.parse_args().listen

    method = grpc.unary_unary_rpc_method_handler(
        solve, messages.SolveRequest.FromString, messages.SolveResponse.SerializeToString
    )
    server = grpc.server(
        ThreadPoolExecutor(),
        handlers=[grpc.method_handlers_generic_handler("crosscheck.v1.Solver", {"Solve": method})],
        options=[("grpc.max_receive_message_length", -1)],
    )
    port = server.add_insecure_port(address)
    server.start()
    print(f"Solving on {address.rpartition(':')[0]}:{port}", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main()
