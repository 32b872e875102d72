#include "trial/reference.h"

#include "stats/summary.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* How many times its estimated rounding error an element may be off. The estimate is a few draws from the same
 * distribution as a right variant's error, whose worst over millions of elements is about ten times the median. */
static const double MARGIN = 32;
static const double LOOSE_SHARE = 0.05;
enum { MEDIAN_SAMPLE = 2048 };

struct Reference {
    const Kernel *kernel;
    const Plan *plan;
    const Launch *inputs, *expected;
    double *noise[WORKER_SLOTS];  /* each element's estimated rounding error, once there is one */
    double typical[WORKER_SLOTS]; /* the median of those that are not 0, for elements whose draws were lucky */
};

Reference *reference_new(const Kernel *kernel, const Plan *plan, const Launch *inputs, const Launch *expected)
{
    Reference *reference = g_new(Reference, 1);
    *reference = (Reference){.kernel = kernel, .plan = plan, .inputs = inputs, .expected = expected};
    return reference;
}

void reference_free(Reference *reference)
{
    for (size_t i = 0; reference && i < WORKER_SLOTS; i++)
        g_free(reference->noise[i]);
    g_free(reference);
}

static size_t element_count(const Slot *slot)
{
    return slot->bytes / slot->element_bytes;
}

static double real_at(const void *data, const Slot *slot, size_t element)
{
    return slot->element_bytes == sizeof(float) ? ((const float *)data)[element] : ((const double *)data)[element];
}

static bool same_element(const void *left, const void *right, const Slot *slot, size_t element)
{
    size_t at = element * slot->element_bytes;
    return memcmp((const char *)left + at, (const char *)right + at, slot->element_bytes) == 0;
}

static bool same_slot(const Launch *left, const Launch *right, const Slot *slot)
{
    return memcmp(launch_data(left, slot), launch_data(right, slot), slot->bytes) == 0;
}

/* About the distance to the next value. */
static double last_place(const Slot *slot, double value)
{
    return slot->element_bytes == sizeof(float) ? FLT_EPSILON * fabs(value) + FLT_MIN
                                                : DBL_EPSILON * fabs(value) + DBL_MIN;
}

/* Whether the original computes it in floating point. Everything else must match exactly. */
static bool is_rounded(const Reference *reference, unsigned index)
{
    const Slot *slot = &reference->plan->slots[index];
    return slot->is_floating && (slot->is_written || index == reference->kernel->arguments->len);
}

bool reference_has_effect(const Reference *reference)
{
    for (unsigned i = 0; i < reference->plan->slot_count; i++) {
        const Slot *slot = &reference->plan->slots[i];
        if (slot->is_output && !same_slot(reference->inputs, reference->expected, slot))
            return true;
    }
    return reference->kernel->returns_value;
}

char *reference_find_nan(const Reference *reference, bool or_infinity)
{
    for (unsigned i = 0; i < reference->plan->slot_count; i++) {
        const Slot *slot = &reference->plan->slots[i];
        const void *before = launch_data(reference->inputs, slot), *after = launch_data(reference->expected, slot);
        for (size_t element = 0, count = is_rounded(reference, i) ? element_count(slot) : 0; element < count;
             element++) {
            double value = real_at(after, slot, element);
            if (isfinite(value) || (!isnan(value) && !or_infinity) || same_element(before, after, slot, element))
                continue;
            g_autofree char *place = slot_describe(reference->kernel, i, (gint64)element);
            return g_strdup_printf("%s in %s", isnan(value) ? "NaN" : "infinity", place);
        }
    }
    return NULL;
}

/* The median, over an even sample of the elements that have noise, of that noise or else of `values`' magnitudes. */
static double median_where_noisy(const double *noise, const Slot *slot, const void *values)
{
    const size_t count = element_count(slot);
    size_t noisy = 0, seen = 0, taken = 0;
    for (size_t element = 0; element < count; element++)
        noisy += noise[element] > 0;
    double sample[MEDIAN_SAMPLE];
    const size_t stride = noisy / MEDIAN_SAMPLE + 1;
    for (size_t element = 0; element < count; element++)
        if (noise[element] > 0 && seen++ % stride == 0)
            sample[taken++] = values ? fabs(real_at(values, slot, element)) : noise[element];
    return taken > 0 ? stats_median(sample, taken) : 0;
}

/* `one` and `other` are an element under two opposite disturbances, or twice under the same. Their mean differs from
 * the expected value by a fresh draw of rounding error. Half their distance is what the errors of n operations come to
 * when all have the same sign, about n last places; the square root turns that into what they come to by chance. */
static double estimate_noise(const Slot *slot, double expected, double one, double other)
{
    double draw = fabs((one - expected) + (other - expected)) / 2;
    double by_chance = sqrt(fabs(one - other) / 2) * sqrt(last_place(slot, expected));
    return isfinite(draw + by_chance) ? fmax(draw, by_chance) : 0;
}

void reference_learn_directed(Reference *reference, const Launch *upward, const Launch *downward)
{
    for (unsigned i = 0; i < reference->plan->slot_count; i++) {
        const Slot *slot = &reference->plan->slots[i];
        if (!is_rounded(reference, i) || slot->bytes == 0)
            continue;
        const size_t count = element_count(slot);
        if (!reference->noise[i])
            reference->noise[i] = g_new0(double, count);
        double *noise = reference->noise[i];
        const void *expected = launch_data(reference->expected, slot);
        const void *up = launch_data(upward, slot), *down = launch_data(downward, slot);
        for (size_t at = 0; at < count; at++)
            noise[at] = fmax(noise[at], estimate_noise(slot, real_at(expected, slot, at), real_at(up, slot, at),
                                                       real_at(down, slot, at)));
        reference->typical[i] = fmax(reference->typical[i], median_where_noisy(noise, slot, NULL));
    }
}

void reference_learn_nudged(Reference *reference, const Launch *nudged)
{
    reference_learn_directed(reference, nudged, nudged);
}

bool reference_is_loose(const Reference *reference)
{
    for (unsigned i = 0; i < reference->plan->slot_count; i++) {
        const Slot *slot = &reference->plan->slots[i];
        if (reference->noise[i] &&
            MARGIN * reference->typical[i] >
                LOOSE_SHARE * median_where_noisy(reference->noise[i], slot, launch_data(reference->expected, slot)))
            return true;
    }
    return false;
}

bool reference_is_chaotic(const Reference *reference)
{
    for (unsigned i = 0; i < reference->plan->slot_count; i++) {
        const Slot *slot = &reference->plan->slots[i];
        const void *expected = launch_data(reference->expected, slot);
        for (size_t at = 0, count = reference->noise[i] ? element_count(slot) : 0; at < count; at++) {
            const double size = fabs(real_at(expected, slot, at));
            if (size > 0 && MARGIN * reference->noise[i][at] > LOOSE_SHARE * size)
                return true;
        }
    }
    return false;
}

static double bound_at(const Reference *reference, unsigned index, size_t element, double expected)
{
    double noise = reference->noise[index] ? fmax(reference->noise[index][element], reference->typical[index]) : 0;
    return isfinite(expected) ? MARGIN * fmax(noise, last_place(&reference->plan->slots[index], expected)) : 0;
}

static char *format_element(const Reference *reference, unsigned index, const void *data, size_t element)
{
    const Kernel *kernel = reference->kernel;
    const Slot *slot = &reference->plan->slots[index];
    if (slot->is_floating) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        const char *format = slot->element_bytes == sizeof(float) ? "%.9g" : "%.17g";
        double value = real_at(data, slot, element);
        return g_strdup(isnan(value) ? "NaN" : g_ascii_formatd(text, sizeof text, format, value));
    }
    guint64 bits = 0;
    memcpy(&bits, (const char *)data + element * slot->element_bytes, slot->element_bytes);
    const unsigned spare = 64 - 8 * slot->element_bytes;
    if (value_type_is_unsigned(index < kernel->arguments->len ? g_array_index(kernel->arguments, Argument, index).type
                                                              : kernel->return_type))
        return g_strdup_printf("%" G_GUINT64_FORMAT, bits);
    return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)(bits << spare) >> spare);
}

static char *find_in_slot(const Reference *reference, unsigned index, const Launch *launch, bool is_exact)
{
    const Slot *slot = &reference->plan->slots[index];
    const void *expected = launch_data(reference->expected, slot), *got = launch_data(launch, slot);
    const bool is_untouched = slot->is_written && same_slot(reference->inputs, launch, slot);
    const bool has_bound = !is_exact && is_rounded(reference, index) && !(is_untouched && slot->is_array);
    for (size_t element = 0, count = element_count(slot); element < count; element++) {
        double bound = 0;
        if (has_bound) {
            double value = real_at(expected, slot, element);
            bound = bound_at(reference, index, element, value);
            if (fabs(real_at(got, slot, element) - value) <= bound) /* never true of NaN */
                continue;
        }
        if (same_element(expected, got, slot, element))
            continue;
        g_autofree char *place = slot_describe(reference->kernel, index, (gint64)element);
        g_autofree char *right = format_element(reference, index, expected, element);
        g_autofree char *wrong = format_element(reference, index, got, element);
        GString *text = g_string_new(NULL);
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_printf(text, "%s: expected %s, got %s", place, right, wrong);
        if (is_untouched)
            g_string_append(text, " (it was left unchanged)");
        else if (has_bound)
            g_string_append_printf(text, " (rounding allows %s)",
                                   g_ascii_formatd(number, sizeof number, "%.2g", bound));
        return g_string_free(text, FALSE);
    }
    return NULL;
}

char *reference_find_difference(const Reference *reference, const Launch *got, bool is_exact)
{
    char *difference = NULL;
    for (unsigned i = 0; !difference && i < reference->plan->slot_count; i++) {
        const Slot *slot = &reference->plan->slots[i];
        if (slot->is_output && !same_slot(reference->expected, got, slot))
            difference = find_in_slot(reference, i, got, is_exact);
    }
    return difference;
}
