#!/bin/sh
# packaging/bundle.sh FOLDER LLVM  makes the installation in FOLDER independent of this machine, and of where it lies.
#
# runtime/ has the shape of an LLVM prefix, because libclang looks for its headers, and the VLIW model for its clang,
# beside the libraries. Only bin/ goes on a user's PATH, so that clang does not hide theirs.
set -eu
bundle=$1 llvm=$2
runtime=$bundle/runtime

# carry PROGRAM NAME
carry() {
    libraries=$(LC_ALL=C ldd "$1")
    case $libraries in *'not found'*) printf '%s lacks a library:\n%s\n' "$1" "$libraries" >&2 && exit 1 ;; esac
    printf '%s\n' "$libraries" | sed -n 's/^\t\([^ /]*\) => \(.*\) (0x.*/\1 \2/p' | while read -r name path; do
        [ -e "$runtime/lib/$name" ] || install -m 644 "$path" "$runtime/lib/$name"
    done
    install -s "$1" "$runtime/libexec/$2"
    install "$(dirname "$0")/launcher.sh" "$runtime/bin/$2"
}

umask 022
mkdir -p "$runtime/bin" "$runtime/lib" "$runtime/libexec"
carry "$bundle/bin/cachetrial" cachetrial
carry "$llvm/bin/clang" clang

# The loader stands as /proc/self/exe, whose time marks cached probes as this build's, so it gets a new one.
loader=$(LC_ALL=C readelf -l "$bundle/bin/cachetrial" | sed -n 's/.*interpreter: \(.*\)]/\1/p')
install "$loader" "$runtime/lib/ld.so"
ln -sf ../runtime/bin/cachetrial "$bundle/bin/cachetrial"

resources=$("$llvm/bin/clang" -print-resource-dir)
mkdir -p "$runtime/lib/clang/${resources##*/}"
cp -RL "$resources/include" "$runtime/lib/clang/${resources##*/}"
