#!/bin/bash
# usage: sysroot.sh DIR ARCHITECTURE PACKAGE...
# Unpacks Debian's packages for another architecture, and all that they need, into DIR.
set -euo pipefail
root=$(realpath --canonicalize-missing "$1")
architecture=$2
shift 2

[ "$(cat "$root/.packages" 2>/dev/null)" != "$*" ] || exit 0
rm -rf "$root"
# shellcheck source=mk/apt.sh
. "$(dirname "$0")/apt.sh"
start_apt "$root/.apt"
printf 'APT::%s "%s";\n' Architecture "$architecture" Architectures "$architecture" >>"$state/config"

apt update
apt install --yes --download-only --no-install-recommends "$@"
for package in "$state"/archives/*.deb; do
    dpkg-deb --extract "$package" "$root"
done
rm -rf "$state" "${root:?}/usr/share"

# An absolute link would lead out of the root.
find "$root" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$root$(readlink "$link")" "$link"
done
echo "$*" >"$root/.packages"
