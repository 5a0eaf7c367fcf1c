#!/bin/bash
# usage: dist.sh NAME OUTPUT BUILD CACHE
# Packs the source tree into the tarball OUTPUT, below the directory NAME.
set -euo pipefail
name=$1 output=$2 build=$3 cache=$4

list_files() {
    if [ -e .git ] && git rev-parse 2>/dev/null; then
        # Files not yet committed count, as they do for the build, but not strays at the top.
        git ls-files -z | cut -zd/ -f1 | sort -zu |
            xargs -0 git ls-files -z --cached --others --exclude-standard -- |
            grep -zvxFf <(git ls-files --deleted)
    else
        find . \( -path './build*' -o -path "./$build" -o -path "./$cache" -o -name .git \
            -o -name node_modules -o -path './cactus_trace-*' \) -prune -o ! -type d -printf '%P\0'
    fi
}

trap 'rm -f "$output.part"' EXIT
list_files | LC_ALL=C sort -zu |
    tar --create --null --no-recursion --files-from=- --transform "s|^|$name/|S" \
        --owner=0 --group=0 --numeric-owner --mode=go=rX \
        ${SOURCE_DATE_EPOCH:+--mtime="@$SOURCE_DATE_EPOCH"} |
    gzip -9 --no-name >"$output.part"
mv "$output.part" "$output"
echo "  $output"
