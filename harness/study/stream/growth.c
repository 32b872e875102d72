#include "study/stream/growth.h"

#include "study/stream/study.h"

#include <math.h>

enum { MOST_STEPS = 6 };
static const double NEAR_ENOUGH = 0.02, LEAST_SHARE = 1.0 / 8, LARGEST_SETTING = 1e15;

struct Growth {
    const Workload *workload;
    char *names;  /* with spaces between them */
    double power; /* of the scale, that the footprint roughly follows */
};

Kernel *workload_kernel_at(const Workload *workload, const char *settings, GError **error)
{
    const Kernel *kernel = workload->kernel;
    const KernelRequest request = {workload->path, kernel->function->text, kernel->function->name, settings,
                                   .init = kernel->init};
    return kernel_load(&request, kernel->toolchain, error);
}

/* The value of an integer parameter, or the length that was set for an array; 0 if there is none. */
static double setting_of(const Kernel *kernel, const Argument *argument)
{
    g_autofree char *settings = g_strconcat(",", kernel->settings, NULL);
    g_autofree char *start = g_strconcat(",", argument->name, "=", NULL);
    const char *found = strstr(settings, start);
    return found && (argument->is_array || !value_type_is_floating(argument->type))
               ? g_ascii_strtod(found + strlen(start), NULL)
               : 0;
}

static Kernel *scaled(const Workload *workload, const char *names, double scale, GError **error)
{
    g_auto(GStrv) settings = g_strsplit(workload->kernel->settings, ",", -1);
    for (GStrv setting = settings; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (!words_contain(names, parts[0]))
            continue;
        g_free(*setting);
        *setting =
            g_strdup_printf("%s=%.0f", parts[0], CLAMP(scale * g_ascii_strtod(parts[1], NULL), 1, LARGEST_SETTING));
    }
    g_autofree char *joined = g_strjoinv(",", settings);
    return workload_kernel_at(workload, joined, error);
}

/* Not above 0 if those settings do not change the footprint. */
static double power_of(const Workload *workload, const char *names)
{
    static const double scales[] = {2, 0.5};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        g_autoptr(Kernel) other = scaled(workload, names, scales[i], NULL);
        if (other)
            return log((double)other->bytes / (double)workload->kernel->bytes) / log(scales[i]);
    }
    return 0;
}

static char *likely_sizes(const Workload *workload)
{
    const GArray *arguments = workload->kernel->arguments;
    g_autofree double *values = g_new0(double, arguments->len);
    double largest = 0;
    for (guint i = 0; i < arguments->len; i++) {
        const Argument *argument = &g_array_index(arguments, Argument, i);
        const double value = setting_of(workload->kernel, argument);
        if (value >= 1 && power_of(workload, argument->name) > 0)
            largest = fmax(largest, values[i] = value);
    }
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < arguments->len; i++)
        if (values[i] > 0 && values[i] >= LEAST_SHARE * largest)
            g_string_append_printf(names, "%s ", g_array_index(arguments, Argument, i).name);
    return g_strchomp(g_string_free(names, false));
}

bool growth_accepts(const Workload *workload, GError **error)
{
    const char *given = g_hash_table_lookup(workload->flags, "grow");
    g_auto(GStrv) names = g_strsplit(given ? given : "", " ", -1);
    const GArray *arguments = workload->kernel->arguments;
    for (GStrv name = names; *name; name++) {
        bool is_size = false;
        for (guint i = 0; i < arguments->len; i++) {
            const Argument *argument = &g_array_index(arguments, Argument, i);
            is_size |= g_str_equal(argument->name, *name) && setting_of(workload->kernel, argument) >= 1;
        }
        if (!is_size)
            return fail_input(error, "--grow names %s, which is not a positive whole number in '%s'; name one that is",
                              *name, workload->kernel->settings);
    }
    return !given || power_of(workload, given) > 0 ||
           fail_input(error, "the arrays do not grow with %s; name their sizes in --grow", given);
}

Growth *growth_new(const Workload *workload)
{
    const char *given = g_hash_table_lookup(workload->flags, "grow");
    g_autoptr(Growth) growth = g_new(Growth, 1);
    *growth = (Growth){workload, given ? g_strdup(given) : likely_sizes(workload), 0};
    growth->power = power_of(workload, growth->names);
    return growth->power > 0 ? g_steal_pointer(&growth) : NULL;
}

void growth_free(Growth *growth)
{
    if (growth)
        g_free(growth->names);
    g_free(growth);
}

/* Arrays that do not grow make the power too low far above the workload's size, so each step corrects it. */
Kernel *growth_kernel(const Growth *growth, double bytes, GError **error)
{
    double scale = 1, power = growth->power, reached = (double)growth->workload->kernel->bytes;
    for (int step = 1;; step++) {
        const double factor = pow(bytes / reached, 1 / fmax(power, 0.5)), before = reached;
        scale *= factor;
        g_autoptr(Kernel) kernel = scaled(growth->workload, growth->names, scale, error);
        if (!kernel)
            return NULL;
        reached = (double)kernel->bytes;
        if (step == MOST_STEPS || reached == before || fabs(reached / bytes - 1) < NEAR_ENOUGH)
            return g_steal_pointer(&kernel);
        power = log(reached / before) / log(factor);
    }
}
