#!/usr/bin/env bash
# Uses the files of build/dist outside the checkout: installed.sh ENVIRONMENT, of environment.yml.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
tools=$(realpath "$1")
toolchain=$root/build/toolchain
arch=$(uname -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

expect() {
  [[ $2 == "$3" ]] || { echo "$1: expected '$3', got '$2'" >&2 && exit 1; }
}
exported() { nm -D --defined-only --demangle "$1" | cut -d' ' -f3-; }

# Runs a command in a root that has only glibc 2.28, the working folder and what `mounts` adds.
mounts=()
bare() {
  local glibc=$toolchain/$arch-conda-linux-gnu/sysroot/lib64
  bwrap --ro-bind "$glibc" /lib64 --symlink lib64 /lib --proc /proc --dev /dev "${mounts[@]}" \
    --bind "$work" "$work" --chdir "$work" --clearenv --die-with-parent "$@"
}

# main_job COMMAND...
main_job() {
  rm -f penguins.cpg
  "$@" convert penguins/model -o penguins.cpg
  expect "$*" "$("$@" run penguins.cpg --input penguins/penguins.csv --fetch classes | sed -n '2p;$p')" \
    $'Adelie\nChinstrap'
}

# parquet_job PREFIX COMMAND...: fails without the companion archive, and works with it.
parquet_job() {
  local write=("${@:2}" run penguins.cpg --input penguins/penguins.csv --keep year -o scores.parquet)
  rm -f scores.parquet
  expect "without the module" "$("${write[@]}" 2>&1 | grep -c 'Parquet module')" 1
  tar -xzf "$root"/build/dist/*-parquet.tar.gz --strip-components=1 -C "$1"
  "${write[@]}"
  echo 'next = year + 1' >next.formulas
  expect Parquet "$("${@:2}" run next.formulas --input scores.parquet | sed -n 2p)" 2008
}

# serving_job COMMAND...
serving_job() {
  local line answer
  echo 'next = year + 1' >next.formulas
  coproc server { "$@" serve next.formulas --port 0 2>server.log; }
  read -rt 60 line <&"${server[0]}" || { cat server.log >&2 && exit 1; }
  answer=$(curl -s --noproxy '*' -d '{"instances": [{"year": 2007}]}' \
    "http://127.0.0.1:${line##*:}/v1/models/next:predict") || true
  kill "$server_PID"
  wait
  expect "the server" "$(grep -o '20[0-9]*' <<<"$answer")" 2008
}

# python_job PYTHON...
python_job() {
  expect "$*" "$("$@" -c 'import numpy, coppice
coppice.convert("penguins/model").save("python.cpg")
row = dict(island="Dream", sex="female", bill_length_mm=46.5, bill_depth_mm=17.9,
           flipper_length_mm=192, body_mass_g=3500)
session = coppice.Session(coppice.load("python.cpg"))
print(session.predict({name: [value] for name, value in row.items()})["classes"].item())
try:
    coppice.load("absent.cpg")
except (coppice.Error, OSError):
    print("caught")')" $'Chinstrap\ncaught'
}

# install_into FOLDER WHAT: a virtual environment that sees NumPy and the build's Python tools.
install_into() {
  "$tools/bin/python" -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install -q --no-index --no-deps --no-build-isolation --ignore-installed "${@:2}"
}

cp -r "$root/examples/penguins" .
mkdir prefix
tar -xzf "$root"/build/dist/*-"$arch".tar.gz --strip-components=1 -C prefix

expect "the root's C library" "$(bare /lib64/libc.so.6 | grep -o 'version 2\.[0-9]*')" "version 2.28"
main_job bare prefix/bin/coppice
serving_job bare prefix/bin/coppice
parquet_job prefix bare prefix/bin/coppice
expect "a library under 4 MB" "$(($(stat -Lc %s prefix/lib/libcoppice.so) < 4000000))" 1
expect "foreign C++ symbols" "$(exported prefix/lib/libcoppice.so | grep -v 'coppice::')" ""
expect "foreign C symbols" "$(exported prefix/lib/libcoppice_c.so | grep -v '^coppice_')" ""
expect "files that name the checkout" "$(grep -rlF "$root" prefix)" ""
for licence in libstdcxx libre2 tbb libprotobuf libmicrohttpd libfarmhash eigen libarrow; do
  ls prefix/share/doc/coppice/licenses/"$licence"-*/* >/dev/null
done
"$toolchain/bin/$arch-conda-linux-gnu-gcc" "$root/examples/score.c" -Iprefix/include -Lprefix/lib \
  -lcoppice_c -Wl,-rpath,"$work/prefix/lib" -o score_c
expect "C, in the root" "$(bare ./score_c penguins.cpg)" Chinstrap
echo "the archive and its companion work with glibc 2.28 alone"

cmake -S "$root/tests/release/host" -B host -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build host >host.log || { cat host.log >&2 && exit 1; }
expect "C++" "$(host/score penguins.cpg)" Chinstrap
expect "a host with libraries of its own" "$(host/crowded)" "7 caught 0"
PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig CGO_ENABLED=1 CC=cc CGO_LDFLAGS=-Wl,-rpath,$work/prefix/lib \
  "$tools/bin/go" build -o score_go "$root/examples/go/score.go"
expect Go "$(./score_go penguins.cpg)" Chinstrap
expect Java "$("$tools/bin/java" --enable-native-access=ALL-UNNAMED "$root/examples/java/Score.java" \
  prefix/lib/libcoppice_c.so penguins.cpg)" Chinstrap
echo "the archive serves C++, Go and Java"

wheel=$(echo "$root"/build/dist/*.whl)
expect auditwheel "$("$toolchain/bin/auditwheel" show "$wheel" | tr '\n' ' ' |
  grep -cE 'following +platform +tag: +"manylinux_2_(17|2[4-8])_')" 1
install_into wheel "$wheel"
# Python's own environment has libraries such as libstdc++ and protobuf, but on no path of Coppice's.
mounts=(--ro-bind "$tools" "$tools")
main_job bare wheel/bin/coppice
serving_job bare wheel/bin/coppice
parquet_job wheel/lib/python3.*/site-packages/coppice bare wheel/bin/coppice
python_job bare wheel/bin/python
echo "the wheel works with glibc 2.28 and Python alone"

# pip builds in a temporary folder. With paths relative to that, and the options of `./dev`, this
# build finds its objects in the compiler's cache.
TMPDIR=$work CCACHE_BASEDIR=$work install_into built "git+file://$root@$(git -C "$root" rev-parse HEAD)" \
  -Ccmake.define.COPPICE_WARNINGS_AS_ERRORS=ON
main_job built/bin/coppice
python_job built/bin/python
expect "files that the source distribution lacks or adds" "$(comm -3 <(git -C "$root" ls-files | sort) \
  <(tar -tzf "$root"/build/dist/coppice-*.[0-9].tar.gz | cut -d/ -f2- | sort) | tr -d '\t')" PKG-INFO
echo "pip builds the git URL, and the source distribution has the same files"
