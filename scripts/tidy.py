"""Runs clang-tidy on a configured build, skipping whatever has passed before.

The sources that one target has in one folder are linted as a single translation unit, so heavy
headers are parsed once. A pass is remembered under a hash of the linter, its settings, the flags
and the content of every file that the unit includes, so it holds for any checkout.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crosscheck" / "tidy"
TIDY = "clang-tidy-19"
COMPILER = "clang++-19"
CACHE_DAYS = 30
# Highway would otherwise have the same kernels linted once for each instruction set.
EXTRA_FLAGS = ["-DHWY_COMPILE_ONLY_STATIC"]


@dataclass
class Unit:
    folder: Path
    target: str
    flags: list[str]
    sources: list[Path] = field(default_factory=list)

    @property
    def path(self) -> Path:
        return BUILD / "lint" / self.folder / f"{self.target}.cpp"


def parsing_flags(command: list[str]) -> Iterator[str]:
    """Keeps what changes the meaning of the code, which GCC's precompiled headers do not."""
    words = iter(command)
    for word in words:
        if word in ("-isystem", "-include"):
            value = next(words)
            if "cmake_pch" not in value:
                yield from (word, value)
        elif word.startswith(("-I", "-D", "-U", "-std=")):
            yield word


def find_units(folders: list[Path]) -> list[Unit]:
    units: dict[tuple[Path, str], Unit] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if source.is_relative_to(BUILD.resolve()) or not any(map(source.is_relative_to, folders)):
            continue
        command = shlex.split(entry["command"])
        output = Path(command[command.index("-o") + 1])
        target = next(part for part in output.parts if part.endswith(".dir")).removesuffix(".dir")
        folder = source.parent.relative_to(ROOT)
        flags = [*parsing_flags(command), *EXTRA_FLAGS]
        units.setdefault((folder, target), Unit(folder, target, flags)).sources.append(source)
    return sorted(units.values(), key=lambda unit: -len(unit.sources))


def write_unit(unit: Unit) -> None:
    unit.path.parent.mkdir(parents=True, exist_ok=True)
    includes = (f'#include "{source.relative_to(ROOT)}"\n' for source in sorted(unit.sources))
    unit.path.write_text("".join(includes))


def tidy_command(unit: Unit) -> list[str]:
    # Every finding lies in an included file, so this filter decides what is reported.
    folders = sorted(path.name for path in ROOT.iterdir() if path.is_dir() and path != BUILD)
    names = "|".join(name for name in folders if name.isidentifier())
    return [
        TIDY,
        "--quiet",
        f"--config-file={ROOT / '.clang-tidy'}",
        f"--header-filter=^{re.escape(str(ROOT))}/({names})/",
        str(unit.path),
        "--",
        *unit.flags,
    ]


@functools.cache
def content_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def cache_key(unit: Unit, tidy_version: str) -> str | None:
    """Gives None if the unit cannot be preprocessed; clang-tidy will then say why."""
    scan = subprocess.run(
        [COMPILER, "-M", "-MT", "unit", *unit.flags, str(unit.path)],
        capture_output=True,
        text=True,
        check=False,
    )
    if scan.returncode != 0:
        return None
    included = shlex.split(scan.stdout.replace("\\\n", " "))[1:]
    inputs = [ROOT / "scripts" / "tidy.py", ROOT / ".clang-tidy", *map(Path, included)]
    facts = [tidy_version, *unit.flags, *(f"{path} {content_hash(path)}" for path in inputs)]
    return hashlib.sha256("\n".join(facts).replace(str(ROOT), "").encode()).hexdigest()


def lint(unit: Unit, tidy_version: str) -> bool:
    write_unit(unit)
    key = cache_key(unit, tidy_version)
    if key and (CACHE / key).exists():
        (CACHE / key).touch()
        sys.stderr.write(f"  {unit.folder}: unchanged\n")
        return True
    started = time.monotonic()
    run = subprocess.run(tidy_command(unit), capture_output=True, text=True, check=False)
    seconds = time.monotonic() - started
    if run.returncode != 0:
        sys.stderr.write(f"{run.stdout}{run.stderr}  {unit.folder}: FAILED in {seconds:.0f} s\n")
        return False
    if key:
        (CACHE / key).touch()
    sys.stderr.write(f"  {unit.folder}: passed in {seconds:.0f} s\n")
    return True


def forget_old_passes() -> None:
    for entry in CACHE.iterdir():
        if time.time() - entry.stat().st_mtime > CACHE_DAYS * 24 * 3600:
            entry.unlink(missing_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()

    CACHE.mkdir(parents=True, exist_ok=True)
    forget_old_passes()
    version = subprocess.check_output([TIDY, "--version"], text=True).splitlines()[0]
    units = find_units([folder.resolve() for folder in arguments.folders])
    with ThreadPoolExecutor(arguments.jobs) as pool:
        passes = list(pool.map(lambda unit: lint(unit, version), units))
    return 0 if all(passes) else 1


if __name__ == "__main__":
    sys.exit(main())
