#include "nest/emit/vector_value.h"

#include "nest/emit/factors.h"
#include "nest/emit/types.h"
#include "nest/vector_form.h"

static bool differs(const VectorPrinter *self, const Expression *expression)
{
    return lanes_differ(self->registers->tiling->band, self->registers->tiling->transform, expression);
}

static unsigned lane_count(const VectorPrinter *self)
{
    return self->registers->tiling->transform->lanes;
}

static const char *vector_of(const VectorPrinter *self, ValueType type)
{
    return vector_type(self->printer.writer, type, lane_count(self));
}

static const char *mask_of(const VectorPrinter *self, ValueType type)
{
    return mask_type(self->printer.writer, type, lane_count(self));
}

/* An operand that is the same in all lanes must have exactly the lanes' type. */
static const char *print_uniform(const VectorPrinter *self, const Expression *expression)
{
    const Printer *printer = &self->printer;
    const Registers *registers = self->registers;
    const char *factor = print_factor(registers->tiling, registers->shape, registers->row, expression);
    if (factor)
        return factor;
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
    return writer_format(writer, "(%s * (%s)(%s) + %s)", lane_numbers(writer, expression->type, lane_count(self)),
                         value_type_name(expression->type), print_polynomial(writer, &stride),
                         print_uniform(self, expression));
}

/* Unlike adding 0, subtracting it keeps the sign of a zero. */
const char *print_lanes(VectorPrinter *self, const Expression *expression)
{
    const char *text = print_expression(&self->printer, expression);
    if (differs(self, expression))
        return text;
    return writer_format(self->printer.writer, "%s - (%s){0}", text, vector_of(self, expression->type));
}

const char *name_lanes(VectorPrinter *self, const Expression *expression, const char *stem)
{
    Writer *writer = self->printer.writer;
    const char *value = print_lanes(self, expression);
    const char *name = writer_name(writer, stem, "");
    writer_line(writer, "const %s %s = %s;", vector_of(self, expression->type), name, value);
    return name;
}

/* -1 in the lanes where the test holds and 0 in the others, as wide as `type`. */
static const char *print_mask(VectorPrinter *self, const Expression *test, ValueType type)
{
    Writer *writer = self->printer.writer;
    if (!differs(self, test)) {
        const char *text = print_expression(&(Printer){.writer = writer, .statement = self->printer.statement}, test);
        return writer_format(writer, "((%s) ? ~(%s){0} : (%s){0})", text, mask_of(self, type), mask_of(self, type));
    }
    if (expression_is_logical(test)) {
        const char *left = print_mask(self, test->operands[0], type);
        return test->count == 1 ? writer_format(writer, "~%s", left)
                                : writer_format(writer, "(%s %c %s)", left, test->text[0],
                                                print_mask(self, test->operands[1], type));
    }
    const bool compares = expression_compares(test);
    const Expression *left = compares ? test->operands[0] : test;
    const char *first = print_lanes(self, left);
    const char *mask = compares ? writer_format(writer, "((%s) %s (%s))", first, test->text,
                                                print_expression(&self->printer, test->operands[1]))
                                : writer_format(writer, "((%s) != 0)", first);
    if (left->type == type)
        return mask;
    return writer_format(writer, "__builtin_convertvector(%s, %s)", mask, mask_of(self, type));
}

const char *print_choice(VectorPrinter *self, const Expression *test, const Expression *chosen, const char *otherwise)
{
    const char *mask = print_mask(self, test, chosen->type);
    return lanes_blend(self->registers->tiling, chosen->type, mask, print_lanes(self, chosen), otherwise);
}

static const char *print_magnitude(VectorPrinter *self, const Expression *call)
{
    Writer *writer = self->printer.writer;
    const char *vector = vector_of(self, call->type), *mask = mask_of(self, call->type);
    if (value_type_is_floating(call->type))
        return writer_format(writer, "(%s)((%s)(%s) & ~((%s)((%s){0} + 1) ^ (%s)((%s){0} - 1)))", vector, mask,
                             print_lanes(self, call->operands[0]), mask, vector, mask, vector);
    const char *name = name_lanes(self, call->operands[0], "signed_value");
    return lanes_blend(self->registers->tiling, call->type, writer_format(writer, "%s < 0", name),
                       writer_format(writer, "-%s", name), name);
}

/* A NaN loses to a number. Between zeros of opposite signs C allows either; this takes the one that compilers do. */
static const char *print_extreme(VectorPrinter *self, const Expression *call, const char *beats)
{
    const unsigned varying = !differs(self, call->operands[0]);
    const char *one = name_lanes(self, call->operands[varying], "one");
    const char *other = name_lanes(self, call->operands[!varying], "other");
    const char *test = writer_format(self->printer.writer, "(%s %s %s) | (%s != %s)", one, beats, other, other, other);
    return lanes_blend(self->registers->tiling, call->type, test, one, other);
}

static const char *print_call_by_lane(VectorPrinter *self, const Expression *call)
{
    Writer *writer = self->printer.writer;
    const char *arguments[G_N_ELEMENTS(call->operands)];
    for (unsigned o = 0; o < call->count; o++)
        arguments[o] = differs(self, call->operands[o]) ? name_lanes(self, call->operands[o], "argument")
                                                        : print_uniform(self, call->operands[o]);
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned lane = 0; lane < lane_count(self); lane++) {
        g_string_append_printf(list, "%s(%s)%s(", lane > 0 ? ", " : "", scalar_type(writer, call->type), call->text);
        for (unsigned o = 0; o < call->count; o++) {
            g_string_append_printf(list, "%s%s", o > 0 ? ", " : "", arguments[o]);
            if (differs(self, call->operands[o]))
                g_string_append_printf(list, "[%u]", lane);
        }
        g_string_append_c(list, ')');
    }
    return writer_format(writer, "((%s){%s})", vector_of(self, call->type), list->str);
}

static const char *print_root(VectorPrinter *self, const Expression *call)
{
    Writer *writer = self->printer.writer;
    const char *value = print_lanes(self, call->operands[0]);
    const char *name = writer_name(writer, "root", "");
    writer_line(writer, "%s %s = %s;", vector_of(self, call->type), name, value);
    writer_line(writer, "%s(%s);", root_macro(writer, call->type, lane_count(self)), name);
    return name;
}

static const char *print_call(VectorPrinter *self, const Expression *call)
{
    switch (call_form(call)) {
    case CALL_MAGNITUDE:
        return print_magnitude(self, call);
    case CALL_LEAST:
        return print_extreme(self, call, "<");
    case CALL_GREATEST:
        return print_extreme(self, call, ">");
    case CALL_ROOT:
        return print_root(self, call);
    default:
        return print_call_by_lane(self, call);
    }
}

static const char *replace_by_vectors(Printer *printer, const Expression *expression)
{
    VectorPrinter *self = (VectorPrinter *)printer;
    const Band *band = self->registers->tiling->band;
    if (self->partial_sum && lanes_read(band, expression, band_operand(band, printer->statement->target)))
        return expression->kind == EXPRESSION_READ ? self->partial_sum : NULL;
    if (!differs(self, expression))
        return print_uniform(self, expression);
    if (expression_compares(expression) || expression_is_logical(expression))
        return writer_format(printer->writer, "(-(%s)%s)", vector_of(self, expression->type),
                             print_mask(self, expression, expression->type));
    switch (expression->kind) {
    case EXPRESSION_READ:
        return registers_read(self->registers, band_operand(band, expression->access));
    case EXPRESSION_INDEX:
        return print_index_lanes(self, expression);
    case EXPRESSION_CONDITIONAL:
        return print_choice(self, expression->operands[0], expression->operands[1],
                            print_lanes(self, expression->operands[2]));
    case EXPRESSION_CAST:
        return writer_format(printer->writer, "__builtin_convertvector(%s, %s)",
                             print_expression(printer, expression->operands[0]), vector_of(self, expression->type));
    case EXPRESSION_CALL:
        return print_call(self, expression);
    default:
        return NULL;
    }
}

VectorPrinter vector_printer(Registers *registers, const Statement *statement)
{
    return (VectorPrinter){.printer = {registers->tiling->writer, statement, replace_by_vectors},
                           .registers = registers};
}
