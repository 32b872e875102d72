#include "nest/emit/emit.h"
#include "nest/streaming.h"
#include "strategy/stream.h"

/* The band's stores to `arrays`, or all of them for NULL. Adds the names that it finds to `found`. */
static bool select_stores(const Function *function, const Band *band, const char *const *arrays, bool as_vectors,
                          guint64 *streamed, GHashTable *found, GError **error)
{
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(band->operands, o);
        char *name = operand->access->array->variable->name;
        if (!streaming_bit(band, operand) || (arrays && !g_strv_contains(arrays, name)))
            continue;
        if (arrays && !as_vectors && operand->bytes < STREAM_LEAST_BYTES)
            return fail_at(error, function->path, operand->access->line,
                           "no instruction streams a single element of %s; stream it in vectors", name);
        *streamed |= streaming_bit(band, operand);
        g_hash_table_add(found, name);
    }
    return true;
}

char *stream_force(const Kernel *kernel, const char *const *arrays, bool as_vectors, GError **error)
{
    const Function *function = kernel->function;
    const bool is_plain = !arrays || !*arrays;
    g_autoptr(NestPlan) plan = nest_plan_as_written(function);
    g_autofree Transform *transforms = g_new(Transform, plan->bands->len);
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned b = 0; b < plan->bands->len; b++) {
        const Band *band = g_ptr_array_index(plan->bands, b);
        Transform *transform = &transforms[b];
        *transform = streaming_start(band);
        if (!select_stores(function, band, is_plain ? NULL : arrays, as_vectors, &transform->streamed, found, error))
            return NULL;
        if (as_vectors && transform->streamed)
            streaming_apply(band, transform, transform->streamed, kernel->toolchain->vector_bytes);
        if (is_plain)
            transform->streamed = 0;
    }
    for (const char *const *name = arrays; name && *name; name++)
        if (!g_hash_table_contains(found, *name)) {
            fail_at(error, function->path, function->line,
                    "no loop of %s that can be transformed stores to `%s`; name an array that it writes",
                    function->name, *name);
            return NULL;
        }
    return nest_plan_emit(plan, &(EmitRequest){.transforms = transforms});
}
