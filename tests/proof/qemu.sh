#!/bin/bash
# usage: qemu.sh SYSROOT COMMAND...
# Runs the command where AArch64 programs start under qemu-user, whoever starts them. The rule for
# that lives in a user namespace of its own, so the machine is left as it is. It needs Linux 6.7;
# the status is 77 where it cannot be had.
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
# An ELF header's type and machine: an executable or a shared object, for AArch64.
printf '%s' ":aarch64:M:16:\\x02\\x00\\xb7\\x00:\\xfe\\xff\\xff\\xff:$(command -v qemu-aarch64):P" \
    >/proc/sys/fs/binfmt_misc/register
exec "$@"
