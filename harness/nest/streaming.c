#include "nest/streaming.h"

#include "nest/affine.h"
#include "nest/lanes.h"

static bool is_output(const Operand *operand)
{
    return operand->is_written && !operand->temporary && operand->rank > 0;
}

guint64 streaming_bit(const Band *band, const Operand *operand)
{
    guint64 bit = is_output(operand);
    for (unsigned o = 0; o < operand->number; o++)
        bit <<= is_output(band_operand_at(band, o));
    return bit;
}

bool streaming_selects(const Band *band, const Transform *transform, const Operand *operand)
{
    return transform->streamed & streaming_bit(band, operand);
}

/* Every iteration must store it. If it is read too, its first store must do that, so that each read is known to come
 * before or after. */
bool streaming_can_hold(const Band *band, const Transform *transform, const Operand *operand)
{
    g_autoptr(isl_set) unstored = band_domain(band);
    for (unsigned s = 0; s < band->statements->len; s++) {
        const Statement *statement = band_statement(band, s);
        if (band_operand(band, statement->target) != operand)
            continue;
        if (!statement->condition)
            unstored = isl_set_subtract(unstored, isl_set_copy(statement->domain));
        if (operand->is_read)
            break;
    }
    return isl_set_is_empty(unstored) == isl_bool_true && !lanes_overlap_another(band, transform, operand);
}

bool streaming_passes_once(const Band *band, const Transform *transform, const Operand *operand)
{
    for (unsigned loop = 0; loop < band->loops; loop++)
        if (!operand->moves[loop])
            return false;
    return operand->is_contiguous[transform->order[band->loops - 1]] && !operand->access->array->is_written &&
           !operand->access->domain;
}

unsigned streaming_chunk(const Band *band, const Transform *transform)
{
    unsigned chunk = 1;
    for (unsigned o = 0; o < band->operands->len; o++)
        if (streaming_selects(band, transform, band_operand_at(band, o)))
            chunk = MAX(chunk, STREAM_LINE_BYTES / band_operand_at(band, o)->bytes);
    return chunk;
}

static bool has_gaps(const Band *band)
{
    g_autoptr(isl_set) domain = band_domain(band);
    g_autoptr(isl_set) hull = isl_set_coalesce(isl_set_remove_divs(isl_set_copy(domain)));
    return isl_set_n_basic_set(hull) != 1 || isl_set_is_equal(hull, domain) != isl_bool_true;
}

static bool innermost_carries_dependence(const Band *band, const Transform *transform)
{
    bool carries = false;
    for (unsigned d = 0; d < band->distances->len && !carries; d++) {
        isl_set *vectors = isl_set_copy(g_array_index(band->distances, Distance, d).vectors);
        for (unsigned position = 0; position + 1 < band->loops; position++)
            vectors = isl_set_fix_si(vectors, isl_dim_set, transform->order[position], 0);
        vectors = isl_set_lower_bound_si(vectors, isl_dim_set, transform->order[band->loops - 1], 1);
        carries = isl_set_is_empty(vectors) != isl_bool_true;
        isl_set_free(vectors);
    }
    return carries;
}

bool streaming_check(const Band *band, const Transform *transform, const char *path, GError **error)
{
    const unsigned line = band_statement(band, 0)->line;
    g_assert(transform->jam == 1 && !transform->pack && (transform->by_lines || transform->vectors == 0));
    if (!transform->by_lines)
        return true;
    if (band->loops == 0 || has_gaps(band))
        return fail_at(error, path, line, "the stores do not run in every iteration of an innermost loop");
    const unsigned innermost = transform->order[band->loops - 1];
    g_assert(transform->vectors == 0 || (transform->vector_loop == innermost &&
                                         transform->vectors * transform->lanes == streaming_chunk(band, transform)));
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = band_operand_at(band, o);
        if (streaming_selects(band, transform, operand) &&
            (!(operand->is_contiguous[innermost] || operand->is_reversed[innermost]) ||
             !streaming_can_hold(band, transform, operand)))
            return fail_at(error, path, operand->access->line, "the stores to %s cannot be gathered into whole lines",
                           operand->access->array->variable->name);
    }
    return transform->interleave <= 1 || !innermost_carries_dependence(band, transform) ||
           fail_at(error, path, line, "the iterations of loop %s depend on one another, so it cannot be interleaved",
                   band_loop(band, innermost)->counter->name);
}

Transform streaming_start(const Band *band)
{
    Transform transform = transform_identity();
    transform.outside = MAX(band->loops, 1) - 1;
    return transform;
}

static bool converts_lanes(const Band *band, const Transform *transform, const Expression *expression)
{
    bool converts = expression->kind == EXPRESSION_CAST && lanes_differ(band, transform, expression);
    for (unsigned o = 0; o < expression->count; o++)
        converts |= converts_lanes(band, transform, expression->operands[o]);
    return converts;
}

/* Conversions are left to the compiler's vectoriser, which does them in whole registers, or avoids them. */
void streaming_apply(const Band *band, Transform *transform, guint64 streamed, unsigned vector_bytes)
{
    transform->streamed = streamed;
    transform->by_lines = true;
    if (!transform_check(transform, band, "", NULL)) {
        transform->by_lines = false;
        return;
    }
    const unsigned chunk = streaming_chunk(band, transform);
    Transform vector = *transform;
    vector.vector_loop = transform->order[band->loops - 1];
    vector.lanes = MIN(chunk, lanes_per_vector(band, vector_bytes));
    vector.vectors = chunk / vector.lanes;
    for (unsigned s = 0; s < band->statements->len; s++)
        if (converts_lanes(band, &vector, band_statement(band, s)->value))
            return;
    if (transform_check(&vector, band, "", NULL))
        *transform = vector;
}

unsigned streaming_options(const Band *band, const Transform *transform, Transform options[STREAM_MAX_OPTIONS])
{
    if (!transform->by_lines)
        return 0;
    unsigned count = 0;
    const unsigned arrays = (unsigned)__builtin_popcountll(transform->streamed);
    for (unsigned parts = 2; parts * arrays <= STREAM_MAX_OPEN_LINES; parts *= 2) {
        options[count] = *transform;
        options[count].interleave = parts;
        count += transform_check(&options[count], band, "", NULL);
    }
    for (unsigned o = 0; o < band->operands->len; o++)
        if (streaming_passes_once(band, transform, band_operand_at(band, o))) {
            options[count] = *transform;
            options[count].prefetch = true;
            return count + 1;
        }
    return count;
}

void streaming_describe(GString *text, const Band *band, const Transform *transform)
{
    const char *joint = text->len > 0 ? "; " : "";
    for (unsigned o = 0; o < band->operands->len; o++)
        if (streaming_selects(band, transform, band_operand_at(band, o))) {
            g_string_append_printf(text, "%s%s", joint, band_operand_at(band, o)->access->array->variable->name);
            joint = ", ";
        }
    g_string_append(text, transform->by_lines ? " streamed in whole lines" : " streamed element by element");
    if (transform->interleave > 1)
        g_string_append_printf(text, ", in %u interleaved streams", transform->interleave);
    if (transform->prefetch)
        g_string_append(text, ", with non-temporal prefetch");
}
