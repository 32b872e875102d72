#!/bin/sh
# Runs suites as a Slurm job array, a shard for each task, and then merges them into results/RUN and plots/RUN under
# this folder, which every node must see. The same command resumes. See docs/clusters.md.
#
#     slurm.sh SHARDS RUN [SBATCH OPTION...] -- SUITE... [FLAG OF cachetrial run...]
#     slurm.sh 8 zen4 --partition=cpu --constraint=genoa --time=1:00:00 -- all --profile paper
#
# Each task has its node to itself, unless an option gives --cpus-per-task. CACHETRIAL names the program, if it is
# neither built in this checkout nor on the PATH.
set -eu

fail() {
    echo "slurm.sh: $1" >&2
    exit 2
}

# sbatch runs a copy of this file for each job.
case ${1-} in
--shard-job)
    count=$2
    shift 2
    exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$count"
    ;;
--report-job)
    shift
    exec "$@"
    ;;
-h | --help)
    exec sed -n '1d; /^set /q; s/^# \{0,1\}//p' "$0"
    ;;
esac

usage='give SHARDS RUN [SBATCH OPTION...] -- SUITE... [FLAG...]; --help has an example'
[ $# -ge 4 ] || fail "$usage"
count=$1 run=$2
shift 2
case $count in '' | 0* | *[!0-9]*) fail "the number of shards is '$count'; give a whole number from 1" ;; esac
case $run in '' | .* | -* | */*) fail "the run's name is '$run'; give one folder's name" ;; esac

# The shell has one list, so sbatch's options are kept as quoted words.
quoted() {
    printf " '%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"
}
options='' tasks=1-$count placement=--exclusive
while [ $# -gt 0 ] && [ "$1" != -- ]; do
    case $1 in
    --array=*) tasks=${1#*=} ;;
    -a* | --array) fail "write the tasks as in --array=2,5" ;;
    -c* | --cpus-per-task*) placement='' options=$options$(quoted "$1") ;;
    *) options=$options$(quoted "$1") ;;
    esac
    shift
done
[ $# -ge 2 ] || fail "$usage"
shift
for word; do
    case $word in
    --out | --out=* | --name | --name=* | --shard | --shard=*)
        fail "leave out ${word%%=*}; the run is called RUN and goes under the current folder"
        ;;
    esac
done

built=$(dirname "$0")/../build/cachetrial
[ -x "$built" ] || built=cachetrial
program=$(command -v "${CACHETRIAL:-$built}") || fail "cachetrial is not on the PATH; name it in CACHETRIAL"
command -v sbatch >/dev/null || fail "there is no sbatch; run this on the cluster's login node"

# Prints the job's number.
submit() {
    job=$(eval "sbatch --parsable --nodes=1 --ntasks=1 --job-name=cachetrial --open-mode=append $options" '"$@"') ||
        exit
    echo "${job%%;*}"
}
array=$(submit --array="$tasks" $placement --output=cachetrial-%A-%a.log \
    "$0" --shard-job "$count" "$program" run "$@" --name "$run")
echo "Shards $tasks of $count: job $array, with logs in cachetrial-$array-*.log"
# However the shards end, so that the report names those that did not finish.
report=$(submit --dependency="afterany:$array" --output=cachetrial-%j-report.log \
    "$0" --report-job "$program" report "results/$run")
echo "Report: job $report, with its findings in cachetrial-$report-report.log and its page in plots/$run/index.html"
