#!/bin/bash
# usage: sandbox.sh COMMAND...
# Runs COMMAND with an LTTng session daemon of its own, in new mount, network and process
# namespaces: it meets no daemon, file or port of the machine's, and nothing outlives it.
# Exits with 77 where that cannot be had.
set -eu
PATH=$PATH:/usr/sbin:/sbin

if [ "${1-}" != --inside ]; then
    for program in lttng lttng-sessiond unshare ip; do
        command -v "$program" >/dev/null || { echo "$program is not installed" >&2; exit 77; }
    done
    namespaces=(--mount --net --pid --fork --kill-child --mount-proc)
    [ "$(id -u)" -eq 0 ] || namespaces+=(--map-root-user)
    unshare "${namespaces[@]}" true || { echo "cannot make private namespaces" >&2; exit 77; }
    exec unshare "${namespaces[@]}" "$0" --inside "$@"
fi
shift

# Only the first process of the namespaces made above may mount over these.
[ $$ -eq 1 ]
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /dev/shm
ip link set lo up

unset "${!LTTNG_@}"
export LTTNG_HOME=/run/home
mkdir "$LTTNG_HOME"
# A loaded machine may need longer than the usual three seconds.
export LTTNG_UST_REGISTER_TIMEOUT=30000

# --load keeps the machine's saved sessions out.
lttng-sessiond --no-kernel --background --load "$LTTNG_HOME" >/run/sessiond.log 2>&1 ||
    { cat /run/sessiond.log >&2; exit 1; }
"$@"
