#include "nest/read/flow.h"
#include "nest/read/reader.h"

#include <isl/space.h>
#include <stdlib.h>

static bool check_header(Reader *reader, const Node *loop, LoopHeader *header)
{
    if (!node_loop_header(loop, header))
        return refuse(reader, loop->line,
                      "the loop does not count one iterator that its body leaves alone; write it as "
                      "for (int i = first; i < end; i++)");
    const Declared *iterator = header->iterator;
    if (!data_type_is_integer(&iterator->type))
        return refuse(reader, loop->line, "the iterator `%s` is not a plain integer; count with an int or long",
                      iterator->name);
    const bool is_own = iterator->node && node_contains(loop, iterator->node);
    if (!flow_ends_in(reader->source->syntax, iterator, loop) ||
        (!is_own && source_hides_use(reader->source, iterator->name)))
        return refuse(reader, loop->line, "the iterator `%s` may be read after its loop; declare it in the for",
                      iterator->name);
    return reader->depth < MAX_DEPTH ||
           refuse(reader, loop->line, "the nest is more than %d loops deep; merge some loops", MAX_DEPTH);
}

static bool read_step(Reader *reader, const LoopHeader *header, long *step)
{
    *step = 1;
    if (header->step && !index_read_number(reader, header->step, step))
        return false;
    if (*step == 0 || *step > G_MAXINT || *step < -G_MAXINT)
        return refuse(reader, header->test->line, "the loop's step is 0 or beyond an int; check it");
    *step *= header->sign;
    return true;
}

/* After a start such as (i + j) % 2, no polynomial counts the iterations, so the counter keeps the iterator's gaps. */
static bool keeps_gaps(Reader *reader, const LoopHeader *header, long step)
{
    Polynomial start;
    return step != 1 && step != -1 && !index_read(reader, header->start, &start);
}

/* Narrows the context to the counters that lie a multiple of `step` after the start, which it takes. */
static void skip_gaps(Reader *reader, isl_pw_aff *start, long step)
{
    const Polynomial counter = polynomial_variable(reader->loops[reader->depth - 1]->counter);
    isl_pw_aff *distance = isl_pw_aff_sub(index_to_isl(reader, &counter), isl_pw_aff_add_dims(start, isl_dim_in, 1));
    isl_pw_aff *remainder = isl_pw_aff_mod_val(distance, isl_val_int_from_si(reader->isl, step));
    reader->context = isl_set_intersect(reader->context, isl_pw_aff_zero_set(remainder));
}

/* The counter's first value, on the outer loops' space. Sets what the iterator is when the counter is 0. */
static isl_pw_aff *read_start(Reader *reader, const LoopHeader *header, long step, Polynomial *base)
{
    *base = (Polynomial){0};
    if (step == 1 || step == -1) {
        isl_pw_aff *start = bound_read(reader, header->start);
        if (!start || step == 1)
            return start;
        const Polynomial skipped = polynomial_constant(header->steps_in_test);
        return isl_pw_aff_sub(index_to_isl(reader, &skipped), start);
    }
    const Polynomial zero = {0};
    if (!index_read(reader, header->start, base))
        return NULL;
    if (index_make_affine(reader, base))
        return index_to_isl(reader, &zero);
    refuse(reader, header->start->line, "%s is not affine; start from a sum of iterators and sizes",
           reader_quote(reader, header->start));
    return NULL;
}

/* Adds the loop's counter to the context, from its first value on without end. */
static void open_loop(Reader *reader, const Node *node, const LoopHeader *header, long step, const Polynomial *base,
                      isl_pw_aff *start)
{
    Loop *loop = reader_allocate(reader, sizeof *loop);
    *loop = (Loop){.counter = reader_counter(reader, header->iterator), .is_iterator = step == 1, .line = node->line};
    const Polynomial counter = polynomial_variable(loop->counter);
    OpenLoop *open = &reader->open[reader->depth];
    *open = (OpenLoop){node, header->iterator, *base};
    polynomial_add(&open->value, step, &counter);
    reader->loops[reader->depth++] = loop;
    reader->context = isl_set_add_dims(reader->context, isl_dim_set, 1);
    isl_set *started = isl_pw_aff_ge_set(index_to_isl(reader, &counter), isl_pw_aff_add_dims(start, isl_dim_in, 1));
    reader->context = isl_set_intersect(reader->context, started);
}

/* `i-- > end` passes where the i that the body sees is at least `end`. */
static isl_set *read_test(Reader *reader, const LoopHeader *header)
{
    if (!header->steps_in_test)
        return condition_read(reader, header->test);
    const Node *end = node_bare(header->test)->children[1];
    if (!is_invariant(reader, end) || end->type.element != header->iterator->type.element) {
        refuse(reader, end->line, "%s is not a constant of the iterator's type; count down in the loop's third part",
               reader_quote(reader, end));
        return NULL;
    }
    isl_pw_aff *bound = bound_read(reader, end);
    return bound ? isl_pw_aff_ge_set(index_to_isl(reader, &reader->open[reader->depth - 1].value), bound) : NULL;
}

/* The points of `set`, and those whose last counter is later by at least `distance`, which is 0 or 1. */
static isl_set *onwards(isl_set *set, unsigned distance)
{
    const int last = isl_set_dim(set, isl_dim_set) - 1;
    isl_map *later = isl_map_universe(isl_space_map_from_set(isl_set_get_space(set)));
    for (int d = 0; d < last; d++)
        later = isl_map_equate(later, isl_dim_in, d, isl_dim_out, d);
    later = (distance ? isl_map_order_lt : isl_map_order_le)(later, isl_dim_in, last, isl_dim_out, last);
    return isl_set_apply(isl_set_copy(set), later);
}

/* Narrows the context to the iterations before the test first fails, and assumes that it does fail. */
static bool read_end(Reader *reader, const LoopHeader *header, long step)
{
    isl_set *passes = read_test(reader, header);
    if (!passes)
        return false;
    g_autoptr(isl_set) fails = isl_set_subtract(isl_set_copy(reader->context), passes);
    g_autoptr(isl_set) tested = isl_set_subtract(isl_set_copy(reader->context), onwards(fails, 1));
    isl_set *ends = isl_set_eliminate(isl_set_copy(fails), isl_dim_set, reader->depth - 1, 1);
    isl_set *endless = isl_set_subtract(isl_set_copy(reader->context), isl_set_copy(ends));
    reader->wraps = reader->wraps ? isl_set_union(reader->wraps, endless) : endless;
    isl_set_free(context_narrow(reader, isl_set_subtract(ends, onwards(fails, 0))));

    const ValueType type = header->iterator->type.element;
    if (!header->steps_in_test && (value_type_is_unsigned(type) || value_type_bytes(type) < sizeof(int))) {
        Polynomial next = polynomial_constant(step);
        polynomial_add(&next, 1, &reader->open[reader->depth - 1].value);
        index_require_fit(reader, index_to_isl(reader, &next), type);
    }
    return index_settle(reader, tested, header->test);
}

bool loop_read(Reader *reader, const Node *loop)
{
    LoopHeader header;
    long step = 0;
    Polynomial base;
    if (!check_header(reader, loop, &header) || !read_step(reader, &header, &step))
        return false;
    const long gap = keeps_gaps(reader, &header, step) ? labs(step) : 1;
    g_autoptr(isl_pw_aff) start = read_start(reader, &header, step / gap, &base);
    if (!start || !index_settle(reader, reader->context, header.start))
        return false;
    isl_set *outer = isl_set_copy(reader->context);
    open_loop(reader, loop, &header, step / gap, &base, isl_pw_aff_copy(start));
    if (gap > 1)
        skip_gaps(reader, g_steal_pointer(&start), gap);
    const bool is_read = read_end(reader, &header, step) && statement_read(reader, header.body);
    reader->depth--;
    context_restore(reader, outer);
    return is_read;
}
