"""crosscheck-mpi gives the plain program's factors, bit for bit, on 1 and on 4 ranks that talk over loopback."""

import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAMS = sys.argv[1:3]
SETTINGS = {
    "pml": "ob1",
    "btl": "self,tcp",
    "btl_tcp_if_include": "lo",
    "oob_tcp_if_include": "lo",
    "mpi_yield_when_idle": "1",
    # Every rank is on this machine, so no remote shell need be installed.
    "plm": "isolated",
}


class Ranks(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # mpirun refuses root, and another user may not be able to reach the build folder.
        self.user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        if self.user:
            os.chown(self.folder, self.user.pw_uid, self.user.pw_gid)
        for program in PROGRAMS:
            shutil.copy(program, self.folder)

    def start(self, ranks: int | None, arguments: str) -> subprocess.CompletedProcess[str]:
        program = ["./crosscheck"]
        if ranks:
            program = ["mpirun", "-n", str(ranks), "--oversubscribe", "--bind-to", "none", "./crosscheck-mpi"]
        environment = {f"OMPI_MCA_{name}": value for name, value in SETTINGS.items()}
        return subprocess.run(
            [*program, *arguments.split()],
            cwd=self.folder,
            env={**environment, "PATH": os.environ["PATH"], "HOME": str(self.folder), "TMPDIR": str(self.folder)},
            user=self.user.pw_uid if self.user else None,
            group=self.user.pw_gid if self.user else None,
            extra_groups=[] if self.user else None,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=250,
            check=False,
        )

    def output(self, ranks: int | None, arguments: str) -> str:
        result = self.start(ranks, arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def expect_the_same_factors(self, size: str, scoring: str) -> None:
        self.output(None, f"generate viewpoints {size} --out votes.csv")
        results = []
        for ranks in (None, 1, 4):
            report = json.loads(self.output(ranks, f"analyze votes.csv {scoring} --out {ranks} --json"))
            factors = [(self.folder / str(ranks) / name).read_bytes() for name in ("u.npy", "v.npy")]
            results.append((report["rsbe"], factors))
        self.assertTrue(results[0] == results[1], "1 rank differs from the plain program")
        self.assertTrue(results[1] == results[2], "4 ranks differ from 1")

    def test_four_ranks_that_each_have_a_share(self) -> None:
        self.expect_the_same_factors("--voters 4000 --relations 6000 --votes 200000", "--scoring held-out")

    def test_a_matrix_too_small_to_share(self) -> None:
        self.expect_the_same_factors("--voters 30 --relations 40 --votes 600", "--scoring paper --rank 2")

    def test_a_failure_ends_every_rank(self) -> None:
        result = self.start(4, "analyze absent.csv")
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stderr.count("absent.csv"), 1, result.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
