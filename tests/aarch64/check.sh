#!/usr/bin/env bash
# Runs the tests of build/aarch64 under qemu, and compares its command with that of build/release.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Scripts stand in for the programs. Those lie here too, as the command starts the server beside it.
emulated=$PWD/build/aarch64/emulated
rm -rf "$emulated"
mkdir "$emulated"
for program in build/aarch64/bin/*; do
  script=$emulated/${program##*/}
  ln "$program" "$script.elf"
  printf '#!/bin/bash\nexec %q %q "$@"\n' "$PWD/tests/aarch64/emulate.sh" "$script.elf" >"$script"
  chmod +x "$script"
done

ctest --test-dir build/aarch64 --output-on-failure --parallel "$(nproc)" -LE concurrent -E ^command
export COPPICE_BIN=$emulated PYTHONPATH=tests/command
python3 -B -m unittest discover -s tests/command
python3 -B -m unittest discover -s tests/aarch64
