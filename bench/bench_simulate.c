/* How fast is the simulator? Times each layer on the trace of a matrix multiply, beside Cachegrind on the program
 * itself, and then the hierarchy on made-up accesses that are hard for it. Each figure is the best of a few runs. */
#include "base/files.h"
#include "base/process.h"
#include "cache/hierarchy.h"
#include "cache/reuse.h"
#include "cache/trace.h"
#include "cli/output.h"
#include "runtime/cache_core.h"

#include <math.h>

#define CACHES "I=32K:8:64,48K:12:64,1M:16:64"
enum { L1_SETS = 64, L1_WAYS = 12, LINE_BYTES = 64, RUNS = 5, BATCH_LENGTH = 1024 };

static const char PROGRAM[] = "#include <stdlib.h>\n"
                              "enum { N = 120 };\n"
                              "double A[N][N], B[N][N], C[N][N];\n"
                              "int main(int argc, char **argv)\n"
                              "{\n"
                              "    for (int times = atoi(argv[1]); times > 0; times--)\n"
                              "        for (int i = 0; i < N; i++)\n"
                              "            for (int j = 0; j < N; j++)\n"
                              "                for (int k = 0; k < N; k++)\n"
                              "                    C[i][j] += A[i][k] * B[k][j];\n"
                              "}\n";

typedef struct {
    const char *caches, *trace_path;
    GArray *accesses;
    bool tells_kinds;
    const char *const *argv;
    guint64 result; /* keeps the work from being optimised away */
} Job;

typedef bool (*Work)(Job *job, GError **error);

static bool run_core(Job *job, G_GNUC_UNUSED GError **error)
{
    g_autofree void *memory = g_malloc0(cache_memory_bytes(L1_SETS, L1_WAYS));
    /* Not constants to the compiler, as they never are to a real caller. */
    volatile uint32_t sets = L1_SETS, ways = L1_WAYS;
    const Cache cache = cache_make(sets, ways, memory);
    const MemoryAccess *accesses = (const void *)job->accesses->data;
    guint64 hits = 0;
    for (size_t i = 0, count = job->accesses->len; i < count; i++)
        hits += cache_touch(&cache, accesses[i].address / LINE_BYTES);
    job->result = hits;
    return true;
}

static bool run_reuse(Job *job, G_GNUC_UNUSED GError **error)
{
    g_autoptr(ReuseStack) stack = reuse_stack_new();
    for (guint i = 0; i < job->accesses->len; i++)
        job->result += reuse_stack_use(stack, g_array_index(job->accesses, MemoryAccess, i).address / LINE_BYTES);
    return true;
}

static bool run_hierarchy(Job *job, GError **error)
{
    HierarchySettings settings = {.tells_kinds = job->tells_kinds};
    g_autoptr(Hierarchy) hierarchy =
        caches_parse(job->caches, &settings.caches, error) ? hierarchy_new(&settings, error) : NULL;
    for (guint i = 0; hierarchy && i < job->accesses->len; i += BATCH_LENGTH)
        hierarchy_run(hierarchy, &g_array_index(job->accesses, MemoryAccess, i),
                      MIN(BATCH_LENGTH, job->accesses->len - i));
    return hierarchy != NULL;
}

static void keep_accesses(void *array, const MemoryAccess *accesses, size_t count)
{
    if (array)
        g_array_append_vals(array, accesses, (guint)count);
}

static bool run_reader(Job *job, GError **error)
{
    return trace_read(&(TraceRequest){.path = job->trace_path}, keep_accesses, job->accesses, error);
}

static bool run_command(Job *job, GError **error)
{
    g_autofree char *out = process_output(&(ProcessRequest){.argv = job->argv}, error);
    return out != NULL;
}

/* NaN once there is an error. */
static double best_seconds(Work work, Job job, GError **error)
{
    double best = INFINITY;
    for (int i = 0; i < RUNS; i++) {
        const double start = clock_seconds();
        if (*error || !work(&job, error))
            return NAN;
        best = fmin(best, clock_seconds() - start);
    }
    return best;
}

/* For one multiply, without Valgrind's start-up. */
static double cachegrind_seconds(const char *program, GError **error)
{
    const char *argv[] = {"valgrind",
                          "--tool=cachegrind",
                          "--cache-sim=yes",
                          "--I1=32768,8,64",
                          "--D1=49152,12,64",
                          "--LL=1048576,16,64",
                          "--cachegrind-out-file=/dev/null",
                          program,
                          "0",
                          NULL};
    const double start_up = best_seconds(run_command, (Job){.argv = argv}, error);
    argv[G_N_ELEMENTS(argv) - 2] = "20";
    return (best_seconds(run_command, (Job){.argv = argv}, error) - start_up) / 20;
}

static bool record_trace(const char *program, const char *trace_path, GError **error)
{
    g_autofree char *source = g_strconcat(program, ".c", NULL), *log = g_strconcat("--log-file=", trace_path, NULL);
    return file_write(source, PROGRAM, -1, error) &&
           run_command(&(Job){.argv = (const char *[]){"gcc", "-O1", source, "-o", program, NULL}}, error) &&
           run_command(&(Job){.argv = (const char *[]){"valgrind", "--tool=lackey", "--trace-mem=yes", log, program,
                                                       "1", NULL}},
                       error);
}

static void add_layer(Table *table, const char *name, double seconds, guint data_accesses, double peer_seconds)
{
    table_add_row(table);
    table_set_text(table, "layer", name);
    table_set_number(table, "best_seconds", seconds);
    table_set_number(table, "million_data_accesses_a_second", data_accesses / seconds / 1e6);
    table_set_number(table, "times_cachegrind", peer_seconds / seconds);
}

static bool time_layers(bool *is_met, GError **error)
{
    g_autofree char *program = scratch_path("multiply", error);
    g_autofree char *path = program ? g_strconcat(program, ".trace", NULL) : NULL;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(MemoryAccess)),
                      data = g_array_new(false, false, sizeof(MemoryAccess));
    if (!path || !record_trace(program, path, error) || !run_reader(&(Job){.trace_path = path, .accesses = all}, error))
        return false;
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, MemoryAccess, i).type != ACCESS_FETCH)
            g_array_append_val(data, g_array_index(all, MemoryAccess, i));

    const char *command = BUILD_FOLDER "/cachetrial";
    const struct {
        const char *name;
        Work work;
        Job job;
    } layers[] = {
        {"core, L1 alone", run_core, {.accesses = data}},
        {"hierarchy, data", run_hierarchy, {.caches = CACHES, .accesses = data}},
        {"hierarchy, data, with kinds", run_hierarchy, {.caches = CACHES, .accesses = data, .tells_kinds = true}},
        {"hierarchy, with fetches", run_hierarchy, {.caches = CACHES, .accesses = all}},
        {"hierarchy, with fetches and kinds", run_hierarchy, {.caches = CACHES, .accesses = all, .tells_kinds = true}},
        {"reuse distances", run_reuse, {.accesses = data}},
        {"reading the trace", run_reader, {.trace_path = path}},
        {"cachetrial simulate",
         run_command,
         {.argv = (const char *[]){command, "simulate", path, "--cache", CACHES, NULL}}},
    };
    g_autoptr(Table) table = table_new("layer,best_seconds,million_data_accesses_a_second,times_cachegrind");
    const double peer = cachegrind_seconds(program, error);
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++)
        add_layer(table, layers[i].name, best_seconds(layers[i].work, layers[i].job, error), data->len, peer);
    add_layer(table, "Cachegrind, less its start-up", peer, data->len, peer);
    if (*error)
        return false;
    output_print("A trace of %u records, %u of them data, on " CACHES "\n", all->len, data->len);
    output_table(table, false);
    *is_met = table_number(table, 1, "times_cachegrind") >= 2;
    output_print("Target: the hierarchy counts data misses at twice Cachegrind's speed: %s\n\n",
                 *is_met ? "met" : "MISSED");
    return true;
}

static bool time_hard_cases(GError **error)
{
    static const struct {
        const char *pattern, *caches;
        guint accesses;
        guint32 lines; /* drawn from at random; 0 for a sweep, a line a step */
    } cases[] = {
        {"sweep", "48K:12:64,1M:16:64,32M:16:64", 400000, 0},
        {"sweep", "48K:12:64,1M:16:64,32M:16:64", 4000000, 0},
        {"random in 64 GiB", "48K:12:64,1M:16:64,32M:16:64", 400000, 1U << 30},
        {"random in 64 GiB", "48K:12:64,1M:16:64,32M:16:64", 4000000, 1U << 30},
        {"random in 2 MiB", "1M:16:64", 4000000, 1U << 15},
        {"random in 2 MiB", "960K:16:64", 4000000, 1U << 15},
        {"random in 2 MiB", "1M:64:64", 4000000, 1U << 15},
        {"random in 2 MiB", "1M:full:64", 4000000, 1U << 15},
    };
    g_autoptr(Table) table = table_new("pattern,accesses,caches,million_a_second,with_kinds");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GArray) accesses = g_array_new(false, false, sizeof(MemoryAccess));
        for (guint step = 0; step < cases[i].accesses; step++) {
            const guint64 line = cases[i].lines ? g_rand_int(random) % cases[i].lines : step;
            g_array_append_vals(accesses, &(MemoryAccess){line * LINE_BYTES, sizeof(double), ACCESS_READ}, 1);
        }
        Job job = {.caches = cases[i].caches, .accesses = accesses};
        table_add_row(table);
        table_set_text(table, "pattern", cases[i].pattern);
        table_set_integer(table, "accesses", accesses->len);
        table_set_text(table, "caches", cases[i].caches);
        table_set_number(table, "million_a_second", accesses->len / best_seconds(run_hierarchy, job, error) / 1e6);
        job.tells_kinds = true;
        table_set_number(table, "with_kinds", accesses->len / best_seconds(run_hierarchy, job, error) / 1e6);
    }
    if (!*error)
        output_table(table, false);
    return !*error;
}

int main(void)
{
    g_autoptr(GError) error = NULL;
    bool is_met = false;
    if (!time_layers(&is_met, &error) || !time_hard_cases(&error))
        return output_finish(output_error(error));
    return output_finish(is_met ? STATUS_DONE : STATUS_FAILED);
}
