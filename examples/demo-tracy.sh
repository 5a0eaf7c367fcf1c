#!/bin/sh
# usage: demo-tracy.sh BUILD_DIR
# Streams the example controller to tracy-capture and shows what arrived. Without Tracy's tools on
# PATH, it waits for a viewer of yours instead.
set -eu
controller=$1/examples/controller
out=$1/demo
unset CACTUS_TRACE_START CACTUS_TRACE_FLIGHT
export CACTUS_TRACE_OUTPUT=tracy CACTUS_TRACE_TRACY_WAIT=20s

if ! command -v tracy-capture >/dev/null || ! command -v tracy-csvexport >/dev/null; then
    echo "tracy-capture and tracy-csvexport are not on PATH. Within 20 seconds, connect Tracy"
    echo "0.11.1 to 0.14 to the address below, and watch the controller run for 10 seconds."
    exec "$controller" 10
fi

mkdir -p "$out"
: >"$out/tracy.log"
echo "\$ CACTUS_TRACE_OUTPUT=tracy CACTUS_TRACE_TRACY_WAIT=20s $controller 2 &"
"$controller" 2 >>"$out/tracy.log" 2>&1 &
program=$!
trap 'kill "$program" 2>/dev/null || true' EXIT

# Wait for the library to say which port it listens on, since the default may have been taken.
port=
until [ -n "$port" ]; do
    kill -0 "$program" 2>/dev/null || { cat "$out/tracy.log" >&2; exit 1; }
    sleep 0.1
    port=$(sed -n 's/.*listening for Tracy on .*:\([0-9]*\)$/\1/p' "$out/tracy.log")
done

echo "\$ tracy-capture -f -p $port -o $out/controller.tracy"
timeout 60 tracy-capture -f -p "$port" -o "$out/controller.tracy" >"$out/tracy-capture.log" ||
    { cat "$out/tracy.log" "$out/tracy-capture.log" >&2; exit 1; }
wait "$program"
trap - EXIT
cat "$out/tracy.log"
grep -a -E '^(Frames|Time span|Zones|Trace size)' "$out/tracy-capture.log"

echo
tracy-csvexport "$out/controller.tracy" | sort -t, -k6,6nr -k1,1 | awk -F, '
    BEGIN { printf "%-16s %8s %10s %10s\n", "zone", "count", "mean us", "max us" }
    $1 != "name" { printf "%-16s %8d %10.1f %10.1f\n", $1, $6, $7 / 1000, $9 / 1000 }'
echo
echo "Messages, other than flow markers:"
tracy-csvexport -m "$out/controller.tracy" | sed '1d; / flow=/d; s/,[0-9]*$//; s/^/  /' | head -n 8
echo
echo "To look at it: tracy-profiler $out/controller.tracy"
