#!/bin/sh
# Usage: generate.sh TEMPLATE COMMAND VERSION
# Prints the command's manual page, with the part on each subcommand taken from the command itself.
set -eu

sed -e '/^@COMMANDS@$/,$d' -e "s/@VERSION@/$3/" "$1"
if "$2" --version >/dev/null 2>&1; then
    "$2" --internal-manual
else
    echo "$0: $2 does not run on this machine, so its page only points to --help" >&2
    printf '%s\n' '\fBcactus\-trace \-\-help\fR lists them, and' \
        '\fBcactus\-trace \fICOMMAND\fB \-\-help\fR describes each.'
fi
sed '1,/^@COMMANDS@$/d' "$1"
