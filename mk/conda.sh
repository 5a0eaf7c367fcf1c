#!/bin/sh
# usage: conda.sh DIR [--no-deps] PACKAGE=VERSION...
# Installs conda-forge packages into DIR, once. Failure is not an error here: whatever needs the
# packages finds DIR missing, and skips with that reason.
set -eu
dir=$1
shift

mkdir -p "$(dirname "$dir")"
exec 9>"$dir.lock"
flock 9

[ "$(cat "$dir/.installed" 2>/dev/null)" != "$*" ] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH, so $(basename "$dir") is not installed" >&2
    exit 0
fi

echo "  $dir"
rm -rf "$dir"
if micromamba create --yes --quiet --prefix "$(realpath -m "$dir")" \
    --override-channels --channel conda-forge "$@" >"$dir.log" 2>&1; then
    echo "$*" >"$dir/.installed"
else
    cat "$dir.log" >&2
    echo "micromamba could not install $*" >&2
    rm -rf "$dir"
fi
