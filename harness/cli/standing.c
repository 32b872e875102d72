#include "cli/standing.h"

#include "base/units.h"
#include "trial/roofline.h"

#include <math.h>

enum { SAMPLES = 3 };

/* More is no further from the caches, and only takes longer. */
static const size_t MOST_READ_BYTES = 256 << 20;

/* Takes the roof, which may be NULL. */
static bool measure(Roof *taken, double *rate, GError **error)
{
    g_autoptr(Roof) roof = taken;
    return roof && roof_measure(roof, SAMPLES, rate, error);
}

static size_t real_bytes(const Kernel *kernel)
{
    for (unsigned a = 0; a < kernel->arguments->len; a++) {
        const Argument *argument = &g_array_index(kernel->arguments, Argument, a);
        if (argument->is_array && argument->type == VALUE_F32)
            return sizeof(float);
    }
    return sizeof(double);
}

char *standing_describe(const Kernel *kernel, double seconds, unsigned threads, const TrialSettings *settings,
                        GError **error)
{
    const TrialSettings alone = {.repeats = 1, .seed = settings->seed, .cpu = settings->cpu};
    const double bytes = (double)kernel->bytes;
    double bandwidth = 0, peak = 0;
    if (!measure(roof_open_read(MIN(kernel->bytes, MOST_READ_BYTES), kernel->toolchain, &alone, error), &bandwidth,
                 error))
        return NULL;
    g_autofree char *size = units_bytes(bytes);
    if (kernel->operations == 0) {
        g_autofree char *once = units_seconds(bytes / bandwidth);
        return g_strdup_printf("Roofline: %s. One core reads its %s in %s, at "
                               "%.3g GB/s, and a call takes %.3g times that.",
                               kernel->is_counted ? "it has no floating-point work"
                                                  : "its operations could not be counted",
                               size, once, bandwidth / 1e9, seconds * bandwidth / bytes);
    }
    if (!measure(roof_open_peak(real_bytes(kernel), kernel->toolchain, &alone, error), &peak, error))
        return NULL;
    const double rate = kernel->operations / seconds, intensity = kernel->operations / bytes;
    return g_strdup_printf("Roofline: %.3g GFLOP/s, %.0f%% of one core's roof%s. With %.3g operations for each byte of "
                           "its %s, %s sets that roof: the core peaks at %.3g GFLOP/s and reads %.3g GB/s.",
                           rate / 1e9, 100 * rate / fmin(peak, intensity * bandwidth),
                           threads > 1 ? ", on several" : "", intensity, size,
                           peak < intensity * bandwidth ? "arithmetic" : "bandwidth", peak / 1e9, bandwidth / 1e9);
}
