#!/bin/sh
# Runs the cmocka programs named, one for each core at a time. Shows the output of those that fail, then the totals.
set -u
[ $# -gt 0 ] || { echo 'no test matches TESTS' >&2; exit 2; }

if [ "$1" = --one ]; then
    start=$(date +%s)
    # GLib before 2.76 pools small blocks, which would hide their leaks from the sanitizer.
    G_SLICE=always-malloc CMOCKA_MESSAGE_OUTPUT=stdout "$2" >"$2.log" 2>&1
    status=$?
    passed=$(grep -ac '\[       OK \]' "$2.log")
    skipped=$(sed -n 's/^\[  SKIPPED \] .*\b\([0-9][0-9]*\) test(s).*/\1/p' "$2.log" | awk '{ n += $1 } END { print n + 0 }')
    failed=$(($(grep -ac '\[ RUN      \]' "$2.log") - passed - skipped))
    # A leak, or a crash outside any test, fails the program but none of its tests.
    [ "$status" -eq 0 ] || [ "$failed" -gt 0 ] || failed=1
    echo "$passed $failed" >"$2.count"
    [ "$failed" -eq 0 ] && verdict=ok || verdict=FAIL
    [ "$skipped" -eq 0 ] && aside= || aside=", $skipped skipped"
    printf '  %-5s %s (%d passed%s, %d s)\n' "$verdict" "$2" "$passed" "$aside" $(($(date +%s) - start))
    exit 0
fi

for program; do
    echo '0 1' >"$program.count"
done
printf '%s\n' "$@" | xargs -n 1 -P "$(nproc)" "$0" --one

all_passed=0 all_failed=0
for program; do
    read -r passed failed <"$program.count"
    [ "$failed" -eq 0 ] || { echo "== $program"; cat "$program.log"; }
    all_passed=$((all_passed + passed)) all_failed=$((all_failed + failed))
done
echo "$all_passed passed, $all_failed failed"
[ "$all_failed" -eq 0 ]
