#!/bin/bash
# usage: demo-lttng.sh BUILD
# Records the example controller into an LTTng session, and reads it back. `make demo-lttng` runs
# this with a private session daemon; the commands are the same with the machine's own.
set -eu

build=$1
trace=$(mktemp -d "$build/demo-lttng.XXXX")

# Prints a command as it could be typed, and runs it.
show() {
    printf '\n$ %s\n' "${*@Q}" | sed -E "s/'([[:alnum:]_./=-]+)'/\\1/g"
    "$@"
}

show lttng create demo --output "$trace"
show lttng enable-event --userspace 'cactus_trace:*'
show lttng start
show env CACTUS_TRACE_OUTPUT=lttng "$build/examples/controller" 2
show lttng destroy

printf '\n$ babeltrace2 %s\n' "$trace"
babeltrace2 "$trace" >"$trace.txt"
head -n 20 "$trace.txt"
printf '...\n\nThe trace holds:\n'
grep -o ' cactus_trace:[a-z_]*' "$trace.txt" | sort | uniq -c | sort -rn
rm "$trace.txt"
