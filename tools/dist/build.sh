#!/usr/bin/env bash
# Builds the files to hand out into build/dist: build.sh TOOLCHAIN, a folder with environment.yml.
set -euo pipefail
toolchain=$(realpath "$1")
cd "$(dirname "$0")/../.."

# conda-forge lacks FarmHash, HighwayHash and protozero, and its minizip would bring in OpenSSL.
# Debian's archives of them call nothing that glibc 2.28 lacks.
multiarch=$(gcc -print-multiarch)
cp -rpu /usr/include/{farmhash.h,highwayhash,protozero,minizip} "$toolchain/include"
cp -pu /usr/lib/"$multiarch"/lib{farmhash,minizip}.a "$toolchain/lib"
sed "s|^prefix=.*|prefix=$toolchain|; s|/$multiarch||" "/usr/lib/$multiarch/pkgconfig/minizip.pc" \
  >"$toolchain/lib/pkgconfig/minizip.pc"
# GNU libiconv comes with other packages, and its header would hide the C library's.
rm -f "$toolchain/include/iconv.h"

export PATH=$toolchain/bin:$PATH CMAKE_PREFIX_PATH=$toolchain
export PKG_CONFIG_LIBDIR=$toolchain/lib/pkgconfig:$toolchain/share/pkgconfig
CXX=$toolchain/bin/$(uname -m)-conda-linux-gnu-g++
export CXX CXXFLAGS="-isystem $toolchain/include" LDFLAGS="-L$toolchain/lib"
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL

# With float16's arithmetic linked in, an old libgcc_s that a host has loaded is enough.
options=(-DCMAKE_CXX_STANDARD_LIBRARIES=-lgcc -DCMAKE_INSTALL_LIBDIR=lib)
cmake --preset release -B build/portable "${options[@]}" --log-level WARNING \
  -DCOPPICE_BUILD_TESTS=OFF -DCOPPICE_WARNINGS_AS_ERRORS=OFF >/dev/null
cmake --build build/portable

# The wheel's build finds all but the extension in the compiler's cache.
rm -rf build/dist build/portable/wheel
CMAKE_ARGS=${options[*]} python -m build --quiet --no-isolation --wheel \
  -Cbuild-dir=build/portable-python --outdir build/portable/wheel
python -m build --quiet --no-isolation --sdist --outdir build/dist
python -B tools/dist/pack.py "$toolchain" build/portable build/dist
du -h build/dist/*
