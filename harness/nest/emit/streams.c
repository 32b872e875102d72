#include "nest/emit/streams.h"

#include "nest/emit/bounds.h"
#include "nest/emit/loops.h"
#include "nest/emit/prefetch.h"
#include "nest/emit/print.h"
#include "nest/emit/register_tile.h"
#include "nest/emit/types.h"
#include "nest/streaming.h"

/* In a shorter row, running up to a line's start costs more than it saves. */
enum { LEAST_PEELED_CHUNKS = 8 };

enum { PAGE_BYTES = 4096 };

#define FENCE_KEY "fence"
#define CHOICE_KEY "stream choice"

typedef struct {
    Printer printer;
    const Part *part;
    const Band *band;
    const Transform *transform;
    unsigned depth; /* of the innermost loop */
    /* By operand: what stands for it in this iteration, or NULL, and whether that has been assigned yet. */
    const char **holders;
    bool *is_assigned;
} Streams;

/* The constant that says whether the operand streams; NULL if it does wherever the new loops run. */
static const char *flag_of(Writer *writer, const Operand *operand)
{
    GHashTable *conditions = writer->request->stream_conditions;
    const char *condition = conditions ? g_hash_table_lookup(conditions, operand) : NULL;
    if (!condition)
        return NULL;
    const char *name = g_hash_table_lookup(writer->shared, condition);
    if (!name) {
        name = writer_region_name(writer, operand->access->array->variable->name, "_streams");
        g_string_append_printf(writer->preamble, "const int %s = %s;\n", name, condition);
        writer_share(writer, condition, name);
    }
    return g_strcmp0(name, g_hash_table_lookup(writer->shared, CHOICE_KEY)) == 0 ? NULL : name;
}

/* Whether anything streams in the band, or for NULL in the region; NULL if something always does. */
static const char *any_flag(Writer *writer, const Band *only)
{
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    const char *any = NULL;
    for (unsigned b = 0; b < writer->plan->bands->len; b++) {
        const Band *band = g_ptr_array_index(writer->plan->bands, b);
        for (unsigned o = 0; o < band->operands->len && (only ? band == only : band->region == writer->region); o++) {
            if (!streaming_selects(band, &writer->request->transforms[b], band_operand_at(band, o)))
                continue;
            const char *flag = flag_of(writer, band_operand_at(band, o));
            if (!flag)
                return NULL;
            if (!g_ptr_array_find(flags, flag, NULL))
                any = any ? writer_format(writer, "%s || %s", any, flag) : flag;
            g_ptr_array_add(flags, GSIZE_TO_POINTER((gsize)flag));
        }
    }
    return any;
}

void require_streams(Writer *writer)
{
    const char *any = any_flag(writer, NULL);
    if (any) {
        writer_require(writer, any);
        writer_share(writer, CHOICE_KEY, any);
    }
}

bool streams_are_chosen(const Writer *writer)
{
    return g_hash_table_contains(writer->shared, CHOICE_KEY);
}

void write_stream_fence(Writer *writer)
{
    if (g_hash_table_contains(writer->shared, FENCE_KEY))
        writer_line(writer, "cachetrial_fence();");
}

static const char *element_of(const Streams *self, const Operand *operand)
{
    return print_access(self->printer.writer, band_statement(self->band, 0), operand->access);
}

/* Stores a local variable or line at the operand's current element. */
static void write_store(const Streams *self, const Operand *operand, const char *local, bool is_line)
{
    Writer *writer = self->printer.writer;
    const char *arguments =
        writer_format(writer, "&%s, %s%s, sizeof %s", element_of(self, operand), is_line ? "" : "&", local, local);
    const char *flag = flag_of(writer, operand);
    writer_share(writer, FENCE_KEY, operand);
    if (!flag || g_str_equal(flag, any_flag(writer, self->band) ? any_flag(writer, self->band) : "")) {
        writer_line(writer, "cachetrial_stream(%s);", arguments);
        return;
    }
    writer_open(writer, writer_format(writer, "if (%s)", flag));
    writer_line(writer, "cachetrial_stream(%s);", arguments);
    writer_else(writer);
    writer_line(writer, "__builtin_memcpy(%s);", arguments);
    writer_close(writer);
}

static const char *declare_local(const Streams *self, const Operand *operand, const char *suffix, const char *rest)
{
    Writer *writer = self->printer.writer;
    const Variable *variable = operand->access->array->variable;
    const char *name = writer_name(writer, variable->name, suffix);
    writer_line(writer, "%s %s%s;", element_type(writer, variable), name, rest);
    return name;
}

static const char *replace_by_holder(Printer *printer, const Expression *expression)
{
    const Streams *self = (Streams *)printer;
    if (expression->kind != EXPRESSION_READ)
        return NULL;
    const unsigned o = band_operand(self->band, expression->access)->number;
    return self->is_assigned[o] ? self->holders[o] : NULL;
}

static void write_assignment(Streams *self, const Statement *statement)
{
    Printer *printer = &self->printer;
    Writer *writer = printer->writer;
    const Operand *target = band_operand(self->band, statement->target);
    printer->statement = statement;
    if (statement->condition)
        writer_open(writer, writer_format(writer, "if (%s)", print_expression(printer, statement->condition)));
    if (!streaming_selects(self->band, self->transform, target)) {
        writer_line(writer, "%s;", print_assignment(printer, element_of(self, target)));
        return;
    }
    const char *value = print_expression(printer, statement->value);
    const char *holder = self->holders[target->number];
    if (holder)
        writer_line(writer, "%s = %s;", holder, value);
    else
        write_store(self, target, declare_local(self, target, "_value", writer_format(writer, " = %s", value)), false);
    self->is_assigned[target->number] = holder != NULL;
}

static void write_statements(Streams *self)
{
    Writer *writer = self->printer.writer;
    self->is_assigned = writer_allocate(writer, self->band->operands->len * sizeof *self->is_assigned);
    write_temporaries(writer, self->part);
    const unsigned mark = writer_mark(writer);
    for (unsigned s = 0; s < self->band->statements->len; s++) {
        if (bounds_open_statement(writer, band_statement(self->band, s)))
            write_assignment(self, band_statement(self->band, s));
        writer_close_to(writer, mark);
    }
}

/* One iteration. A value that the iteration reads back is not fetched from memory. */
static void write_element(Streams *self)
{
    Writer *writer = self->printer.writer;
    const Band *band = self->band;
    isl_set *runs = isl_set_params(bounds_instances(writer, band_statement(band, 0)));
    for (unsigned s = 1; s < band->statements->len; s++)
        runs = isl_set_union(runs, isl_set_params(bounds_instances(writer, band_statement(band, s))));
    if (!bounds_open_if(writer, runs))
        return;
    for (unsigned o = 0; o < band->operands->len; o++) {
        const Operand *operand = band_operand_at(band, o);
        const bool is_held =
            streaming_selects(band, self->transform, operand) && streaming_can_hold(band, self->transform, operand);
        const bool needs_holder = is_held && (operand->is_read || band_count_stores(band, operand) > 1);
        self->holders[o] =
            needs_holder && band->statements->len > 1 ? declare_local(self, operand, "_value", " = 0") : NULL;
    }
    write_statements(self);
    for (unsigned o = 0; o < band->operands->len; o++)
        if (self->holders[o])
            write_store(self, band_operand_at(band, o), self->holders[o], false);
}

static bool is_reversed(const Streams *self, const Operand *operand)
{
    return operand->is_reversed[self->transform->order[self->band->loops - 1]];
}

static void write_vector_chunk(const Streams *self, Point first, const char **lines)
{
    Writer *writer = self->printer.writer;
    const Band *band = self->band;
    Tiling tiling = {writer, band, self->transform, .lines = lines};
    tiling_find_lanes(&tiling);
    write_register_tile(&tiling, &(Shape){.rows = 1, .vectors = self->transform->vectors, .column = first}, NULL);
}

static void write_scalar_chunk(Streams *self, Point first, const char **lines, const Range *range)
{
    Writer *writer = self->printer.writer;
    const unsigned chunk = streaming_chunk(self->band, self->transform);
    const char *lane = writer_name(writer, "lane", "");
    writer_line(writer, "CACHETRIAL_LANES");
    writer_open(writer, writer_format(writer, "for (long %s = 0; %s < %u; %s++)", lane, lane, chunk, lane));
    const char *name = writer_name(writer, first.base->text, "_lane");
    writer_line(writer, "const long %s = %s + %s;", name, first.base->text, lane);
    writer_place(writer, self->depth, (Point){.base = writer_variable(writer, name)}, 1);
    bounds_assume_within(writer, &writer->windows[self->depth], range);
    for (unsigned o = 0; o < self->band->operands->len; o++) {
        const bool falls = is_reversed(self, band_operand_at(self->band, o));
        const char *index = falls ? writer_format(writer, "%u - %s", chunk - 1, lane) : lane;
        self->holders[o] = lines[o] ? writer_format(writer, "%s[%s]", lines[o], index) : NULL;
    }
    write_statements(self);
    writer_close(writer);
}

/* The iterations from `first` on that fill a line. */
static void write_chunk(Streams *self, Point first, const Range *range)
{
    Writer *writer = self->printer.writer;
    const Band *band = self->band;
    const unsigned chunk = streaming_chunk(band, self->transform);
    const char **lines = writer_allocate(writer, band->operands->len * sizeof *lines);
    writer_place(writer, self->depth, first, 1);
    write_stream_prefetch(writer, band, self->transform);
    for (unsigned o = 0; o < band->operands->len; o++)
        if (streaming_selects(band, self->transform, band_operand_at(band, o)))
            lines[o] = declare_local(self, band_operand_at(band, o), "_line", writer_format(writer, "[%u]", chunk));
    if (self->transform->vectors > 0)
        write_vector_chunk(self, first, lines);
    else
        write_scalar_chunk(self, first, lines, range);
    for (unsigned o = 0; o < band->operands->len; o++) {
        writer_place(writer, self->depth,
                     point_plus(first, is_reversed(self, band_operand_at(band, o)) ? chunk - 1 : 0), 1);
        if (lines[o])
            write_store(self, band_operand_at(band, o), lines[o], true);
    }
}

/* The parts start evenly spread over a page. On Zen 3, two that were nearly a whole number of pages apart took half
 * as long again as one. */
static void write_interleaved(Streams *self, const char *counter, const char *end, const Range *range)
{
    Writer *writer = self->printer.writer;
    const unsigned chunk = streaming_chunk(self->band, self->transform);
    const unsigned count = self->transform->interleave;
    const unsigned page = chunk * (PAGE_BYTES / STREAM_LINE_BYTES);
    writer_open(writer, writer_format(writer, "if (%s + %u <= %s)", counter, page, end));
    const char *length = writer_name(writer, counter, "_part");
    const char *stop = writer_name(writer, counter, "_stop");
    writer_line(writer, "const long %s = (%s - %s - %u) / %u * %u + %u;", length, end, counter, page, count * page,
                page, page / count);
    writer_open(writer, writer_format(writer, "for (const long %s = %s + %s; %s < %s; %s += %u)", stop, counter, length,
                                      counter, stop, counter, chunk));
    const char *part = writer_name(writer, "part", "");
    writer_open(writer, writer_format(writer, "for (long %s = 0; %s < %u; %s++)", part, part, count, part));
    const char *name = writer_name(writer, counter, "_at");
    writer_line(writer, "const long %s = %s + %s * %s;", name, counter, part, length);
    write_chunk(self, (Point){.base = writer_variable(writer, name)}, range);
    writer_close(writer);
    writer_close(writer);
    writer_line(writer, "%s += %s%s;", counter, count > 2 ? writer_format(writer, "%u * ", count - 1) : "", length);
    writer_close(writer);
}

/* Heads and tails stream too, so that those of neighbouring rows combine into whole lines. */
static void write_elements(Streams *self, Point counter, const char *condition, const Range *range)
{
    Writer *writer = self->printer.writer;
    const unsigned mark = writer_mark(writer);
    writer_open(writer, writer_format(writer, "for (; %s; %s++)", condition, counter.base->text));
    writer_place(writer, self->depth, counter, 1);
    bounds_assume_within(writer, &writer->windows[self->depth], range);
    write_element(self);
    writer_close_to(writer, mark);
}

/* Runs on until the first streamed operand is at the edge of a line. Narrow elements always do, because their plain
 * stores must not share a line with streamed ones. */
static void write_head(Streams *self, Point counter, const char *end, const Range *range)
{
    Writer *writer = self->printer.writer;
    const Operand *lead = band_operand_at(self->band, 0);
    while (!streaming_selects(self->band, self->transform, lead))
        lead = band_operand_at(self->band, lead->number + 1);
    const unsigned least =
        lead->bytes < STREAM_LEAST_BYTES ? 1 : LEAST_PEELED_CHUNKS * streaming_chunk(self->band, self->transform);
    writer_place(writer, self->depth, counter, 1);
    const char *edge = writer_format(writer, is_reversed(self, lead) ? "(&%s + 1)" : "&%s", element_of(self, lead));
    write_elements(self, counter,
                   writer_format(writer, "%s < %s && (__UINTPTR_TYPE__)%s %% %u != 0",
                                 print_point(writer, point_plus(counter, least - 1)), end, edge, STREAM_LINE_BYTES),
                   range);
}

static void write_loop(Streams *self)
{
    Writer *writer = self->printer.writer;
    const Transform *transform = self->transform;
    g_auto(Range) range = {0};
    const char *end = NULL;
    const Point counter = declare_counter(writer, self->band->statements, self->depth, &range, &end);
    if (!counter.base)
        return;
    const char *name = counter.base->text;
    const Window window = writer->windows[self->depth];
    if (transform->by_lines)
        write_head(self, counter, end, &range);
    if (transform->by_lines && transform->interleave > 1)
        write_interleaved(self, name, end, &range);
    if (transform->by_lines) {
        const unsigned chunk = streaming_chunk(self->band, transform);
        writer_open(writer, writer_format(writer, "for (; %s + %u <= %s; %s += %u)", name, chunk, end, name, chunk));
        write_chunk(self, counter, &range);
        writer_close(writer);
    }
    write_elements(self, counter, writer_format(writer, "%s < %s", name, end), &range);
    writer->windows[self->depth] = window;
}

void write_streamed(Writer *writer, const Part *part, const Transform *transform)
{
    const Band *band = part->band;
    const unsigned innermost = MAX(band->loops, 1) - 1;
    Streams streams = {{.writer = writer, .replace = replace_by_holder},
                       part,
                       band,
                       transform,
                       band->depth + transform->order[innermost],
                       .holders = writer_allocate(writer, band->operands->len * sizeof *streams.holders)};
    const char *any = any_flag(writer, band);
    const bool has_choice = any && g_strcmp0(any, g_hash_table_lookup(writer->shared, CHOICE_KEY)) != 0;
    if (has_choice)
        writer_open(writer, writer_format(writer, "if (%s)", any));
    const unsigned mark = writer_mark(writer);
    if (band->loops > 0)
        write_loop(&streams);
    else
        write_element(&streams);
    writer_close_to(writer, mark);
    if (has_choice) {
        writer_else(writer);
        write_plain_loops(writer, part, transform, innermost);
    }
}
