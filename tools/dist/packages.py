"""The toolchain's packages: their libraries as they were published, and their licences."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

# What is compiled or linked into Coppice's own binaries, as conda-forge's and Debian's packages.
COMPILED_IN = """cli11 eigen fast_float flatbuffers howardhinnant_date libhwy nlohmann_json
    pybind11 xxhash zlib""".split()
COMPILED_IN_FROM_DEBIAN = (
    "libfarmhash-dev libhighwayhash-dev libminizip-dev libprotozero-dev".split()
)
# These packages have only their exception to the GPL, and keep it in a folder of this name.
GCC_LIBRARIES = {"libgcc": "gcc-libs", "libstdcxx": "libstdc++"}


class Packages:
    def __init__(self, toolchain: Path) -> None:
        records = [json.loads(file.read_text()) for file in toolchain.glob("conda-meta/*.json")]
        self._packages = {record["name"]: record for record in records}
        self._owners = {file: record["name"] for record in records for file in record["files"]}

    def library(self, name: str) -> Path:
        """The package's own copy. The toolchain's has had this machine's paths written into it."""
        record = self._packages[self._owners[f"lib/{name}"]]
        return Path(record["extracted_package_dir"]) / "lib" / name

    def copy_licences(self, libraries: Iterable[str], folder: Path) -> None:
        for package in {self._owners[f"lib/{library}"] for library in libraries}:
            self._copy(package, folder)

    def copy_licences_of_compiled_in(self, folder: Path) -> None:
        for package in COMPILED_IN:
            self._copy(package, folder)
        for package in COMPILED_IN_FROM_DEBIAN:
            (folder / package).mkdir()
            shutil.copy(f"/usr/share/doc/{package}/copyright", folder / package)

    def _copy(self, package: str, folder: Path) -> None:
        """The package's licence files, and its recipe, which says where its source is."""
        record = self._packages[package]
        info = Path(record["extracted_package_dir"]) / "info"
        target = folder / f"{package}-{record['version']}"
        if package in GCC_LIBRARIES:
            shutil.copytree(info.parent / "share/licenses" / GCC_LIBRARIES[package], target)
            shutil.copy("/usr/share/common-licenses/GPL-3", target)
        else:
            shutil.copytree(info / "licenses", target)
        for recipe in [*info.glob("recipe/meta.yaml"), *info.glob("recipe/recipe.yaml")]:
            shutil.copy(recipe, target / "recipe.yaml")
