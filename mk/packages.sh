#!/bin/sh
# mk/packages.sh GOAL...  installs the Debian or Ubuntu packages that these goals of make lack. With INSTALL=no, or
#                         without apt, it names them and fails.
# mk/packages.sh --list GOAL...  prints all that they need, installed or not.
# mk/packages.sh --llvm   prints the folder of the libclang to build with.
#
# It looks for what a package provides, not for the package, so another distribution's or a hand-built one will do.
set -eu

# The version that we test with comes first.
LLVM_VERSIONS='19 18 17 20 21 22 23 24'

find_llvm() {
    for folder in ${LLVM_PREFIX:-$(printf '/usr/lib/llvm-%s ' $LLVM_VERSIONS) $(llvm-config --prefix 2>/dev/null)}; do
        # Operator kinds came with version 17.
        if grep -qs clang_getCursorBinaryOperatorKind "$folder/include/clang-c/Index.h"; then
            echo "$folder"
            return
        fi
    done
    return 1
}

program() { command -v "$1"; }
module() { pkg-config --exists "$1"; }
# With no compiler yet, the usual place will have to do.
header() { [ -e "/usr/include/$1" ] || echo "#include <$1>" | ${HOST_CC:-cc} -E -; }
# Debian's cross compilers cannot be installed beside gcc-multilib, which apt would remove.
can_cross() { [ "$(dpkg --print-architecture)" = amd64 ] && [ "$(dpkg-query -Wf '${db:Status-Status}' gcc-multilib)" != installed ]; }
browser() { program "${CHROMIUM:-chromium}" || program chromium-browser || program google-chrome; }

# need PACKAGE TEST...
need() {
    package=$1
    shift
    [ -n "$listing" ] || ! "$@" >/dev/null 2>&1 || return 0
    case " $missing " in *" $package "*) ;; *) missing="${missing:+$missing }$package" ;; esac
}

need_for() {
    case $1 in
    build)
        need gcc program cc
        need libc6-dev header stdio.h
        need pkg-config program pkg-config
        need libglib2.0-dev module gio-2.0
        need libhwloc-dev module hwloc
        need libisl-dev module isl
        need libgmp-dev module gmp # isl links with it, but its package does not depend on it
        need libgsl-dev module gsl
        need libinih-dev module inih
        need zlib1g-dev module zlib
        need libelf-dev module libelf
        need libdw-dev module libdw
        need libcsv-dev header csv.h
        need libpfm4-dev header perfmon/pfmlib.h
        need "libclang-$llvm_version-dev" find_llvm
        need "llvm-$llvm_version-dev" test -e "$(find_llvm || :)/include/llvm-c/Core.h"
        ;;
    sources) # that the bundled programs include
        need duktape-dev header ../share/duktape/duktape.c
        need libstb-dev header stb/stb_truetype.h
        ;;
    programs)
        need_for sources
        need nlohmann-json3-dev module nlohmann_json
        need g++ program c++
        need gfortran program gfortran
        ;;
    model) # the VLIW model's front end, which must be of our LLVM's version
        folder=$(find_llvm || echo "/usr/lib/llvm-$llvm_version")
        case $folder in /usr/lib/llvm-*) need "clang-${folder##*-}" test -x "$folder/bin/clang" ;; esac
        ;;
    reproduce)
        need gnuplot-nox program gnuplot
        need_for model
        need_for programs
        need valgrind program valgrind
        ;;
    figures | reference)
        need gnuplot-nox program gnuplot
        ;;
    test | sanitize)
        need gnuplot-nox program gnuplot
        need libcmocka-dev module cmocka
        need valgrind program valgrind
        need_for programs
        need netpbm program jpegtopnm
        need jq program jq
        need groff-base program groff
        need git program git
        need_for bundle
        need chromium browser # on Ubuntu, that name installs chromium-browser and its snap
        need clang-19 program clang-19
        need llvm-19 program llvm-profdata-19
        need libclang-rt-19-dev sh -c 'ls "$(clang-19 -print-resource-dir)"/lib/*/libclang_rt.profile*'
        need_for csmith
        need_for emulation
        ;;
    fuzz)
        need clang-19 program "${FUZZ_CC:-clang-19}"
        need libclang-rt-19-dev sh -c 'ls "$("${FUZZ_CC:-clang-19}" -print-resource-dir)"/lib/*/libclang_rt.fuzzer*'
        ;;
    csmith)
        need csmith program csmith
        need libcsmith-dev header csmith/csmith.h
        ;;
    emulation) # of AArch64, whose tests are skipped without it
        can_cross 2>/dev/null || return 0
        need g++-aarch64-linux-gnu program aarch64-linux-gnu-g++
        need qemu-user program qemu-aarch64
        ;;
    deb)
        need dpkg-dev program dpkg-shlibdeps
        need patchelf program patchelf
        ;;
    bundle)
        need_for model
        ;;
    format)
        need clang-format-19 program "${CLANG_FORMAT:-clang-format-19}"
        ;;
    lint)
        need_for format
        need_for sources
        need clang-tidy-19 program "${CLANG_TIDY:-clang-tidy-19}"
        need libcmocka-dev module cmocka
        ;;
    bench)
        need gcc program gcc
        need clang-19 program clang-19
        need libopenblas-dev module openblas
        need likwid program likwid-bench
        need_for programs
        need bolt-19 program llvm-bolt-19
        need libbolt-19-dev test -e /usr/lib/llvm-19/lib/libbolt_rt_instr.a
        need_for csmith
        need valgrind program valgrind
        ;;
    esac
}

find_missing() {
    missing=
    for goal; do
        need_for "$goal"
    done
}

stop() {
    printf '%s\n' "$@" >&2
    exit 1
}

available_llvm_version() {
    for version in $LLVM_VERSIONS; do
        if LC_ALL=C apt-cache policy "libclang-$version-dev" 2>/dev/null | grep -q 'Candidate: [0-9]'; then
            echo "$version"
            return
        fi
    done
    echo "${LLVM_VERSIONS%% *}"
}

if [ "$1" = --llvm ]; then
    find_llvm
    exit
fi
[ -z "${LLVM_PREFIX:-}" ] || find_llvm >/dev/null || stop "LLVM_PREFIX=$LLVM_PREFIX has no include/clang-c/Index.h of version 17 or later."

[ "$1" = --list ] && listing=yes && shift || listing=
llvm_version=$(find_llvm >/dev/null || available_llvm_version)
find_missing "$@"
[ -z "$listing" ] || exec echo "$missing"
[ -n "$missing" ] || exit 0

echo "Missing packages: $missing" >&2
[ "$(id -u)" -eq 0 ] && sudo= || sudo='sudo '
by_hand="${sudo}apt-get install --no-install-recommends $missing"
command -v apt-get >/dev/null || stop "Those are Debian's names, and there is no apt here; install their equivalents."
[ "${INSTALL:-}" != no ] || stop "INSTALL=no, so install them yourself: $by_hand"
[ -z "$sudo" ] || command -v sudo >/dev/null || stop "There is no sudo here; have root run: ${by_hand#sudo }"

# One unreachable source fails the update, yet the others may have all that we need.
${sudo}apt-get update -qq || true
llvm_version=$(available_llvm_version)
find_missing "$@"
${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y -q -o DPkg::Lock::Timeout=300 --no-install-recommends \
    $missing || stop "Could not install: $missing" "If apt has no LLVM 17 or later, see docs/setup.md."
find_missing "$@"
[ -z "$missing" ] || stop "Installed, but still not found: $missing. Check PATH and PKG_CONFIG_PATH."
