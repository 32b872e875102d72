/* Does the VLIW compiler keep the meaning of C? Runs csmith's programs natively and on the model, under every schedule
 * and queue. Usage: bench_random_programs [PROGRAMS [FIRST_SEED]], 200 and 1 by default. */
#include "cli/options.h"
#include "cli/output.h"
#include "vliw/agreement.h"

typedef struct {
    guint32 seed;
    unsigned runs;
    GError *error;
} Attempt;

typedef struct {
    const Toolchain *toolchain;
    Attempt *attempts;
} Batch;

static void attempt(size_t index, void *data)
{
    const Batch *batch = data;
    Attempt *one = &batch->attempts[index];
    random_program_agrees(one->seed, batch->toolchain, &one->runs, &one->error);
}

static bool run(const Toolchain *toolchain, unsigned wanted, guint32 first_seed)
{
    unsigned agreed = 0, failed = 0, runs = 0;
    guint32 seed = first_seed;
    while (agreed + failed < wanted) {
        const unsigned count = wanted - agreed - failed;
        g_autofree Attempt *attempts = g_new0(Attempt, count);
        for (unsigned i = 0; i < count; i++)
            attempts[i].seed = seed++;
        process_parallel(count, attempt, &(Batch){toolchain, attempts}, output_progress(), "random programs");
        for (unsigned i = 0; i < count; i++) {
            g_autoptr(GError) error = attempts[i].error;
            if (error)
                output_print("%s\n", error->message);
            failed += error != NULL;
            agreed += !error && attempts[i].runs > 0;
            runs += attempts[i].runs;
        }
    }
    output_print(
        "Seeds %u to %u, less %u that do not end natively within a second: %u of %u programs agree with %s, in "
        "%u simulations (target: all): %s\n",
        first_seed, seed - 1, seed - first_seed - wanted, agreed, wanted, toolchain->version, runs,
        failed == 0 ? "met" : "MISSED");
    return failed == 0;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    guint64 programs = 200, first_seed = 1;
    const bool is_valid = (argc <= 1 || options_integer("PROGRAMS", argv[1], 1, 1000000, &programs, &error)) &&
                          (argc <= 2 || options_integer("FIRST_SEED", argv[2], 0, G_MAXINT32, &first_seed, &error));
    g_autoptr(Toolchain) toolchain = is_valid ? toolchain_new("gcc", NULL, NULL, &error) : NULL;
    if (!toolchain)
        return output_finish(output_error(error));
    return output_finish(run(toolchain, (unsigned)programs, (guint32)first_seed) ? STATUS_DONE : STATUS_FAILED);
}
