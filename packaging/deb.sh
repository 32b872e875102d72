#!/bin/sh
# packaging/deb.sh STAGE VERSION OUT  packs the installation in STAGE/debian/cachetrial as a .deb in the folder OUT.
set -eu
umask 022
stage=$1 version=$2 out=$3
root=$stage/debian/cachetrial
documents=$root/usr/share/doc/cachetrial

# Debian keeps LLVM on the loader's own path; the links in LLVM's folder belong to development packages.
patchelf --remove-rpath "$root/usr/bin/cachetrial"
strip --remove-section=.comment --remove-section=.note "$root/usr/bin/cachetrial"
gzip -9n "$root/usr/share/man/man1/cachetrial.1"
gzip -9n <"$documents/CHANGELOG.md" >"$documents/changelog.gz"

# dpkg-shlibdeps works only beside a debian/control, and knows a package by its DEBIAN folder.
mkdir "$root/DEBIAN"
: >"$stage/debian/control"
libraries=$(cd "$stage" && dpkg-shlibdeps -O debian/cachetrial/usr/bin/cachetrial)
llvm=$(mk/packages.sh --llvm)
tools=$(mk/packages.sh --list reproduce)

cat >"$root/DEBIAN/control" <<END
Package: cachetrial
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-The cachetrial maintainers}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: ${libraries#*=}, libclang-common-${llvm##*-}-dev, gcc | clang, libc6-dev
Recommends: $(echo "$tools" | sed 's/ /, /g')
Section: devel
Priority: optional
Description: experiment harness and benchmark suite for cache optimisations
 cachetrial verifies each variant of a C kernel or a program against the
 original, times them in paired rounds on a pinned core, and gives a verdict
 with an interval. It repeats published studies on the machine at hand, and
 applies their strategies to your own code: loop tiling, non-temporal stores,
 code layout, early loads and cache profiling.
END
(cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
chmod -R u=rwX,go=rX,a-s "$root"
dpkg-deb --root-owner-group --build "$root" "$out"
