/* Can `cachetrial bench` be believed? Counts its false alarms on a kernel against itself, and how often it finds a
 * planted difference of 2%. Usage: bench_verdicts [COMPARISONS], 100 by default; the targets scale with it. */
#include "base/files.h"
#include "base/process.h"
#include "cli/options.h"
#include "cli/output.h"
#include "table/csv.h"

#include <string.h>

/* Streams through 256 KiB, so that it feels the caches as real kernels do. The number of sweeps is read at run time,
 * so that the two files give the same code, and only the work differs: 51 sweeps against 50, with the same result. */
#define KERNEL(sweeps)                                                                                                 \
    "void sweep(int n, const double x[n], double y[n])\n"                                                              \
    "{\n"                                                                                                              \
    "    volatile int sweeps = " #sweeps ";\n"                                                                         \
    "    for (int s = 0; s < sweeps; s++) {\n"                                                                         \
    "        for (int i = 0; i < n; i++)\n"                                                                            \
    "            y[i] = 1.5 * x[i] + 2.0;\n"                                                                           \
    "        __asm__ volatile(\"\" ::: \"memory\");\n"                                                                 \
    "    }\n"                                                                                                          \
    "}\n"

typedef struct {
    unsigned faster, slower;
} Tally;

static char *write_kernel(const char *name, const char *text, GError **error)
{
    g_autofree char *path = scratch_path(name, error);
    return path && file_write(path, text, -1, error) ? g_steal_pointer(&path) : NULL;
}

static bool tally_verdicts(const char *baseline, const char *variant, const char *repeats, unsigned comparisons,
                           Tally *tally, GError **error)
{
    g_autofree char *label = g_strdup_printf("comparisons of %s rounds", repeats);
    const char *program = BUILD_FOLDER "/cachetrial";
    for (unsigned i = 0; i < comparisons; i++) {
        progress_update(output_progress(), label, (double)i / comparisons);
        g_autofree char *seed = g_strdup_printf("%u", i + 1);
        const ProcessRequest request = {.argv =
                                            (const char *[]){program, "bench", baseline, variant, "--set", "n=16384",
                                                             "--repeats", repeats, "--seed", seed, "--csv", NULL}};
        g_autofree char *csv = process_output(&request, error);
        g_autoptr(Table) table = csv ? table_parse("stdout", csv, strlen(csv), "verdict", error) : NULL;
        if (!table)
            return false;
        tally->faster += g_str_equal(table_text(table, 1, "verdict"), "faster") ? 1 : 0;
        tally->slower += g_str_equal(table_text(table, 1, "verdict"), "slower") ? 1 : 0;
    }
    return true;
}

static bool run(unsigned comparisons, bool *is_met, GError **error)
{
    g_autofree char *plain = write_kernel("plain.c", KERNEL(50), error);
    g_autofree char *planted = plain ? write_kernel("planted.c", KERNEL(51), error) : NULL;
    Tally same = {0}, different = {0};
    if (!planted || !tally_verdicts(plain, plain, "20", comparisons, &same, error) ||
        !tally_verdicts(plain, planted, "150", comparisons, &different, error))
        return false;

    const unsigned alarms = same.faster + same.slower;
    const unsigned most_alarms = (8 * comparisons + 99) / 100, least_found = 90 * comparisons / 100;
    output_print("A kernel against itself, 20 repeats: faster or slower in %u of %u (target: at most %u): %s\n", alarms,
                 comparisons, most_alarms, alarms <= most_alarms ? "met" : "MISSED");
    output_print(
        "2%% more work, 150 repeats: slower in %u of %u and faster in %u (target: slower in at least %u): %s\n",
        different.slower, comparisons, different.faster, least_found,
        different.slower >= least_found ? "met" : "MISSED");
    *is_met = alarms <= most_alarms && different.slower >= least_found;
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    guint64 comparisons = 100;
    bool is_met = false;
    if ((argc > 1 && !options_integer("COMPARISONS", argv[1], 1, 100000, &comparisons, &error)) ||
        !run((unsigned)comparisons, &is_met, &error))
        return output_finish(output_error(error));
    return output_finish(is_met ? STATUS_DONE : STATUS_FAILED);
}
