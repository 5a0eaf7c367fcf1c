#!/bin/sh
# usage: deps.sh PACKAGE...
# Installs those of the Debian packages that are missing. With none missing it needs no privilege.
set -eu

if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. Install your system's equivalents of: $*" >&2
    exit 0
fi

# Keep only the missing packages in "$@".
for package in "$@"; do
    shift
    if ! dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null |
        grep -qx installed; then
        set -- "$@" "$package"
    fi
done
[ $# -gt 0 ] || exit 0

sudo=
if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "There is no sudo here. As root, run: apt-get update; apt-get install $*" >&2
        exit 1
    fi
    sudo=sudo
fi

apt_get() {
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get --quiet -o DPkg::Lock::Timeout=300 "$@"
}

echo "Installing $*"
# One unreachable source of some other software must not stop the installation.
apt_get update || true
apt_get install --yes --no-install-recommends "$@"
