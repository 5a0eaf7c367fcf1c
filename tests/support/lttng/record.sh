#!/bin/bash
# usage: record.sh [--relay] DIRECTORY COMMAND...
# Records COMMAND's cactus_trace* providers into DIRECTORY, in a sandbox; with --relay, by way of
# lttng-relayd. Exits with 77 as sandbox.sh does, and with 76 if LTTng discarded events.
set -eu

if [ "${1-}" != --inside ]; then
    exec "$(dirname "$0")/sandbox.sh" "$0" --inside "$@"
fi
shift

control() {
    lttng --no-sessiond "$@" >/dev/null
}

if [ "$1" = --relay ]; then
    shift
    lttng-relayd --background --output "$(realpath "$1")" --control-port tcp://127.0.0.1:5342 \
        --data-port tcp://127.0.0.1:5343 --live-port tcp://127.0.0.1:5344
    control create test --set-url net://127.0.0.1
else
    control create test --output "$1"
fi
shift

control enable-channel --userspace --subbuf-size 4M --num-subbuf 8 events
control enable-event --userspace --channel events 'cactus_trace*'
control start
"$@"
control stop
statistics=$(lttng --no-sessiond list test)
control destroy
if ! grep -q 'Discarded events: 0$' <<<"$statistics"; then
    echo "LTTng discarded events: $(grep Discarded <<<"$statistics")" >&2
    exit 76
fi
