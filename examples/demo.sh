#!/bin/sh
# usage: demo.sh BUILD
# Runs the example controller with no settings, and switches tracing on and off with SIGUSR1.
set -eu

build=$(cd "$1" && pwd)
mkdir -p "$build/demo"
cd "$build/demo"
rm -f controller-*.json log

# Repeats a command until it succeeds. Fails if the controller ends first.
wait_until() {
    until "$@"; do
        kill -0 "$pid" 2>/dev/null || { cat log >&2; exit 1; }
        sleep 0.05
    done
}

# The demo shows the defaults, so it drops every setting but those that add evidence.
for variable in $(env | sed -n 's/^\(CACTUS_TRACE_[A-Z_]*\)=.*/\1/p'); do
    case $variable in
    CACTUS_TRACE_WATCH | CACTUS_TRACE_SCHED) ;;
    *) unset "$variable" ;;
    esac
done
: >log
"$build/examples/controller" 60 >log 2>&1 &
pid=$!
trap 'kill "$pid" 2>/dev/null || :' EXIT
wait_until grep -q 'running as process' log
cat log

echo "kill -USR1 $pid    # tracing on"
kill -USR1 "$pid"
wait_until test -e "controller-$pid.json"
sleep 2 # the length of the trace
echo "kill -USR1 $pid    # tracing off; the controller runs on"
kill -USR1 "$pid"
wait_until grep -q 'cactus_trace: wrote' log
kill "$pid"
wait "$pid"

trace=$(sed -n 's/^cactus_trace: wrote //p' log)
cat <<END

The trace is $trace
It has $(grep -c '"name":"tick"' "$trace") ticks, of which $(grep -c cactus_trace.overrun "$trace") ran late.
Open it at https://ui.perfetto.dev ("Open trace file"). Search for "retry encoder" to find a
slow tick, and click "request plan" to see the arrows to the planner and back.
END
