/* How fast is the VLIW simulator? Times the original schedule of bundled workloads on the model, and the same sources
 * built natively. Each figure is the least CPU time of a few runs. */
#include "base/resource.h"
#include "cli/output.h"
#include "vliw/subject.h"

#include <math.h>
#include <time.h>

enum { MODEL_RUNS = 3, NATIVE_RUNS = 10 };

static const double TARGET_OPERATIONS = 50e6; /* a second */

typedef struct {
    const char *name, *file;
    const char *arguments; /* or a kernel's settings */
    const char *generated; /* NULL for a kernel */
} Case;

static const Case CASES[] = {
    {"h263", "media/h263.c", "352 288 6", "video 352 288 3"},
    {"jpeg", "media/decode.c", "", "jpeg 1024 768"},
    {"png", "media/decode.c", "", "png 640 480"},
    {"adpcm", "media/adpcm.c", "", "audio 640000"},
    {"cipher", "media/cipher.c", "secret", "audio 1000000"},
    {"mxm", "integer/mxm_tiled.c", "rows=64,n=512", NULL},
};

static Program *bundled(const char *folder, const char *file, const char *arguments, GError **error)
{
    return program_load(
        &(ProgramRequest){.sources = (const char *[]){file, NULL}, .arguments = arguments, .directory = folder}, error);
}

static Subject *subject_of(const Case *item, const char *folder, GError **error)
{
    if (!item->generated) {
        g_autofree char *path = g_build_filename(folder, item->file, NULL);
        g_autoptr(Toolchain) toolchain = toolchain_new(NULL, NULL, NULL, error);
        g_autoptr(Kernel) kernel =
            toolchain ? kernel_load(&(KernelRequest){.path = path, .set = item->arguments}, toolchain, error) : NULL;
        return kernel ? subject_of_kernel(kernel, 1, error) : NULL;
    }
    g_autoptr(Program) generator = bundled(folder, "media/generate.c", item->generated, error);
    g_autofree char *executable = generator ? program_build(generator, NULL, NULL, error) : NULL;
    g_auto(ProcessResult) input = {0};
    if (!executable || !program_run(generator, &(ProgramRun){.executable = executable}, &input, error))
        return NULL;
    g_autoptr(Program) program = bundled(folder, item->file, item->arguments, error);
    return program ? subject_of_program(program, input.out, error) : NULL;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* NAN after an error, which includes another output than the model's. */
static double time_natively(const Subject *subject, const Simulation *simulation, GError **error)
{
    double best = INFINITY;
    for (int run = 0; run < NATIVE_RUNS; run++) {
        g_auto(ProcessResult) result = {0};
        if (!native_run(&subject->native, NULL, &subject->run, &result, error) ||
            !native_agrees(&subject->native, &subject->run, &result, simulation, error))
            return NAN;
        best = fmin(best, seconds_of(result.usage.ru_utime) + seconds_of(result.usage.ru_stime));
    }
    return best;
}

static bool measure(const Case *item, const char *folder, Table *table, GError **error)
{
    g_autoptr(Subject) subject = subject_of(item, folder, error);
    if (!subject)
        return false;
    const VliwMachine machine = vliw_machine_default();
    g_autoptr(Image) image = vliw_compile(subject->program, &machine, NULL);
    g_autoptr(Simulation) simulation = NULL;
    double seconds = INFINITY;
    for (int run = 0; run < MODEL_RUNS; run++) {
        simulation_free(simulation);
        const clock_t start = clock();
        if (!(simulation = vliw_simulate(image, &machine, &subject->run, error)))
            return false;
        seconds = fmin(seconds, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    const double native = time_natively(subject, simulation, error), operations = (double)simulation->total.operations;
    table_add_row(table);
    table_set_text(table, "workload", item->name);
    table_set_number(table, "million_operations", operations / 1e6);
    table_set_number(table, "model_seconds", seconds);
    table_set_number(table, "native_seconds", native);
    table_set_number(table, "slowdown", seconds / native);
    table_set_number(table, "million_a_second", operations / seconds / 1e6);
    return !isnan(native);
}

int main(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) table =
        table_new("workload,million_operations,model_seconds,native_seconds,slowdown,million_a_second");
    g_autofree char *folder = resource_unpack("kernels/", &error);
    double least = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        if (!folder || !measure(&CASES[i], folder, table, &error))
            return output_finish(output_error(error));
        least = fmin(least, 1e6 * table_number(table, i, "million_a_second"));
    }
    output_table(table, false);
    output_print("\nAt least %.0f million operations a second; the target of %.0f million is %s.\n", least / 1e6,
                 TARGET_OPERATIONS / 1e6, least >= TARGET_OPERATIONS ? "met" : "missed");
    return output_finish(least >= TARGET_OPERATIONS ? STATUS_DONE : STATUS_FAILED);
}
