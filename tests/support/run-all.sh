#!/bin/bash
# usage: [FILTER=suite/name*] run-all.sh TEST_BINARY...
# Runs the binaries in turn, and closes with what was skipped, what failed and the totals.
set -u
shopt -s nullglob

work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT
results=$work/results
: >"$results"

# Sanitizers write their reports to files, so that one fails the run even if it comes from a
# process whose exit status no test checks.
log=log_path=$work/sanitizer
export ASAN_OPTIONS="$log:${ASAN_OPTIONS-}"
export UBSAN_OPTIONS="$log:print_stacktrace=1:${UBSAN_OPTIONS-}"
export TSAN_OPTIONS="$log:halt_on_error=1:die_after_fork=0:${TSAN_OPTIONS-}"

# A make that a test runs must not inherit the flags or the job server of the one that runs this.
unset MAKEFLAGS MFLAGS MAKELEVEL

count() {
    grep -c "^$1 " "$results"
}

for binary in "$@"; do
    directory=$(dirname "tests/${binary##*/tests/}")
    echo "== $directory"
    failed_before=$(count failed)
    CT_TEST_RESULTS=$results "$binary" ${FILTER:+--filter "$FILTER"}
    status=$?
    if [ "$status" -ne 0 ] && [ "$(count failed)" -eq "$failed_before" ]; then
        echo "failed $directory: the runner ended with status $status" >>"$results"
    fi
    for report in "$work"/sanitizer.*; do
        cat "$report"
        if grep -qE 'SUMMARY|ERROR|runtime error' "$report"; then
            echo "failed $directory: $(grep -m1 -E 'SUMMARY|runtime error' "$report")" >>"$results"
        fi
        rm "$report"
    done
done

echo
grep '^skipped ' "$results"
grep '^failed ' "$results"
[ -s "$results" ] || echo "no test matches '${FILTER-}'"
echo "$(count passed) passed, $(count failed) failed, $(count skipped) skipped"
[ -s "$results" ] && [ "$(count failed)" -eq 0 ]
