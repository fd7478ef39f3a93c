"""Checks that each file compiles alone, though a build joins a folder's: one_by_one.py BUILD."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Parsing these for every file would be most of the time, so they are precompiled.
STANDARD_HEADERS = """algorithm array atomic chrono cmath compare cstdint deque fmt/core.h
    functional map memory memory_resource mutex optional span stdexcept string string_view
    unordered_map vector"""


def joined_files(build: Path) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each file of the libraries and the command that is built with others, and its compiler."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        if unit.parent.name != "Unity" or re.match("unity_(tests|examples)", unit.name):
            continue
        words = shlex.split(entry["command"])
        compiler = (*words[: words.index("-o")], "-O0")
        files = re.findall(r'#include "(.*)"', unit.read_text())
        if len(files) > 1:
            yield from ((compiler, file) for file in files)


def main(build: Path, scratch: Path) -> int:
    files = list(joined_files(build))
    compilers = sorted({compiler for compiler, _ in files})
    headers = {compiler: scratch / f"{number}.h" for number, compiler in enumerate(compilers)}

    def precompile(compiler: tuple[str, ...]) -> None:
        header = headers[compiler]
        header.write_text("".join(f"#include <{name}>\n" for name in STANDARD_HEADERS.split()))
        subprocess.run([*compiler, "-x", "c++-header", header], cwd=build, check=True)

    def fails(compiler: tuple[str, ...], file: str) -> bool:
        line = [*compiler, "-include", str(headers[compiler]), "-fsyntax-only", file]
        return subprocess.run(line, cwd=build).returncode != 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(precompile, compilers))
        failures = sum(pool.map(fails, *zip(*files, strict=True)))
    print(f"{len(files) - failures} of {len(files)} files compile alone")
    return 1 if failures else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(sys.argv[1]), Path(folder)))
