#include "study/shard.h"

enum { MOST_SHARDS = 1000 };

static bool read_shard(const char *text, const char *separator, Shard *shard)
{
    g_auto(GStrv) parts = g_strsplit(text, separator, -1);
    guint64 index = 0, count = 0;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
        return false;
    *shard = (Shard){(unsigned)index, (unsigned)count};
    return true;
}

bool shard_parse(const char *text, Shard *shard, GError **error)
{
    return read_shard(text, "/", shard) ||
           fail_input(error, "--shard is '%s'; give I/N, such as 2/8, with I from 1 to N and N at most %d", text,
                      MOST_SHARDS);
}

char *shard_folder(const char *run_folder, Shard shard)
{
    g_autofree char *name = g_strdup_printf("%u-of-%u", shard.index, shard.count);
    return g_build_filename(run_folder, shard.count > 0 ? SHARDS_FOLDER : NULL, name, NULL);
}

static int by_index(const void *a, const void *b)
{
    return (int)((const Shard *)a)->index - (int)((const Shard *)b)->index;
}

GArray *shards_list(const char *run_folder, GError **error)
{
    g_autofree char *path = g_build_filename(run_folder, SHARDS_FOLDER, NULL);
    g_autoptr(GArray) shards = g_array_new(false, false, sizeof(Shard));
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        Shard shard;
        if (!read_shard(name, "-of-", &shard))
            continue;
        const unsigned count = shards->len > 0 ? g_array_index(shards, Shard, 0).count : shard.count;
        if (shard.count != count) {
            fail_input(error, "%s: there are shards of %u and of %u here; move one kind away", path,
                       MIN(count, shard.count), MAX(count, shard.count));
            return NULL;
        }
        g_array_append_val(shards, shard);
    }
    g_array_sort(shards, by_index);
    return g_steal_pointer(&shards);
}

/* The merge would refuse it too, but only after its hours of trials. */
static bool check_platform(const char *run_folder, const GArray *shards, const Manifest *manifest, GError **error)
{
    for (guint i = 0; i < shards->len; i++) {
        g_autofree char *folder = shard_folder(run_folder, g_array_index(shards, Shard, i));
        g_autoptr(Results) other = results_read(folder, NULL);
        if (other && results_size(other) > 0)
            return manifest_save(manifest, folder, error);
    }
    return true;
}

bool shard_check_run(const char *run_folder, Shard shard, const Manifest *manifest, GError **error)
{
    g_autofree char *log = g_build_filename(run_folder, "trials.csv", NULL);
    const bool has_log = g_file_test(log, G_FILE_TEST_EXISTS);
    g_autoptr(GArray) shards = shards_list(run_folder, error);
    if (!shards)
        return false;
    if (shards->len == 0)
        return shard.count == 0 || !has_log ||
               fail_input(error, "%s: this run is not in shards; leave out --shard, or start another run with --name",
                          run_folder);
    const unsigned count = g_array_index(shards, Shard, 0).count;
    if (count != shard.count)
        return fail_input(error, "%s: this run is in %u shards; give --shard I/%u, or start another run with --name",
                          run_folder, count, count);
    return check_platform(run_folder, shards, manifest, error);
}

/* What a kernel computes and moves in a call. Nothing is known of a program before it runs. */
static double work_of(const Workload *workload)
{
    const Kernel *kernel = workload->kernel;
    return kernel ? (double)kernel->bytes + (kernel->operations > 0 ? kernel->operations : 0) : 0;
}

static int heaviest_first(const void *a, const void *b)
{
    const double one = work_of(*(Workload *const *)a), other = work_of(*(Workload *const *)b);
    return (one < other) - (one > other);
}

/* Each goes to the shard with the least so far. Compiling and starting trials cost about the same for all of a suite's
 * workloads, and are taken to be half of its time; the rest follows the work. */
static void deal_suite(Suite *suite, double *loads, unsigned count)
{
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    double total = 0, kernels = 0;
    for (guint i = 0; i < suite->workloads->len; i++) {
        Workload *workload = &g_array_index(suite->workloads, Workload, i);
        g_ptr_array_add(workloads, workload);
        total += work_of(workload);
        kernels += work_of(workload) > 0;
    }
    g_ptr_array_sort(workloads, heaviest_first); /* stable */
    for (guint i = 0; i < workloads->len; i++) {
        Workload *workload = workloads->pdata[i];
        unsigned lightest = 0;
        for (unsigned shard = 1; shard < count; shard++)
            if (loads[shard] < loads[lightest])
                lightest = shard;
        workload->shard = lightest + 1;
        loads[lightest] += 1 + (work_of(workload) > 0 ? work_of(workload) * kernels / total : 1);
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(Suite *const *)a)->name, (*(Suite *const *)b)->name);
}

void shards_deal(GPtrArray *suites, unsigned count)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, suites, NULL, NULL);
    g_ptr_array_sort(sorted, by_name);
    g_autofree double *loads = g_new0(double, count);
    for (guint i = 0; count > 0 && i < sorted->len; i++)
        deal_suite(sorted->pdata[i], loads, count);
}
