"""The project keeps to its layers, and the check notices each way of leaving them."""

import unittest
from pathlib import Path

from layers import find_violations, read_sources

ROOT = Path(__file__).resolve().parents[2]


class Project(unittest.TestCase):
    def test_keeps_to_its_layers(self) -> None:
        sources = read_sources(ROOT)
        self.assertIn("core/hash.h", sources)
        violations = find_violations(sources)
        self.assertFalse(violations, "\n" + "\n".join(violations))


class Check(unittest.TestCase):
    def expect(self, violation: str, sources: dict[str, str]) -> None:
        self.assertIn(violation, "\n".join(find_violations(sources)))

    def test_allows_what_an_allowed_layer_allows(self) -> None:
        text = '#include "core/hash.h"\n#include "contracts/scoring/matrix.h"\n#include <thread>'
        self.assertEqual(find_violations({"lab/a.cpp": text}), [])

    def test_refuses_a_forbidden_include(self) -> None:
        for path, line, violation in [
            ("core/a.h", '#include "node/node.h"', "core may not use node"),
            ("core/a.h", "  #  include <cli/main.h>", "core may not use cli"),
            ("solver/a.h", '#include "contracts/ledger.h"', "solver may not use contracts"),
            ("workers/a.h", '#include "node/store/a.h"', "workers may not use node"),
            ("node/a.h", '#include "client/a.h"', "node may not use client"),
            ("p2p/a.h", '#include "p2p/transport/a.h"', "p2p may not use p2p/transport"),
            ("core/a.h", '#include "core/../node/a.h"', "not a path from the root"),
            ("core/a.h", '#include "tests/core/a.h"', "not a path from the root"),
            ("extras/a.h", "", "is in no layer"),
        ]:
            with self.subTest(line):
                self.expect(violation, {path: line})

    def test_refuses_a_cycle(self) -> None:
        sources = {"core/a.h": '#include "core/b.h"', "core/b.h": '#include "core/a.h"'}
        self.expect("a cycle: core/", sources)

    def test_keeps_pure_folders_pure(self) -> None:
        for path, line, violation in [
            ("contracts/a.h", "#include <ctime>", "clock header"),
            ("consensus/a.h", "auto t = std::chrono::steady_clock::now();", "reads a clock"),
            ("p2p/a.h", "#include <boost/asio/ip/tcp.hpp>", "socket header"),
            ("contracts/scoring/a.h", "#include <oneapi/tbb/parallel_for.h>", "thread header"),
            ("node/replica/a.h", "#include <rocksdb/db.h>", "database header"),
            ("node/replica/a.h", '#include "node/store/a.h"', "database header"),
        ]:
            with self.subTest(line):
                self.expect(violation, {path: line})

    def test_follows_an_impurity_through_a_header(self) -> None:
        sources = {"consensus/a.h": '#include "core/b.h"', "core/b.h": "#include <thread>"}
        self.expect("consensus/a.h includes the thread header thread through core/b.h", sources)


if __name__ == "__main__":
    unittest.main()
