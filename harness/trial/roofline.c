#include "trial/roofline.h"

#include "base/resource.h"

/* Each makes a call last some hundreds of microseconds, in which its start and end are lost. */
enum { PEAK_STEPS = 50000, LEAST_READ_BYTES = 32 << 20 };

/* Enough to cover the latency of every multiply-add unit of today's cores. */
enum { MAX_CHAINS = 24 };

struct Roof {
    char *text;
    Kernel *kernel;
    Trials *trials;
    double work; /* operations or bytes in a call */
};

static Roof *roof_open(const char *path, const char *macros, const char *set, double work, const Toolchain *toolchain,
                       const TrialSettings *settings, GError **error)
{
    g_autoptr(Roof) roof = g_new0(Roof, 1);
    roof->work = work;
    roof->text = g_strdup_printf("#define VECTOR_BYTES %u\n%s%s", toolchain->vector_bytes, macros, resource_text(path));
    const KernelRequest request = {.path = path, .text = roof->text, .function = "roof", .set = set};
    roof->kernel = kernel_load(&request, toolchain, error);
    roof->trials = roof->kernel ? trials_open_kernel(roof->kernel, settings, NULL, error) : NULL;
    return roof->trials ? g_steal_pointer(&roof) : NULL;
}

Roof *roof_open_peak(size_t element_bytes, const Toolchain *toolchain, const TrialSettings *settings, GError **error)
{
    g_assert(element_bytes == sizeof(double) || element_bytes == sizeof(float));
    /* One register holds the factor, and one the product where there is no fused instruction. */
    unsigned chains = MIN(toolchain->vector_registers - 2, MAX_CHAINS);
    size_t elements = (size_t)chains * toolchain->vector_bytes / element_bytes;
    g_autofree char *macros = g_strdup_printf("#define ELEMENT %s\n#define CHAINS %u\n",
                                              element_bytes == sizeof(double) ? "double" : "float", chains);
    g_autofree char *set = g_strdup_printf("n=%zu,steps=%d,growth=0.000001", elements, PEAK_STEPS);
    return roof_open("harness/runtime/roof_peak.c", macros, set, (double)(2 * elements * PEAK_STEPS), toolchain,
                     settings, error);
}

Roof *roof_open_read(size_t footprint_bytes, const Toolchain *toolchain, const TrialSettings *settings, GError **error)
{
    size_t words = MAX(footprint_bytes / sizeof(long), 1), bytes = words * sizeof(long);
    size_t passes = MAX(LEAST_READ_BYTES / bytes, 1);
    g_autofree char *set = g_strdup_printf("n=%zu,passes=%zu", words, passes);
    return roof_open("harness/runtime/roof_read.c", "", set, (double)(bytes * passes), toolchain, settings, error);
}

void roof_free(Roof *roof)
{
    if (!roof)
        return;
    g_clear_pointer(&roof->trials, trials_free);
    g_clear_pointer(&roof->kernel, kernel_free);
    g_free(roof->text);
    g_free(roof);
}

bool roof_measure(Roof *roof, unsigned count, double *rate, GError **error)
{
    *rate = 0;
    for (unsigned i = 0; i < count; i++) {
        Probe probe;
        if (!trials_probe(roof->trials, NULL, 0, &probe, error))
            return false;
        if (probe.verdict != VERDICT_INCONCLUSIVE)
            return fail_step(error, "cannot measure the core's limits (%s: %s); check --cflags and --timeout",
                             verdict_name(probe.verdict), probe.detail);
        *rate = MAX(*rate, roof->work / probe.seconds);
    }
    return true;
}

Trials *roof_trials(const Roof *roof)
{
    return roof->trials;
}
