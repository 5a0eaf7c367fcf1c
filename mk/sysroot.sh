#!/bin/bash
# usage: sysroot.sh DIR ARCHITECTURE PACKAGE...
# Unpacks Debian's packages for another architecture, and all that they need, into DIR. apt works
# on a state of its own there, so the machine's packages and settings stay as they are.
set -euo pipefail
root=$(realpath --canonicalize-missing "$1")
architecture=$2
shift 2

[ "$(cat "$root/.packages" 2>/dev/null)" != "$*" ] || exit 0
state=$root/.apt
rm -rf "$root"
mkdir -p "$state/lists/partial" "$state/archives/partial"
: >"$state/status"
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$state/no-hooks"

apt() {
    apt-get -qq -c "$state/no-hooks" \
        -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" \
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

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
