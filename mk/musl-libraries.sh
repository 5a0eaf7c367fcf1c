#!/bin/bash
# usage: musl-libraries.sh DIR
# Puts the libraries that the project and its tests need into DIR, for Debian's musl-gcc, with their
# pkg-config files. Debian's archives of liburcu and Jansson call functions that only glibc has, so
# those two are compiled from its source packages. All headers are this machine's.
set -euo pipefail
root=$(realpath --canonicalize-missing "$1")
triplet=$(gcc -print-multiarch)

! cmp -s "$0" "$root/.script" || exit 0
rm -rf "$root"
mkdir -p "$root"/{include,lib/pkgconfig,source}
# shellcheck source=mk/apt.sh
. "$(dirname "$0")/apt.sh"
start_apt "$root/source/apt"
# shellcheck disable=SC2016 # the fields are apt's
apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" |
    sort -u >"$state/sources.list"
echo "Dir::Etc::SourceList \"$state/sources.list\"; Dir::Etc::SourceParts \"-\";" >>"$state/config"
apt update

ln -s /usr/include/{linux,asm-generic,lz4*.h,xxhash.h,jansson*.h} \
    "/usr/include/$triplet"/{asm,urcu*} "$root/include"
ln -s "/usr/lib/$triplet/liblz4.a" "$root/lib"

# usage: archive NAME FLAG_OR_SOURCE...
archive() {
    musl-gcc -O1 -g -fPIC -w -D_GNU_SOURCE -I "$root/include" -c "${@:2}"
    ar rcs "$root/lib/lib$1.a" ./*.o
    rm ./*.o
}

(
    cd "$root/source"
    apt source --download-only liburcu jansson
    for tarball in ./*.orig.tar.{gz,bz2}; do
        tar -xf "$tarball"
    done
    urcu=$(echo userspace-rcu-*/src)
    archive urcu-mb -DRCU_MB -DHAVE_SYSCONF -DHAVE_SCHED_GETCPU "$urcu"/{urcu,urcu-pointer}.c
    archive urcu-common "$urcu"/{wfcqueue,wfstack,compat_futex}.c
    : >jansson_private_config.h
    archive jansson -I. -DHAVE_STDINT_H -DHAVE_UNISTD_H jansson-*/src/*.c
)
rm -rf "$root/source"

for module in liburcu-mb:-lurcu-mb liblz4:-llz4 libxxhash: jansson:-ljansson; do
    printf '%s\n' "Name: ${module%:*}" 'Description: for musl' 'Version: 0' \
        "Cflags: -isystem $root/include" "Libs: -L$root/lib ${module#*:}" \
        >"$root/lib/pkgconfig/${module%:*}.pc"
done
cp "$0" "$root/.script"
