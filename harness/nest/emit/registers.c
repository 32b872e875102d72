#include "nest/emit/registers.h"

#include "nest/emit/print.h"
#include "nest/emit/types.h"

#include <string.h>

typedef struct {
    const Operand *operand;
    const char *element; /* the first lane's, which identifies the vector */
    const char *name;
    const char *repeated_lanes;
    const char **places; /* by lane, if it is stored lane by lane; or NULL */
    bool is_dirty;
} Value;

Registers registers_new(const Tiling *tiling, const Shape *shape, const Operand *packed)
{
    return (Registers){.tiling = tiling,
                       .shape = shape,
                       .packed = packed,
                       .cursors = g_new0(const char *, tiling->band->operands->len),
                       .values = g_array_new(false, false, sizeof(Value)),
                       .stages = g_new0(Stage, tiling->band->operands->len)};
}

void registers_clear(Registers *registers)
{
    g_free((void *)registers->cursors);
    g_array_unref(registers->values);
    g_free(registers->stages);
}

static bool is_at_edge(const Registers *registers)
{
    return registers->shape->edge && registers->vector + 1 == registers->shape->vectors;
}

static Point regular_column(const Registers *registers)
{
    return point_plus(registers->shape->column, (long)registers->vector * registers->tiling->transform->lanes);
}

void registers_select(Registers *registers, unsigned row, unsigned vector)
{
    const Tiling *tiling = registers->tiling;
    const Transform *transform = tiling->transform;
    registers->row = row;
    registers->vector = vector;
    if (transform->jam > 1)
        writer_place(tiling->writer, tiling->band->depth + transform->jam_loop, point_plus(registers->shape->row, row),
                     1);
    writer_place(tiling->writer, tiling->band->depth + transform->vector_loop,
                 is_at_edge(registers) ? (Point){.base = registers->shape->edge} : regular_column(registers), 1);
}

const char *registers_repeated_lanes(const Registers *registers)
{
    Writer *writer = registers->tiling->writer;
    if (!is_at_edge(registers))
        return NULL;
    return writer_format(writer, "%s - %s", print_point(writer, regular_column(registers)),
                         registers->shape->edge->text);
}

const char *lane_numbers(Writer *writer, ValueType type, unsigned lanes)
{
    const char *numbers = "0";
    for (unsigned lane = 1; lane < lanes; lane++)
        numbers = writer_format(writer, "%s, %u", numbers, lane);
    return writer_format(writer, "(%s){%s}", vector_type(writer, type, lanes), numbers);
}

const char *fresh_lanes(const Tiling *tiling, ValueType type, const char *repeated_lanes)
{
    Writer *writer = tiling->writer;
    return writer_format(writer, "%s >= (%s)(%s)", lane_numbers(writer, type, tiling->transform->lanes),
                         scalar_type(writer, type), repeated_lanes);
}

const char *lanes_blend(const Tiling *tiling, ValueType type, const char *test, const char *chosen,
                        const char *otherwise)
{
    Writer *writer = tiling->writer;
    const char *mask = mask_type(writer, type, tiling->transform->lanes);
    const char *name = writer_name(writer, "mask", "");
    writer_line(writer, "const %s %s = %s;", mask, name, test);
    return writer_format(writer, "(%s)(((%s)(%s) & %s) | ((%s)(%s) & ~%s))",
                         vector_type(writer, type, tiling->transform->lanes), mask, chosen, name, mask, otherwise,
                         name);
}

static const Variable *variable_of(const Operand *operand)
{
    return operand->access->array->variable;
}

static const char *type_of(const Registers *registers, const Operand *operand)
{
    return vector_type(registers->tiling->writer, variable_of(operand)->type, registers->tiling->transform->lanes);
}

/* The element that the operand names `steps` iterations further along a loop. */
static const char *element_along(const Registers *registers, const Operand *operand, unsigned loop, unsigned steps)
{
    Writer *writer = registers->tiling->writer;
    const Band *band = registers->tiling->band;
    Point *at = &writer->windows[band->depth + loop].begin;
    at->offset += steps;
    const char *element = print_access(writer, band_statement(band, 0), operand->access);
    at->offset -= steps;
    return element;
}

static const char *element_of(const Registers *registers, const Operand *operand)
{
    if (operand->is_per_iteration)
        return variable_of(operand)->name;
    const Tiling *tiling = registers->tiling;
    const Stage *stage = &registers->stages[operand->number];
    if (!stage->array)
        return element_along(registers, operand, tiling->transform->vector_loop, 0);
    Writer *writer = tiling->writer;
    const Polynomial column =
        point_distance(stage->first, writer->windows[tiling->band->depth + tiling->transform->vector_loop].begin);
    return writer_format(writer, "%s[%s]", stage->rows[registers->row], print_polynomial(writer, &column));
}

static Value *find(const Registers *registers, const Operand *operand)
{
    const char *element = element_of(registers, operand);
    for (unsigned v = 0; v < registers->values->len; v++) {
        Value *value = &g_array_index(registers->values, Value, v);
        if (variable_of(value->operand) == variable_of(operand) && strcmp(value->element, element) == 0 &&
            (value->operand == operand || (!value->operand->is_written && !operand->is_written)))
            return value;
    }
    return NULL;
}

static const char *declare(const Registers *registers, const Operand *operand, const char *suffix, const char *value)
{
    Writer *writer = registers->tiling->writer;
    const Transform *transform = registers->tiling->transform;
    const bool by_row =
        registers->shape->rows > 1 && (operand->is_per_iteration || operand->moves[transform->jam_loop]);
    const char *row = by_row ? writer_format(writer, "_%u", registers->row) : "";
    const char *name = writer_name(writer, variable_of(operand)->name,
                                   writer_format(writer, "%s_%u%s", row, registers->vector, suffix));
    writer_line(writer, "%s%s %s = %s;", operand->is_written ? "" : "const ", type_of(registers, operand), name, value);
    return name;
}

static void hold(Registers *registers, const Operand *operand, const char *element, const char *name, bool is_dirty)
{
    const Tiling *tiling = registers->tiling;
    Value value = {operand, element, name, registers_repeated_lanes(registers), NULL, is_dirty};
    if (operand->is_written && tiling->lanes[operand->number].layout == LAYOUT_SCATTERED) {
        value.places = (const char **)writer_allocate(tiling->writer, tiling->transform->lanes * sizeof *value.places);
        for (unsigned lane = 0; lane < tiling->transform->lanes; lane++)
            value.places[lane] = element_along(registers, operand, tiling->transform->vector_loop, lane);
    }
    g_array_append_val(registers->values, value);
}

static const char *vector_at(const Registers *registers, const Operand *operand, const char *element)
{
    return writer_format(registers->tiling->writer, "*(const %s *)&%s", type_of(registers, operand), element);
}

/* One step of a transposition: the blocks of `width` lanes from `offset` on, taken from two rows in turn. */
static const char *interleave(const Registers *registers, const Operand *operand, const char *const pair[2],
                              unsigned width, unsigned offset)
{
    Writer *writer = registers->tiling->writer;
    const unsigned lanes = registers->tiling->transform->lanes;
    const char *text =
        writer_format(writer, "%s(%s, %s", shuffle_macro(writer, variable_of(operand)->type, lanes), pair[0], pair[1]);
    for (unsigned lane = 0; lane < lanes; lane++)
        text = writer_format(writer, "%s, %u", text, (lane & width ? lanes : 0) + (lane & ~width) + offset);
    return writer_format(writer, "%s)", text);
}

/* Loads a square block along the innermost loop, and holds its columns for that loop's next iterations. */
static void load_transposed(Registers *registers, const Operand *operand)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    const unsigned lanes = tiling->transform->lanes;
    g_autofree const char **rows = g_new(const char *, lanes);
    for (unsigned lane = 0; lane < lanes; lane++)
        rows[lane] = declare(
            registers, operand, writer_format(writer, "_a%u", lane),
            vector_at(registers, operand, element_along(registers, operand, tiling->transform->vector_loop, lane)));
    for (unsigned width = 1; width < lanes; width *= 2)
        for (unsigned lane = 0; lane < lanes; lane++) {
            const char *const pair[2] = {rows[lane], rows[lane | width]};
            for (unsigned half = 0; half < 2 && !(lane & width); half++)
                rows[lane + half * width] =
                    declare(registers, operand,
                            writer_format(writer, "_%c%u", 'a' + (int)g_bit_storage(width), lane + half * width),
                            interleave(registers, operand, pair, width, half * width));
        }
    const unsigned innermost = tiling->transform->order[tiling->band->loops - 1];
    for (unsigned step = 0; step < lanes; step++)
        hold(registers, operand, element_along(registers, operand, innermost, step), rows[step], false);
}

static const char *load(const Registers *registers, const Operand *operand)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    const Transform *transform = tiling->transform;
    const char *cursor = registers->cursors[operand->number];
    if (cursor && !registers->packed)
        return vector_at(registers, operand,
                         writer_format(writer, "%s[%u]", cursor, registers->vector * transform->lanes));
    if (tiling->lanes[operand->number].layout == LAYOUT_CONTIGUOUS)
        return vector_at(registers, operand, element_of(registers, operand));
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned lane = 0; lane < transform->lanes; lane++)
        g_string_append_printf(list, "%s%s", lane > 0 ? ", " : "",
                               element_along(registers, operand, transform->vector_loop, lane));
    return writer_format(writer, "(%s){%s}", type_of(registers, operand), list->str);
}

const char *registers_read(Registers *registers, const Operand *operand)
{
    const Lanes *lanes = &registers->tiling->lanes[operand->number];
    if (!lanes->is_cached)
        return writer_format(registers->tiling->writer, "(%s)", load(registers, operand));
    if (!find(registers, operand)) {
        if (operand->is_per_iteration)
            registers_define(registers, operand, "{0}");
        else if (lanes->layout == LAYOUT_TRANSPOSED && registers->starts_block &&
                 (!lanes->is_packed || registers->packed))
            load_transposed(registers, operand);
        else
            hold(registers, operand, element_of(registers, operand),
                 declare(registers, operand, "", load(registers, operand)), false);
    }
    return find(registers, operand)->name;
}

const char *registers_update(Registers *registers, const Operand *operand)
{
    Value *value = find(registers, operand);
    if (!value)
        return NULL;
    value->is_dirty = true;
    return value->name;
}

void write_for_lane(Writer *writer, const char *repeated_lanes, unsigned lane, const char *assignment)
{
    if (repeated_lanes)
        writer_line(writer, "if (%s <= %u) { %s; }", repeated_lanes, lane, assignment);
    else
        writer_line(writer, "%s;", assignment);
}

static void store(const Registers *registers, const Value *value)
{
    Writer *writer = registers->tiling->writer;
    const unsigned lanes = registers->tiling->transform->lanes;
    if (value->places) {
        for (unsigned lane = 0; lane < lanes; lane++)
            write_for_lane(writer, value->repeated_lanes, lane,
                           writer_format(writer, "%s = %s[%u]", value->places[lane], value->name, lane));
        return;
    }
    const ValueType type = variable_of(value->operand)->type;
    const char *vector = type_of(registers, value->operand);
    const char *line = registers->tiling->lines ? registers->tiling->lines[value->operand->number] : NULL;
    const char *element = line ? writer_format(writer, "%s[%u]", line, registers->vector * lanes) : value->element;
    const char *place = writer_format(writer, "*(%s *)&%s", vector, element);
    const char *stored = value->name;
    if (value->repeated_lanes)
        stored = lanes_blend(registers->tiling, type, fresh_lanes(registers->tiling, type, value->repeated_lanes),
                             stored, place);
    writer_line(writer, "%s = %s;", place, stored);
}

void registers_define(Registers *registers, const Operand *operand, const char *value)
{
    hold(registers, operand, element_of(registers, operand), declare(registers, operand, "", value), true);
    if (registers->tiling->lanes[operand->number].is_cached)
        return;
    store(registers, &g_array_index(registers->values, Value, registers->values->len - 1));
    g_array_set_size(registers->values, registers->values->len - 1);
}

static Release lifetime(const Registers *registers, const Operand *operand)
{
    const Transform *transform = registers->tiling->transform;
    if (operand->is_per_iteration)
        return RELEASE_COPY;
    if (registers->tiling->lanes[operand->number].is_resident)
        return RELEASE_ALL;
    if (registers->cursors[operand->number] && !registers->packed)
        return RELEASE_ITERATION;
    if (!operand->is_written)
        return RELEASE_LOOP;
    return transform->jam == 1 || operand->moves[transform->jam_loop] ? RELEASE_COPY : RELEASE_ITERATION;
}

void registers_release(Registers *registers, Release release)
{
    for (unsigned v = 0; v < registers->values->len;) {
        const Value *value = &g_array_index(registers->values, Value, v);
        if (lifetime(registers, value->operand) > release) {
            v++;
            continue;
        }
        if (value->is_dirty && !value->operand->is_per_iteration)
            store(registers, value);
        g_array_remove_index(registers->values, v);
    }
}
