#!/bin/sh
# packaging/manual.sh PROGRAM  prints the man page, which is made from the program's own --help.
set -eu
here=$(dirname "$0")
version=$("$1" --version)
overview=$("$1" --help)
commands=$(printf '%s\n' "$overview" | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')
pages=$(for command in $commands; do "$1" "$command" --help || exit; done)

printf '.TH CACHETRIAL 1 "" "%s" "User Commands"\n' "$version"
printf '%s\n' "$overview" "$pages" | awk -f "$here/manual.awk"
cat "$here/manual-end.1"
