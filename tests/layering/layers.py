"""Which folder may include which, and the search for includes that break those rules."""

import graphlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

MESSAGES = "the protocol messages"

# A layer may use the layers listed for it, and whatever those may use. A file belongs to the
# deepest layer that holds it.
LAYERS: dict[str, list[str]] = {
    MESSAGES: [],
    "core": [MESSAGES],
    "contracts/scoring": ["core"],
    "contracts": ["contracts/scoring"],
    "consensus": ["core"],
    "p2p": ["core"],
    "p2p/transport": ["p2p"],
    "p2p/sim": ["p2p"],
    "solver": ["contracts/scoring"],
    "credibility": ["p2p"],
    "client": ["consensus", "contracts"],
    "workers": ["client", "solver"],
    "node": ["consensus", "contracts", "p2p/transport", "p2p/sim", "solver", "credibility"],
    "lab": ["solver", "credibility", "p2p/sim"],
    "cli": ["node", "workers", "lab"],
}
# Folders that may include anything, and that nothing may include.
OUTSIDE = {"tests", "bench", "examples", "cmake"}

# These are handed their time, network, threads and storage, so that one seed can replay them.
PURE = re.compile(r"(contracts|consensus|credibility|p2p(?!/transport|/sim)|node/replica)/")
IMPURE_HEADERS = {
    "clock": r"ctime|time\.h|sys/time\w*\.h",
    "socket": r"(boost/(asio|beast)|grpc|p2p/transport/|node/api/|netinet/|arpa/).*|(sys/(socket|un|epoll)|netdb|poll"
    r"|openssl/ssl)\.h",
    "thread": r"thread|future|condition_variable|latch|barrier|semaphore|execution|(pthread|omp)\.h"
    r"|((oneapi/)?tbb|boost/thread).*",
    "database": r"(rocksdb|node/store|node/index)/.*|sqlite3\.h",
}
# <chrono> also holds durations, which are welcome; only reading a clock is not.
CLOCK_READING = re.compile(r"(_clock|\bClock)::now\b")
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"]+)', re.MULTILINE)

Sources = Mapping[str, str]


def read_sources(root: Path) -> Sources:
    """Gives the text of each C++ file by its path from the root."""
    return {
        str(path.relative_to(root)): path.read_text()
        for folder in root.iterdir()
        if folder.is_dir()
        and folder.name not in OUTSIDE
        and not folder.name.startswith((".", "build", "web"))
        and not (folder / "CMakeCache.txt").exists()
        for path in folder.rglob("*")
        if path.suffix in (".h", ".cpp")
    }


def layer_of(path: str) -> str | None:
    if path.endswith(".pb.h"):
        return MESSAGES
    holders = [layer for layer in LAYERS if path.startswith(f"{layer}/")]
    return max(holders, key=len, default=None)


def usable_by(layer: str) -> set[str]:
    return {layer}.union(*map(usable_by, LAYERS[layer]))


def includes_of(text: str) -> list[str]:
    return [header for _, header in INCLUDE.findall(text)]


def forbidden_includes(path: str, sources: Sources) -> Iterator[str]:
    layer = layer_of(path)
    if layer is None:
        yield f"{path} is in no layer"
        return
    for bracket, header in INCLUDE.findall(sources[path]):
        if header.endswith(".inc"):  # data that the build generates
            continue
        used = layer_of(header)
        if ".." in header or (used is None and bracket == '"'):
            yield f"{path} includes {header}, which is not a path from the root into a layer"
        elif used is not None and used not in usable_by(layer):
            yield f"{path} includes {header}, but {layer} may not use {used}"


def impurities(path: str, sources: Sources) -> Iterator[str]:
    """Follows the project's own headers, so that none can be brought in through another."""
    reached = [path]
    for file in reached:
        route = "" if file == path else f" through {file}"
        if CLOCK_READING.search(sources[file]):
            yield f"{path} reads a clock{route}"
        for header in includes_of(sources[file]):
            if header in sources and header not in reached:
                reached.append(header)
            for kind, pattern in IMPURE_HEADERS.items():
                if re.fullmatch(pattern, header):
                    yield f"{path} includes the {kind} header {header}{route}"


def cycles(graph: Mapping[str, list[str]]) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "a cycle: " + " -> ".join(reversed(error.args[1]))


def find_violations(sources: Sources) -> list[str]:
    violations = list(cycles(LAYERS))
    if violations:
        return violations
    for path in sorted(sources):
        violations += forbidden_includes(path, sources)
        if PURE.match(path):
            violations += impurities(path, sources)
    return [*violations, *cycles({path: includes_of(text) for path, text in sources.items()})]
