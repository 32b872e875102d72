#include "nest/emit/register_tile.h"

#include "nest/emit/bounds.h"
#include "nest/emit/loops.h"
#include "nest/emit/prefetch.h"
#include "nest/emit/print.h"
#include "nest/emit/registers.h"
#include "nest/emit/types.h"

typedef struct {
    Printer printer;
    Registers *registers;
    /* For a statement whose lanes run in turn: */
    GHashTable *vectors; /* Expression -> the register that holds its lanes */
    unsigned lane;
} VectorPrinter;

/* An operand that is the same in all lanes must have exactly the lanes' type. */
static const char *print_uniform(const Printer *printer, const Expression *expression)
{
    Writer *writer = printer->writer;
    const char *text = print_expression(&(Printer){.writer = writer, .statement = printer->statement}, expression);
    if (expression->kind == EXPRESSION_READ && !types_may_vary(writer->region))
        return text;
    const bool is_primary = expression->kind == EXPRESSION_READ || expression->kind == EXPRESSION_CONSTANT;
    return writer_format(writer, is_primary ? "(%s)%s" : "(%s)(%s)", scalar_type(writer, expression->type), text);
}

static const char *print_index_lanes(const VectorPrinter *self, const Expression *expression)
{
    const Tiling *tiling = self->registers->tiling;
    Writer *writer = tiling->writer;
    const Polynomial stride =
        polynomial_stride(expression->index, band_loop(tiling->band, tiling->transform->vector_loop)->counter);
    return writer_format(writer, "(%s * (%s)(%s) + %s)",
                         lane_numbers(writer, expression->type, tiling->transform->lanes),
                         value_type_name(expression->type), print_polynomial(writer, &stride),
                         print_uniform(&self->printer, expression));
}

static const char *replace_by_vectors(Printer *printer, const Expression *expression)
{
    const VectorPrinter *self = (VectorPrinter *)printer;
    const Tiling *tiling = self->registers->tiling;
    if (!lanes_differ(tiling->band, tiling->transform, expression))
        return print_uniform(printer, expression);
    switch (expression->kind) {
    case EXPRESSION_READ:
        return registers_read(self->registers, band_operand(tiling->band, expression->access));
    case EXPRESSION_INDEX:
        return print_index_lanes(self, expression);
    case EXPRESSION_CAST:
        return writer_format(printer->writer, "__builtin_convertvector(%s, %s)",
                             print_expression(printer, expression->operands[0]),
                             vector_type(printer->writer, expression->type, tiling->transform->lanes));
    default:
        return NULL;
    }
}

static VectorPrinter vector_printer(Registers *registers, const Statement *statement)
{
    return (VectorPrinter){.printer = {registers->tiling->writer, statement, replace_by_vectors},
                           .registers = registers};
}

/* All that does not involve the target is still computed in vectors. */
static const char *replace_by_lane(Printer *printer, const Expression *expression)
{
    const VectorPrinter *self = (VectorPrinter *)printer;
    const Tiling *tiling = self->registers->tiling;
    Writer *writer = printer->writer;
    if (!lanes_differ(tiling->band, tiling->transform, expression) ||
        lanes_read(tiling->band, expression, band_operand(tiling->band, printer->statement->target)))
        return NULL;
    const char *name = g_hash_table_lookup(self->vectors, expression);
    if (!name) {
        VectorPrinter whole = vector_printer(self->registers, printer->statement);
        const char *value = print_expression(&whole.printer, expression);
        name = writer_name(writer, "terms", "");
        writer_line(writer, "const %s %s = %s;", vector_type(writer, expression->type, tiling->transform->lanes), name,
                    value);
        g_hash_table_insert(self->vectors, GSIZE_TO_POINTER((gsize)expression), GSIZE_TO_POINTER((gsize)name));
    }
    return writer_format(writer, "%s[%u]", name, self->lane);
}

static void write_lanes_in_turn(Registers *registers, const Statement *statement)
{
    Writer *writer = registers->tiling->writer;
    g_autoptr(GHashTable) vectors = g_hash_table_new(NULL, NULL);
    VectorPrinter self = {{writer, statement, replace_by_lane}, registers, vectors, 0};
    const char *repeated = registers_repeated_lanes(registers);
    for (; self.lane < registers->tiling->transform->lanes; self.lane++) {
        const char *assignment = print_assignment(&self.printer, print_access(writer, statement, statement->target));
        if (repeated)
            writer_line(writer, "if (%s <= %u) { %s; }", repeated, self.lane, assignment);
        else
            writer_line(writer, "%s;", assignment);
    }
}

static void write_vector_statement(Registers *registers, const Statement *statement)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    VectorPrinter self = vector_printer(registers, statement);
    const char *value = print_expression(&self.printer, statement->value);
    const bool is_uniform = !lanes_differ(tiling->band, tiling->transform, statement->value);
    if (is_uniform) /* Unlike adding 0, subtracting it keeps the sign of a zero. */
        value = writer_format(writer, "%s - (%s){0}", value,
                              vector_type(writer, statement->value->type, tiling->transform->lanes));
    const Operand *target = band_operand(tiling->band, statement->target);
    const char *name = registers_update(registers, target);
    if (!name)
        registers_define(registers, target, value);
    else if (is_uniform)
        writer_line(writer, "%s = %s;", name, value);
    else
        writer_line(writer, "%s;", print_assignment(&self.printer, name));
}

static void write_copy(Registers *registers)
{
    const Tiling *tiling = registers->tiling;
    const Operand *packed = registers->packed;
    if (packed) {
        const unsigned lanes = tiling->transform->lanes;
        const char *value = registers_read(registers, packed);
        writer_line(tiling->writer, "*(%s *)&%s[%u] = %s;",
                    vector_type(tiling->writer, packed->access->array->variable->type, lanes),
                    registers->cursors[packed->number], registers->vector * lanes, value);
        write_next_strip_prefetch(tiling, registers->shape, packed);
        return;
    }
    for (unsigned s = 0; s < tiling->band->statements->len; s++) {
        const Statement *statement = band_statement(tiling->band, s);
        if (lanes_run_in_turn(tiling->band, tiling->transform, statement))
            write_lanes_in_turn(registers, statement);
        else
            write_vector_statement(registers, statement);
    }
}

/* One iteration of the loops inside, for every row and vector. */
static void write_iteration(Registers *registers)
{
    const Tiling *tiling = registers->tiling;
    for (unsigned row = 0; row < registers->shape->rows; row++)
        for (unsigned vector = 0; vector < registers->shape->vectors; vector++) {
            registers_select(registers, row, vector);
            write_copy(registers);
            registers_release(registers, RELEASE_COPY);
        }
    registers_release(registers, RELEASE_ITERATION);
    write_next_rows_prefetch(tiling, registers->shape);
    for (unsigned o = 0; o < tiling->band->operands->len; o++) {
        const char *cursor = registers->cursors[o];
        if (!cursor)
            continue;
        if (!registers->packed)
            write_panel_prefetch(tiling, registers->shape, cursor);
        writer_line(tiling->writer, "%s += %u;", cursor, registers->shape->vectors * tiling->transform->lanes);
    }
}

/* An edge is too small a part of the work to be worth that much code. */
static bool transposes(const Registers *registers)
{
    const Lanes *lanes = registers->tiling->lanes;
    if (registers->shape->edge)
        return false;
    if (registers->packed)
        return lanes[registers->packed->number].layout == LAYOUT_TRANSPOSED;
    for (unsigned o = 0; o < registers->tiling->band->operands->len; o++)
        if (lanes[o].layout == LAYOUT_TRANSPOSED && !lanes[o].is_packed)
            return true;
    return false;
}

/* The innermost loop in blocks of a vector's length, and then what is left of it. */
static void write_blocks(Registers *registers, unsigned loop)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    const unsigned depth = tiling->band->depth + loop;
    const char *name = writer_name(writer, bounds_stem(writer, tiling->band->statements, depth), "");
    const Point variable = {.base = writer_variable(writer, name)};
    writer_line(writer, "long %s = %s;", name, print_point(writer, tiling->spans[loop].begin));
    const unsigned lengths[] = {tiling->transform->lanes, 1};
    for (size_t l = 0; l < G_N_ELEMENTS(lengths); l++) {
        open_strips(tiling, loop, variable, lengths[l], lengths[l]);
        for (unsigned step = 0; step < lengths[l]; step++) {
            registers->starts_block = lengths[l] > 1 && step == 0;
            writer_place(writer, depth, point_plus(variable, step), 1);
            write_iteration(registers);
        }
        registers_release(registers, RELEASE_LOOP);
        writer_close(writer);
    }
}

void open_span(const Tiling *tiling, unsigned loop)
{
    Writer *writer = tiling->writer;
    open_point_loop(writer, tiling->band->statements, tiling->band->depth + loop,
                    print_point(writer, tiling->spans[loop].begin), print_point(writer, tiling->spans[loop].end));
}

void open_strips(const Tiling *tiling, unsigned loop, Point variable, unsigned needed, unsigned step)
{
    Writer *writer = tiling->writer;
    writer_open(writer, writer_format(writer, "for (; %s < %s; %s += %u)",
                                      print_point(writer, point_plus(variable, (long)needed - 1)),
                                      print_point(writer, tiling->spans[loop].end), variable.base->text, step));
}

static void write_inner_loops(Registers *registers)
{
    const Tiling *tiling = registers->tiling;
    const Transform *transform = tiling->transform;
    const unsigned mark = writer_mark(tiling->writer);
    const unsigned plain = tiling->band->loops - transposes(registers);
    for (unsigned position = transform_position(transform, transform->vector_loop) + 1; position < plain; position++)
        open_span(tiling, transform->order[position]);
    if (plain < tiling->band->loops)
        write_blocks(registers, transform->order[plain]);
    else
        write_iteration(registers);
    registers_release(registers, RELEASE_LOOP);
    writer_close_to(tiling->writer, mark);
}

static const char *print_factor(Writer *writer, Point from, Point to)
{
    Polynomial length = point_polynomial(to);
    const Polynomial start = point_polynomial(from);
    polynomial_add(&length, -1, &start);
    return writer_format(writer, length.count > 1 ? "(%s)" : "%s", print_polynomial(writer, &length));
}

static void declare_cursor(Registers *registers, const Operand *operand)
{
    const Tiling *tiling = registers->tiling;
    Writer *writer = tiling->writer;
    const Transform *transform = tiling->transform;
    const char *offset = print_factor(writer, tiling->spans[transform->vector_loop].begin, registers->shape->column);
    for (unsigned p = transform_position(transform, transform->vector_loop) + 1; p < tiling->band->loops; p++) {
        const Window *span = &tiling->spans[transform->order[p]];
        offset = writer_format(writer, "%s * %s", offset, print_factor(writer, span->begin, span->end));
    }
    const Variable *variable = operand->access->array->variable;
    const char *name = writer_name(writer, variable->name, "_strip");
    writer_line(writer, "%s%s *%s = %s + %s;", registers->packed ? "" : "const ", scalar_type(writer, variable->type),
                name, tiling->panels[operand->number], offset);
    registers->cursors[operand->number] = name;
}

static void load_resident(Registers *registers, const Operand *operand)
{
    const Shape *shape = registers->shape;
    for (unsigned row = 0; row < shape->rows; row++)
        for (unsigned vector = 0; vector < shape->vectors; vector++) {
            registers_select(registers, row, vector);
            registers_read(registers, operand);
        }
    for (unsigned row = 0; row < shape->rows && operand->is_written; row++)
        for (unsigned vector = 0; vector < shape->vectors; vector++) {
            registers_select(registers, row, vector);
            write_next_strip_prefetch(registers->tiling, shape, operand);
        }
}

void tiling_find_lanes(Tiling *tiling)
{
    Writer *writer = tiling->writer;
    const Band *band = tiling->band;
    tiling->lanes = writer_allocate(writer, band->operands->len * sizeof *tiling->lanes);
    tiling->panels = writer_allocate(writer, band->operands->len * sizeof *tiling->panels);
    for (unsigned o = 0; o < band->operands->len; o++)
        tiling->lanes[o] = lanes_of(band, tiling->transform, g_ptr_array_index(band->operands, o));
    require_types(writer, band);
}

void write_register_tile(const Tiling *tiling, const Shape *shape, const Operand *packed)
{
    g_auto(Registers) registers = registers_new(tiling, shape, packed);
    for (unsigned o = 0; o < tiling->band->operands->len; o++) {
        const Operand *operand = g_ptr_array_index(tiling->band->operands, o);
        if (packed ? operand == packed : tiling->lanes[o].is_packed)
            declare_cursor(&registers, operand);
        else if (!packed && tiling->lanes[o].is_resident)
            load_resident(&registers, operand);
    }
    write_inner_loops(&registers);
    registers_release(&registers, RELEASE_ALL);
}
