#!/bin/bash
# usage: qemu.sh SYSROOT COMMAND...
# Runs the command so that every AArch64 or ARM program that it starts, directly or not, runs under
# qemu-user. The binfmt_misc rule for that is made in a private user namespace, so the machine's own
# rules do not change. That needs Linux 6.7; where it is not possible, the exit status is 77.
set -euo pipefail

if [ "$1" != --inside ]; then
    isolate=(unshare --user --map-root-user --mount)
    "${isolate[@]}" mount -t binfmt_misc none /proc/sys/fs/binfmt_misc 2>/dev/null || exit 77
    exec "${isolate[@]}" "$0" --inside "$@"
fi

QEMU_LD_PREFIX=$(realpath "$2")
export QEMU_LD_PREFIX
shift 2
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
# An ELF header's type and machine: an executable or a shared object, for that machine.
for rule in aarch64:b7 arm:28; do
    printf '%s' ":${rule%:*}:M:16:\\x02\\x00\\x${rule#*:}\\x00:\\xfe\\xff\\xff\\xff:$(
        command -v "qemu-${rule%:*}"):P" >/proc/sys/fs/binfmt_misc/register
done
exec "$@"
