"""Private copies of the toolchain's shared libraries, which cannot clash with a host's own.

A process has one library of each name and one symbol of each name, and the first loaded wins. A
host may well have an older libstdc++, RE2 or oneTBB. So the copies get names of their own.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

from elftools.elf.elffile import ELFFile

GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util)\.so\.\d+")
# A process must have only one unwinder, and any release of it will do.
UNWINDER = "libgcc_s.so.1"
# Exceptions and objects pass between Coppice and a C++ host, so the two share the machinery of
# exceptions, operators new and delete, and the empty string inside standard exceptions.
SHARED_SYMBOL = re.compile(r".*@(CXXABI|GCC)_|_Z(nw|na|dl|da)|_ZNSs4_Rep20_S_empty_rep_storageE")
# The versions of symbols that only the private libstdc++ provides. auditwheel takes any that is
# spelled the usual way for a demand on the system. Each is replaced in place, at the same length.
PRIVATE_VERSIONS = {rb"\0GLIBCXX_": b"\0COPPICE_", rb"\0CXXABI_(?=1\.3\.1[2-9])": b"\0COPABI_"}


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def needed_by(binary: Path) -> list[str]:
    names = output_of("patchelf", "--print-needed", binary).split()
    return [name for name in names if not GLIBC.fullmatch(name)]


def private_name(library: str) -> str:
    return library if library == UNWINDER else library.replace(".so", "-coppice.so", 1)


def rename_versions(binary: Path) -> None:
    with binary.open("r+b") as file:
        table = ELFFile(file).get_section_by_name(".dynstr")
        names = table.data()
        for usual, private in PRIVATE_VERSIONS.items():
            names = re.sub(usual, private, names)
        file.seek(table["sh_offset"])
        file.write(names)


class PrivateLibraries:
    def __init__(
        self, source: Callable[[str], Path], guests: Iterable[Path], scratch: Path
    ) -> None:
        """`source` finds a library by its name. `guests` are the binaries that other programs load:
        what they need has its symbols renamed. The rest is loaded only by Coppice's programs."""
        self._source = source
        libraries = [source(name) for name in self.closure(guests)]
        symbols = output_of("nm", "-D", "--defined-only", "--format=just-symbols", *libraries)
        shared = {s.split("@")[0] for s in symbols.split() if SHARED_SYMBOL.match(s)}
        names = {s.split("@")[0] for s in symbols.split()} - shared
        # A name with a dot is that of a version.
        renames = (f"{name} coppice_{name}\n" for name in sorted(names) if "." not in name)
        self._renames = scratch / "renames.txt"
        self._renames.write_text("".join(renames))

    def closure(self, binaries: Iterable[Path]) -> set[str]:
        """The libraries that `binaries` need, however indirectly, but for the C library."""
        found: set[str] = set()
        pending = list(binaries)
        while pending:
            new = set(needed_by(pending.pop())) - found
            found |= new
            pending += map(self._source, new)
        return found

    def copy(self, names: Iterable[str], folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            copy = shutil.copyfile(self._source(name), folder / private_name(name))
            self.relink(copy, folder, "--set-soname", copy.name)

    def relink(self, binary: Path, folder: Path, *more_changes: str) -> None:
        """Has `binary` use the private copies in `folder`."""
        subprocess.check_call(["strip", "--strip-unneeded", binary])
        rename_versions(binary)
        changes = ["--set-rpath", f"$ORIGIN/{os.path.relpath(folder, binary.parent)}"]
        for name in needed_by(binary):
            changes += ["--replace-needed", name, private_name(name)]
        subprocess.check_call(["patchelf", "--rename-dynamic-symbols", self._renames, binary])
        subprocess.check_call(["patchelf", *changes, *more_changes, binary])
