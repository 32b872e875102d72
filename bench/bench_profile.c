/* How near and how fast is `cachetrial profile`, beside Cachegrind on the program as its user builds it? Our time is
 * that of the whole command once the build cache holds the compiled program; Cachegrind is given the executable. */
#include "base/files.h"
#include "cli/output.h"
#include "table/csv.h"
#include "workload/program.h"

#include <math.h>
#include <string.h>

#define CACHES "32K:8:64,512K:8:64"
#define ARRAYS "bench/profiled.c"

#ifdef __x86_64__
#define VECTOR_FLAGS "-O3 -mavx2"
#else
#define VECTOR_FLAGS "-O3"
#endif

static const char CACHETRIAL[] = BUILD_FOLDER "/cachetrial";

/* A word in the names of the programs to time. */
static const char *chosen = "";

enum { RUNS = 2, COUNTS_LIMIT_BYTES = 1 << 28 };

typedef struct {
    const char *name, *source, *arguments, *stdin_path, *cc, *cflags;
} Case;

/* The best of some runs. */
typedef struct {
    double seconds, cpu_seconds, peak_bytes;
    double accesses, misses; /* at the first level */
} Outcome;

static void note_run(Outcome *outcome, const ProcessResult *result)
{
    const struct timeval user = result->usage.ru_utime, system = result->usage.ru_stime;
    if (outcome->seconds > 0 && outcome->seconds <= result->seconds)
        return;
    outcome->seconds = result->seconds;
    outcome->cpu_seconds = (double)(user.tv_sec + system.tv_sec) + (double)(user.tv_usec + system.tv_usec) / 1e6;
    outcome->peak_bytes = 1024 * (double)result->usage.ru_maxrss;
}

/* The summary is Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw. */
static bool read_summary(const char *path, Outcome *outcome, GError **error)
{
    g_autofree char *text = file_read(path, COUNTS_LIMIT_BYTES, NULL, error);
    char *cursor = text ? g_strrstr(text, "\nsummary:") : NULL;
    if (!cursor)
        return text && fail_step(error, "%s has no summary", path);
    cursor += strlen("\nsummary:");
    double counts[9];
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        counts[i] = g_ascii_strtod(cursor, &cursor);
    outcome->accesses = counts[3] + counts[6];
    outcome->misses = counts[4] + counts[7];
    return true;
}

static bool run_cachegrind(const Case *one, int runs, Outcome *outcome, GError **error)
{
    const ProgramRequest request = {.sources = (const char *[]){one->source, NULL},
                                    .cc = one->cc,
                                    .cflags = one->cflags,
                                    .arguments = one->arguments,
                                    .stdin_path = one->stdin_path};
    g_autoptr(Program) program = program_load(&request, error);
    g_autofree char *executable = program ? program_build(program, NULL, NULL, error) : NULL;
    if (!executable)
        return false;
    g_autofree char *path = g_strconcat(executable, ".counts", NULL),
                    *flag = g_strconcat("--cachegrind-out-file=", path, NULL);
    const ProgramRun run = {.executable = executable,
                            .wrapper =
                                (const char *[]){"valgrind", "-q", "--tool=cachegrind", "--cache-sim=yes",
                                                 "--I1=32768,8,64", "--D1=32768,8,64", "--LL=524288,8,64", flag, NULL}};
    for (int i = 0; i < runs; i++) {
        g_auto(ProcessResult) result = {0};
        if (!program_run(program, &run, &result, error))
            return false;
        note_run(outcome, &result);
    }
    return read_summary(path, outcome, error);
}

/* `flag` may be NULL. Reruns must print the same, unless the program reads the clock. */
static bool run_ours(const Case *one, const char *flag, int runs, Outcome *outcome, GError **error)
{
    const char *argv[] = {CACHETRIAL,
                          "profile",
                          one->source,
                          "--cc",
                          one->cc,
                          "--cflags",
                          one->cflags,
                          "--run",
                          one->arguments,
                          "--stdin",
                          one->stdin_path ? one->stdin_path : ARRAYS,
                          "--cache",
                          CACHES,
                          "--csv",
                          flag,
                          NULL};
    for (int i = 0; i < runs; i++) {
        g_auto(ProcessResult) result = {0};
        if (!process_run(&(ProcessRequest){.argv = argv}, &result, error))
            return false;
        if (!process_succeeded(&result))
            return fail_step(error, "%s: %s", one->name, result.err->str);
        g_autoptr(Table) table = table_parse("stdout", result.out->str, result.out->len, NULL, error);
        if (!table)
            return false;
        if (i > 0 && outcome->misses != table_number(table, 0, "misses"))
            return fail_step(error, "%s: a rerun gave other counts", one->name);
        outcome->accesses = table_number(table, 0, "accesses");
        outcome->misses = table_number(table, 0, "misses");
        note_run(outcome, &result);
    }
    return true;
}

static void report(Table *table, const char *target, bool is_met, bool *are_all_met)
{
    output_table(table, false);
    output_print("Target: %s: %s\n\n", target, is_met ? "met" : "MISSED");
    *are_all_met &= is_met;
}

static bool compare_misses(bool *are_all_met, GError **error)
{
    static const char *const programs[] = {"naive 200", "rows 200", "stencil 400", "transpose 500"};
    g_autoptr(Table) table = table_new("program,compiler,flags,cachegrind_misses,misses,difference_percent");
    double worst = 0;
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(programs); i++) {
        const Case one = {
            programs[i / 4], ARRAYS, programs[i / 4], NULL, i & 2 ? "clang-19" : "gcc", i & 1 ? VECTOR_FLAGS : "-O2"};
        Outcome theirs = {0}, ours = {0};
        if (!run_cachegrind(&one, 1, &theirs, error) || !run_ours(&one, NULL, 2, &ours, error))
            return false;
        table_add_row(table);
        table_set_text(table, "program", one.name);
        table_set_text(table, "compiler", one.cc);
        table_set_text(table, "flags", one.cflags);
        table_set_integer(table, "cachegrind_misses", (gint64)theirs.misses);
        table_set_integer(table, "misses", (gint64)ours.misses);
        table_set_number(table, "difference_percent", 100 * (ours.misses / theirs.misses - 1));
        worst = fmax(worst, fabs(ours.misses / theirs.misses - 1));
    }
    report(table, "first-level misses within 1% of Cachegrind's, and the same in a rerun", worst <= 0.01, are_all_met);
    return true;
}

static bool compare_times(bool *are_all_met, GError **error)
{
    static const Case cases[] = {
        {"multiply by rows", ARRAYS, "rows 400", NULL, "gcc", "-O2"},
        {"naive multiply", ARRAYS, "naive 500", NULL, "gcc", "-O2"},
        {"image codecs", "kernels/programs/images.c", "45 2", NULL, "gcc", "-O2"},
        {"duktape", "kernels/programs/duktape.c", "100 2", "kernels/programs/tasks.js", "gcc", "-O2"},
    };
    g_autoptr(Table) table =
        table_new("program,million_accesses,miss_percent,mode,cachegrind_seconds,our_seconds,speedup,"
                  "speedup_in_cpu_time");
    bool is_met = true;
    for (const Case *one = cases; one < cases + G_N_ELEMENTS(cases); one++) {
        if (!strstr(one->name, chosen))
            continue;
        Outcome theirs = {0}, ours[2] = {0};
        /* The first run may have to compile. */
        if (!run_cachegrind(one, RUNS, &theirs, error) || !run_ours(one, "--counts-only", RUNS + 1, &ours[1], error) ||
            !run_ours(one, NULL, RUNS, &ours[0], error))
            return false;
        for (size_t mode = 0; mode < G_N_ELEMENTS(ours); mode++) {
            table_add_row(table);
            table_set_text(table, "program", one->name);
            table_set_number(table, "million_accesses", ours[mode].accesses / 1e6);
            table_set_number(table, "miss_percent", 100 * ours[mode].misses / ours[mode].accesses);
            table_set_text(table, "mode", mode ? "counts only" : "default");
            table_set_number(table, "cachegrind_seconds", theirs.seconds);
            table_set_number(table, "our_seconds", ours[mode].seconds);
            table_set_number(table, "speedup", theirs.seconds / ours[mode].seconds);
            table_set_number(table, "speedup_in_cpu_time", theirs.cpu_seconds / ours[mode].cpu_seconds);
            is_met &= theirs.seconds / ours[mode].seconds >= (mode ? 4 : 2);
        }
    }
    report(table, "twice Cachegrind's speed, and four times with --counts-only", is_met, are_all_met);
    return true;
}

static bool compare_memory(bool *are_all_met, GError **error)
{
    g_autoptr(Table) table = table_new("program,million_accesses,peak_megabytes");
    Outcome runs[2] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        const Case one = {"image codecs", "kernels/programs/images.c", i ? "150 2" : "15 2", NULL, "gcc", "-O2"};
        if (!run_ours(&one, NULL, 1, &runs[i], error))
            return false;
        table_add_row(table);
        table_set_text(table, "program", one.name);
        table_set_number(table, "million_accesses", runs[i].accesses / 1e6);
        table_set_number(table, "peak_megabytes", runs[i].peak_bytes / 1e6);
    }
    report(table, "ten times the accesses in at most 10% more memory", runs[1].peak_bytes <= 1.1 * runs[0].peak_bytes,
           are_all_met);
    return true;
}

/* An argument picks one part: misses, times or memory. A second picks the programs to time. */
int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*run)(bool *are_all_met, GError **error);
    } parts[] = {{"misses", compare_misses}, {"times", compare_times}, {"memory", compare_memory}};
    g_autoptr(GError) error = NULL;
    bool are_all_met = true;
    chosen = argc > 2 ? argv[2] : chosen;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if ((argc < 2 || strcmp(argv[1], parts[i].name) == 0) && !parts[i].run(&are_all_met, &error))
            return output_finish(output_error(error));
    return output_finish(are_all_met ? STATUS_DONE : STATUS_FAILED);
}
