#include "nest/emit/vector_statement.h"

#include "nest/emit/print.h"
#include "nest/emit/types.h"

typedef struct {
    Printer printer;
    Registers *registers;
    /* For a statement whose lanes run in turn: */
    GHashTable *vectors; /* Expression -> the register that holds its lanes */
    unsigned lane;
    const char *partial_sum; /* for one whose lanes sum apart */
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

/* As a vector, even if all lanes have one value. Unlike adding 0, subtracting it keeps the sign of a zero. */
static const char *print_lanes(VectorPrinter *self, const Expression *expression)
{
    const Tiling *tiling = self->registers->tiling;
    const char *text = print_expression(&self->printer, expression);
    if (lanes_differ(tiling->band, tiling->transform, expression))
        return text;
    return writer_format(tiling->writer, "%s - (%s){0}", text,
                         vector_type(tiling->writer, expression->type, tiling->transform->lanes));
}

static const char *print_choice(VectorPrinter *self, const Expression *test, const Expression *chosen,
                                const char *otherwise)
{
    const char *mask = print_expression(&self->printer, test);
    return lanes_blend(self->registers->tiling, chosen->type, mask, print_lanes(self, chosen), otherwise);
}

static const char *replace_by_vectors(Printer *printer, const Expression *expression)
{
    VectorPrinter *self = (VectorPrinter *)printer;
    const Tiling *tiling = self->registers->tiling;
    if (self->partial_sum &&
        lanes_read(tiling->band, expression, band_operand(tiling->band, printer->statement->target)))
        return expression->kind == EXPRESSION_READ ? self->partial_sum : NULL;
    if (!lanes_differ(tiling->band, tiling->transform, expression))
        return print_uniform(printer, expression);
    switch (expression->kind) {
    case EXPRESSION_READ:
        return registers_read(self->registers, band_operand(tiling->band, expression->access));
    case EXPRESSION_INDEX:
        return print_index_lanes(self, expression);
    case EXPRESSION_CONDITIONAL:
        return print_choice(self, expression->operands[0], expression->operands[1],
                            print_lanes(self, expression->operands[2]));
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

/* Whether it decides a choice within `whole`, and so has no vector of its own. */
static bool is_test(const Expression *whole, const Expression *expression)
{
    bool is_found = whole->kind == EXPRESSION_CONDITIONAL && whole->operands[0] == expression;
    for (unsigned o = 0; o < whole->count && !is_found; o++)
        is_found = is_test(whole->operands[o], expression);
    return is_found;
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
    if (is_test(printer->statement->value, expression))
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
    VectorPrinter self = {{writer, statement, replace_by_lane}, registers, vectors, 0, NULL};
    const char *repeated = registers_repeated_lanes(registers);
    for (; self.lane < registers->tiling->transform->lanes; self.lane++) {
        const char *assignment = print_assignment(&self.printer, print_access(writer, statement, statement->target));
        if (repeated)
            writer_line(writer, "if (%s <= %u) { %s; }", repeated, self.lane, assignment);
        else
            writer_line(writer, "%s;", assignment);
    }
}

/* Printing one declares its mask, so it is printed only once. */
static bool has_choice(const Expression *expression)
{
    bool is_found = expression->kind == EXPRESSION_CONDITIONAL;
    for (unsigned o = 0; o < expression->count && !is_found; o++)
        is_found = has_choice(expression->operands[o]);
    return is_found;
}

static void write_all_lanes(Registers *registers, const Statement *statement)
{
    const Tiling *tiling = registers->tiling;
    VectorPrinter self = vector_printer(registers, statement);
    const Operand *target = band_operand(tiling->band, statement->target);
    const char *value = statement->condition ? print_choice(&self, statement->condition, statement->value,
                                                            registers_read(registers, target))
                                             : print_lanes(&self, statement->value);
    const char *name = registers_update(registers, target);
    if (!name)
        registers_define(registers, target, value);
    else if (!statement->condition && statement->value->kind == EXPRESSION_BINARY && !has_choice(statement->value) &&
             lanes_differ(tiling->band, tiling->transform, statement->value))
        writer_line(tiling->writer, "%s;", print_assignment(&self.printer, name));
    else
        writer_line(tiling->writer, "%s = %s;", name, value);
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
