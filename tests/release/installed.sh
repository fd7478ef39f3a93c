#!/usr/bin/env bash
# Installs the release build, moves it, and uses it from Go, from Java and on a Parquet file:
# installed.sh FOLDER_OF_GO_AND_JAVA
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
tools=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

expect() {
  [[ $2 == "$3" ]] || { echo "$1: expected '$3', got '$2'" >&2 && exit 1; }
}

cmake --install "$root/build/release" --prefix elsewhere >/dev/null
mv elsewhere prefix
prefix/bin/coppice convert "$root/examples/penguins/model" -o penguins.cpg

PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig CGO_ENABLED=1 CC=cc CGO_LDFLAGS=-Wl,-rpath,$work/prefix/lib \
  "$tools/go" build -o score_go "$root/examples/go/score.go"
expect Go "$(./score_go penguins.cpg)" Chinstrap
expect Java "$("$tools/java" --enable-native-access=ALL-UNNAMED "$root/examples/java/Score.java" \
  prefix/lib/libcoppice_c.so penguins.cpg)" Chinstrap

prefix/bin/coppice run penguins.cpg --input "$root/examples/penguins/penguins.csv" \
  --fetch classes --keep year --output scores.parquet
echo 'next = year + 1' >next.formulas
expect Parquet "$(prefix/bin/coppice run next.formulas --input scores.parquet | sed -n 2p)" 2008
expect "libraries in the checkout" "$(ldd prefix/lib/coppice/libcoppice_arrow.so | grep -cF "$root")" 0

echo "the installed files serve Go, Java and Parquet"
