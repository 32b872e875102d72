#!/bin/sh
# Runs the bundle's program of this name on the bundle's own loader and libraries, whatever the host's C library is.
# It exports nothing, so the compilers and programs that are started from there get the host's libraries.
cachetrial_launcher=$(readlink -f -- "$0") || exit
cachetrial_runtime=${cachetrial_launcher%/*/*}

# clang starts itself again, as -cc1, and without this flag would take the loader for itself.
case ${cachetrial_launcher##*/}:${1-} in
clang:-cc1* | clang:@*) ;;
clang:*) set -- -no-canonical-prefixes "$@" ;;
esac

# shellcheck disable=SC2016 # The loader expands $ORIGIN, since it would split a folder's name at a colon.
exec "$cachetrial_runtime/lib/ld.so" --library-path '$ORIGIN/../lib' --argv0 "$cachetrial_launcher" \
    "$cachetrial_runtime/libexec/${cachetrial_launcher##*/}" "$@"
