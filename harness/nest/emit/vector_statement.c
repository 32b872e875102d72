#include "nest/emit/vector_statement.h"

#include "nest/emit/types.h"
#include "nest/emit/vector_value.h"

/* For a statement whose lanes run in turn. */
typedef struct {
    Printer printer;
    Registers *registers;
    GHashTable *vectors; /* Expression -> the register that holds its lanes */
    unsigned lane;
} LanePrinter;

/* All that does not involve the target is still computed in vectors. */
static const char *replace_by_lane(Printer *printer, const Expression *expression)
{
    const LanePrinter *self = (LanePrinter *)printer;
    const Tiling *tiling = self->registers->tiling;
    if (!lanes_differ(tiling->band, tiling->transform, expression) ||
        lanes_read(tiling->band, expression, band_operand(tiling->band, printer->statement->target)))
        return NULL;
    const char *name = g_hash_table_lookup(self->vectors, expression);
    if (!name) {
        VectorPrinter whole = vector_printer(self->registers, printer->statement);
        name = name_lanes(&whole, expression, "terms");
        g_hash_table_insert(self->vectors, GSIZE_TO_POINTER((gsize)expression), GSIZE_TO_POINTER((gsize)name));
    }
    return writer_format(printer->writer, "%s[%u]", name, self->lane);
}

static void write_lanes_in_turn(Registers *registers, const Statement *statement)
{
    Writer *writer = registers->tiling->writer;
    g_autoptr(GHashTable) vectors = g_hash_table_new(NULL, NULL);
    LanePrinter self = {{writer, statement, replace_by_lane}, registers, vectors, 0};
    const char *repeated = registers_repeated_lanes(registers);
    for (; self.lane < registers->tiling->transform->lanes; self.lane++) {
        const char *assignment = print_assignment(&self.printer, print_access(writer, statement, statement->target));
        write_for_lane(writer, repeated, self.lane, assignment);
    }
}

static void write_all_lanes(Registers *registers, const Statement *statement)
{
    const Tiling *tiling = registers->tiling;
    VectorPrinter self = vector_printer(registers, statement);
    const Operand *target = band_operand(tiling->band, statement->target);
    const bool is_arithmetic = !statement->condition && statement->value->kind == EXPRESSION_BINARY &&
                               lanes_differ(tiling->band, tiling->transform, statement->value);
    const char *name = is_arithmetic ? registers_update(registers, target) : NULL;
    if (name) {
        writer_line(tiling->writer, "%s;", print_assignment(&self.printer, name));
        return;
    }
    const char *value = statement->condition ? print_choice(&self, statement->condition, statement->value,
                                                            registers_read(registers, target))
                                             : print_lanes(&self, statement->value);
    name = registers_update(registers, target);
    if (name)
        writer_line(tiling->writer, "%s = %s;", name, value);
    else
        registers_define(registers, target, value);
}

static const char **partial_sum(const Tiling *tiling, const Shape *shape, unsigned s, unsigned row, unsigned vector)
{
    return &shape->partial_sums[(s * shape->rows + row) * tiling->transform->vectors + vector];
}

static void write_lanes_apart(Registers *registers, unsigned s)
{
    const Tiling *tiling = registers->tiling;
    const Statement *statement = band_statement(tiling->band, s);
    VectorPrinter self = vector_printer(registers, statement);
    self.partial_sum = *partial_sum(tiling, registers->shape, s, registers->row, registers->vector);
    const char *value = print_expression(&self.printer, statement->value);
    const char *repeated = registers_repeated_lanes(registers);
    const ValueType type = statement->value->type;
    if (repeated)
        value = lanes_blend(tiling, type, fresh_lanes(tiling, type, repeated), value, self.partial_sum);
    writer_line(tiling->writer, "%s = %s;", self.partial_sum, value);
}

void write_statement_in_vectors(Registers *registers, unsigned s)
{
    const Tiling *tiling = registers->tiling;
    const Statement *statement = band_statement(tiling->band, s);
    if (registers->shape->partial_sums && *partial_sum(tiling, registers->shape, s, 0, 0))
        write_lanes_apart(registers, s);
    else if (lanes_run_in_turn(tiling->band, tiling->transform, statement))
        write_lanes_in_turn(registers, statement);
    else
        write_all_lanes(registers, statement);
}

void declare_partial_sums(const Tiling *tiling, Shape *shape)
{
    Writer *writer = tiling->writer;
    const Transform *transform = tiling->transform;
    const size_t statements = tiling->band->statements->len;
    shape->partial_sums = writer_allocate(writer, statements * shape->rows * transform->vectors * sizeof(char *));
    for (unsigned s = 0; s < statements; s++) {
        const Statement *statement = band_statement(tiling->band, s);
        const unsigned rows = lanes_sum_apart(tiling->band, transform, statement) ? shape->rows : 0;
        for (unsigned row = 0; row < rows; row++)
            for (unsigned vector = 0; vector < transform->vectors; vector++) {
                const char *name = writer_name(writer, statement->target->array->variable->name,
                                               writer_format(writer, "_sum_%u_%u", row, vector));
                writer_line(writer, "%s %s = {0};", vector_type(writer, statement->value->type, transform->lanes),
                            name);
                *partial_sum(tiling, shape, s, row, vector) = name;
            }
    }
}

static void write_row_sum(const Tiling *tiling, const Shape *shape, unsigned s, unsigned row)
{
    Writer *writer = tiling->writer;
    const Transform *transform = tiling->transform;
    const char *total = *partial_sum(tiling, shape, s, row, 0);
    for (unsigned vector = 1; vector < transform->vectors; vector++)
        writer_line(writer, "%s += %s;", total, *partial_sum(tiling, shape, s, row, vector));
    const char *lanes = writer_format(writer, "%s[0]", total);
    for (unsigned lane = 1; lane < transform->lanes; lane++)
        lanes = writer_format(writer, "%s + %s[%u]", lanes, total, lane);
    if (transform->jam > 1)
        writer_place(writer, tiling->band->depth + transform->jam_loop, point_plus(shape->row, row), 1);
    const Statement *statement = band_statement(tiling->band, s);
    writer_line(writer, "%s += %s;", print_access(writer, statement, statement->target), lanes);
}

void write_sums(const Tiling *tiling, const Shape *shape)
{
    for (unsigned s = 0; s < tiling->band->statements->len; s++)
        for (unsigned row = 0; row < shape->rows && *partial_sum(tiling, shape, s, 0, 0); row++)
            write_row_sum(tiling, shape, s, row);
}
