#!/bin/sh
# emulate.sh PROGRAM ARGUMENT...: runs a cross-compiled program.
# The first Graviton's processor has only ARMv8.0, so a later instruction stops the program.
exec qemu-aarch64 -cpu cortex-a72 -L "${0%/*}/../../build/sysroot-aarch64" "$@"
