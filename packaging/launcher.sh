#!/bin/sh
# Runs the bundle's program of this name on the bundle's own loader and libraries, whatever the host's C library is.
# It exports nothing, so the compilers and programs that are started from there get the host's libraries.
cachetrial_launcher=$(readlink -f -- "$0") || exit
cachetrial_runtime=${cachetrial_launcher%/*/*}
# shellcheck disable=SC2016 # The loader expands $ORIGIN, since it would split a folder's name at a colon.
exec "$cachetrial_runtime/lib/ld.so" --library-path '$ORIGIN/../lib' \
    "$cachetrial_runtime/libexec/${cachetrial_launcher##*/}" "$@"
