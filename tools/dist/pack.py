"""Makes the archive, its companion and the wheel self-contained: pack.py TOOLCHAIN BUILD OUTPUT."""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from packages import Packages
from private_libraries import PrivateLibraries

ARCH = platform.machine()
LIBRARIES = "lib/coppice"
LICENCES = "share/doc/coppice/licenses"
# These would need a host to share Coppice's copies of other libraries, which are private.
LEFT_OUT = ["lib/libcoppice.a", "lib/cmake/coppice/static*.cmake", "include/coppice/arena.h"]


def run(*command: str | Path) -> None:
    subprocess.check_call(command, stdout=subprocess.DEVNULL)


def binaries_in(folder: Path) -> list[Path]:
    files = [*folder.glob("bin/*"), *folder.rglob("*.so*")]
    return [file for file in files if not file.is_symlink()]


def write_archive(folder: Path, archive: Path) -> None:
    run("tar", "-czf", archive, "--owner=0", "--group=0", "-C", folder.parent, folder.name)


def main(toolchain: Path, build: Path, output: Path, scratch: Path) -> None:
    (plain_wheel,) = build.glob("wheel/*.whl")
    version = plain_wheel.name.split("-")[1]
    name = f"coppice-{version}-linux-{ARCH}"

    archive = scratch / "archive" / name
    run("cmake", "--install", build, "--component", "Unspecified", "--prefix", archive)
    for pattern in LEFT_OUT:
        for file in archive.glob(pattern):
            file.unlink()

    companion = scratch / "companion" / name
    (companion / LIBRARIES).mkdir(parents=True)
    shutil.copy(build / LIBRARIES / "libcoppice_arrow.so", companion / LIBRARIES)

    run("wheel", "unpack", plain_wheel, "--dest", scratch)
    wheel = scratch / f"coppice-{version}"

    guests = [*archive.glob("lib/*.so"), *wheel.glob("coppice/*.so")]
    packages = Packages(toolchain)
    private = PrivateLibraries(packages.library, guests, scratch)

    def complete(prefix: Path, libraries: set[str], licence_folder: Path) -> None:
        for binary in binaries_in(prefix):
            private.relink(binary, prefix / LIBRARIES)
        private.copy(libraries, prefix / LIBRARIES)
        packages.copy_licences(libraries, licence_folder)

    # The archive and the wheel have the same libraries, so the companion fits either.
    common = private.closure(binaries_in(archive) + binaries_in(wheel / "coppice"))
    complete(companion, private.closure(binaries_in(companion)) - common, companion / LICENCES)
    wheel_licences = wheel / f"{wheel.name}.dist-info/licenses"
    for prefix, folder in (archive, archive / LICENCES), (wheel / "coppice", wheel_licences):
        complete(prefix, common, folder)
        packages.copy_licences_of_compiled_in(folder)

    write_archive(archive, output / f"{name}.tar.gz")
    write_archive(companion, output / f"{name}-parquet.tar.gz")
    run("wheel", "pack", wheel, "--dest-dir", scratch)
    tag = ["--only-plat", "--plat", f"manylinux_2_28_{ARCH}"]
    run("auditwheel", "repair", *tag, "--wheel-dir", output, scratch / plain_wheel.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(*map(Path, [*sys.argv[1:], scratch]))
