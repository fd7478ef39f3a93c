#!/usr/bin/env bash
# Uses the release build from a project outside the checkout: as an archive and, with
# --from-git, also by its git URL, which builds the library anew.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

expect() {
  [[ $2 == "$3" ]] || { echo "$1: expected '$3', got '$2'" >&2 && exit 1; }
}
exported() { nm -D --defined-only --demangle "$1" | cut -d' ' -f3-; }
build_host() {
  cmake -S host -B "$1" -G Ninja "${@:2}" >/dev/null
  cmake --build "$1" --parallel "$(nproc)" >"$1.log" || { cat "$1.log" >&2 && exit 1; }
  expect "$1, from C++" "$("$1/score" penguins.cpg)" Chinstrap
  expect "$1, from C" "$("$1/score_c" penguins.cpg)" Chinstrap
  expect "$1, with one family" "$("$1/one_family")" ACG
  expect "$1, the other families" "$(nm -C "$1/one_family" | grep -cE 'Register(Tree|Math)Ops')" 0
}

cpack --config "$root/build/release/CPackConfig.cmake" -B archive >/dev/null
mkdir host prefix
tar -xzf archive/*.tar.gz --strip-components=1 -C prefix
cp "$root"/tests/package/{CMakeLists.txt,one_family.cc} "$root"/examples/score.{c,cc} host
prefix/bin/coppice convert "$root/examples/penguins/model" -o penguins.cpg
build_host installed -DCMAKE_PREFIX_PATH="$work/prefix"

export PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig
read -ra flags <<<"$(pkg-config --cflags --libs coppice)"
c++ -std=c++20 host/score.cc "${flags[@]}" -Wl,-rpath,"$work/prefix/lib" -o by_pkg_config
expect "pkg-config" "$(./by_pkg_config penguins.cpg)" Chinstrap

sed -n '/^## Adding an op/,$p' "$root/docs/architecture.md" | sed -n '/^```cpp/,/^```$/{/^```/!p}' >twice.cc
c++ -std=c++20 twice.cc "$root/tests/package/manual_op.cc" "${flags[@]}" \
  -Wl,-rpath,"$work/prefix/lib" -o manual_op
expect "the manual's op" "$(./manual_op)" 42

expect "foreign C++ symbols" "$(exported prefix/lib/libcoppice.so | grep -v 'coppice::')" ""
expect "foreign C symbols" "$(exported prefix/lib/libcoppice_c.so | grep -v '^coppice_')" ""
expect "links to protobuf" "$(ldd prefix/lib/libcoppice.so | grep -c protobuf)" 0
expect "a library under 4 MB" "$(($(stat -Lc %s prefix/lib/libcoppice.so) < 4000000))" 1

echo "the archive scores the penguins"
[[ ${1:-} == --from-git ]] || exit 0

build_host fetched -DCOPPICE_URL="file://$root" -DCOPPICE_TAG="$(git -C "$root" rev-parse HEAD)" \
  -DCMAKE_DISABLE_FIND_PACKAGE_Protobuf=ON --no-warn-unused-cli
echo "the git URL scores the penguins"
