"""Times cmfrec's 20 sweeps, then our solver to the same objective. bench/race_cmfrec sets it up and runs it."""

import importlib
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# These are in the virtual environment only, and have no types.
cmfrec = importlib.import_module("cmfrec")
sparse = importlib.import_module("scipy.sparse")
threadpoolctl = importlib.import_module("threadpoolctl")

RANK = 16
SWEEPS = 20
TIMED_RUNS = 3
WANTED_RATIO = 15

Floats = NDArray[np.float32]


@dataclass
class Problem:
    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    values: Floats
    regulariser: float

    def objective(self, u: Floats, v: Floats) -> float:
        """Both sides' factors are scored here, in double precision."""
        total = self.regulariser * (np.square(u, dtype=np.float64).sum() + np.square(v, dtype=np.float64).sum())
        for start in range(0, len(self.values), 50_000):
            part = slice(start, start + 50_000)
            fits = np.einsum("ik,ik->i", u[self.rows[part]], v[self.columns[part]], dtype=np.float64)
            total += np.square(self.values[part] - fits).sum()
        return float(total)


@dataclass
class Run:
    name: str
    sweeps: int
    seconds: float
    objective: float | None = None

    def __str__(self) -> str:
        objective = "" if self.objective is None else f"{self.objective:12.1f}"
        return f"{self.name:32}{self.sweeps:7}{self.seconds:9.3f}{objective}"


def run_cmfrec(problem: Problem, threads: int, conjugate_gradient: bool) -> Run:
    # A vote of 0 stays in this form as an observed entry.
    votes = sparse.coo_matrix((problem.values, (problem.rows, problem.columns)))
    model = cmfrec.CMF(
        k=RANK,
        lambda_=problem.regulariser,
        method="als",
        use_cg=conjugate_gradient,
        finalize_chol=False,
        niter=SWEEPS,
        use_float=True,
        user_bias=False,
        item_bias=False,
        center=False,
        precompute_for_predictions=False,
        nthreads=threads,
        verbose=False,
    )
    began = time.perf_counter()
    model.fit(votes)
    seconds = time.perf_counter() - began
    name = "cmfrec, conjugate gradient" if conjugate_gradient else "cmfrec, Cholesky"
    return Run(name, SWEEPS, seconds, problem.objective(model.A_, model.B_))


def race(program: str, threads: int, folder: Path) -> bool:
    regulariser = float(subprocess.check_output([program, "votes", folder]))
    rows, columns, values = np.load(folder / "votes.npy").T.copy()
    problem = Problem(rows.astype(np.int32), columns.astype(np.int32), values, regulariser)
    kernels = {pool["architecture"] for pool in threadpoolctl.threadpool_info() if "architecture" in pool}
    print(f"{len(values):,} votes, rank {RANK}, lambda {regulariser:.2f}, {threads} threads, BLAS for {kernels}")
    print(f"{'':32}{'sweeps':>7}{'seconds':>9}{'objective':>12}", flush=True)

    methods = {method: run_cmfrec(problem, threads, method) for method in (True, False)}
    faster = min(methods, key=lambda method: methods[method].seconds)
    peer = methods[faster]
    for _ in range(TIMED_RUNS - 1):
        peer.seconds = min(peer.seconds, run_cmfrec(problem, threads, faster).seconds)
    print(*methods.values(), sep="\n", flush=True)

    words = subprocess.check_output([program, "race", folder, str(threads), str(peer.objective)]).split()
    reached = problem.objective(np.load(folder / "u.npy"), np.load(folder / "v.npy"))
    ours = Run("Crosscheck", int(words[0]), float(words[1]), reached)
    print(ours, Run("Crosscheck, stakes of 1 to 5", int(words[2]), float(words[3])), sep="\n")
    if peer.objective is None or reached > peer.objective:
        print("Crosscheck's factors fall short of that objective.")
        return False
    ratio = peer.seconds / ours.seconds
    print(f"Crosscheck reaches the faster method's objective {ratio:.1f} times sooner; the aim is {WANTED_RATIO}.")
    return ratio >= WANTED_RATIO


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if race(sys.argv[1], int(sys.argv[2]), Path(scratch)) else 1)
