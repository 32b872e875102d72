#include "nest/emit/print.h"

#include "nest/emit/bounds.h"
#include "nest/emit/padding.h"
#include "nest/emit/types.h"

#include <string.h>

/* How a temporary is spelled where it was last declared. */
typedef struct {
    const char *name;
    Point first[MAX_DEPTH], extents[MAX_DEPTH];
} Home;

/* A product starts with a factor of type long, so that it cannot overflow an int. */
static void append_term(GString *text, const Term *term)
{
    const unsigned long magnitude =
        term->coefficient < 0 ? -(unsigned long)term->coefficient : (unsigned long)term->coefficient;
    const bool is_wide = term->degree > 0 && value_type_bytes(term->factors[term->degree - 1]->type) == sizeof(long);
    if (term->degree == 0)
        g_string_append_printf(text, "%lu", magnitude);
    else if (magnitude != 1)
        g_string_append_printf(text, "%lu%s * ", magnitude, is_wide ? "" : "L");
    else if (term->degree > 1 && !is_wide)
        g_string_append(text, "(long)");
    for (unsigned f = term->degree; f-- > 0;)
        g_string_append_printf(text, "%s%s", term->factors[f]->text, f > 0 ? " * " : "");
}

const char *print_polynomial(Writer *writer, const Polynomial *polynomial)
{
    g_assert(!polynomial->overflowed);
    g_autoptr(GString) text = g_string_new(polynomial->count == 0 ? "0" : "");
    for (unsigned t = 0; t < polynomial->count; t++)
        if (polynomial->terms[t].coefficient > 0 && polynomial->terms[t].degree > 0) {
            g_string_append(text, text->len > 0 ? " + " : "");
            append_term(text, &polynomial->terms[t]);
        }
    for (unsigned t = 0; t < polynomial->count; t++) {
        const Term *term = &polynomial->terms[t];
        if (term->coefficient < 0)
            g_string_append(text, text->len > 0 ? " - " : "-");
        else if (term->degree == 0)
            g_string_append(text, text->len > 0 ? " + " : "");
        else
            continue;
        append_term(text, term);
    }
    return writer_format(writer, "%s", text->str);
}

const char *print_point(Writer *writer, Point point)
{
    const Polynomial polynomial = point_polynomial(point);
    return print_polynomial(writer, &polynomial);
}

Polynomial print_bound_counters(const Writer *writer, const Statement *statement, const Polynomial *polynomial)
{
    Polynomial bound = *polynomial;
    for (unsigned depth = 0; depth < statement->depth; depth++) {
        const Variable *counter = statement->loops[depth]->counter;
        if (!polynomial_uses(&bound, counter))
            continue;
        const Polynomial stride = polynomial_stride(&bound, counter);
        Polynomial change = point_polynomial(writer->windows[depth].begin);
        polynomial_add_term(&change, &(Term){.coefficient = -1, .degree = 1, .factors = {counter}});
        change = polynomial_product(&stride, &change);
        polynomial_add(&bound, 1, &change);
    }
    return bound;
}

static const char *home_key(Writer *writer, const Temporary *temporary)
{
    return writer_format(writer, "temporary %u", temporary->array->variable->id);
}

static const char *print_temporary(Writer *writer, const Temporary *temporary)
{
    const Home *home = g_hash_table_lookup(writer->shared, home_key(writer, temporary));
    const char *index = NULL;
    for (unsigned s = 0; s < temporary->rank; s++) {
        const Polynomial offset = point_distance(home->first[s], writer->windows[temporary->depth + s].begin);
        const char *text = print_polynomial(writer, &offset);
        index = !index ? text
                       : writer_format(writer, strchr(index, ' ') ? "(%s) * %s + %s" : "%s * %s + %s", index,
                                       print_point(writer, home->extents[s]), text);
    }
    return index ? writer_format(writer, "%s[%s]", home->name, index) : home->name;
}

const char *print_access(Writer *writer, const Statement *statement, const Access *access)
{
    const Temporary *temporary = g_hash_table_lookup(writer->plan->temporaries, access->array);
    if (temporary && temporary->lodging)
        return print_access(writer, temporary->lodging, temporary->lodging->target);
    if (temporary)
        return print_temporary(writer, temporary);
    const char *padded = print_padded(writer, statement, access);
    if (padded)
        return padded;
    const char *text = access->array->variable->name;
    for (unsigned s = 0; s < access->array->variable->rank; s++) {
        const Polynomial subscript = print_bound_counters(writer, statement, &access->source_subscripts[s]);
        text = writer_format(writer, "%s[%s]", text, print_polynomial(writer, &subscript));
    }
    return text;
}

static const Expression *as_written(const Expression *expression)
{
    while (expression->kind == EXPRESSION_CAST && !expression->text)
        expression = expression->operands[0];
    return expression;
}

/* Only arithmetic goes without parentheses; compilers warn about most other mixtures. */
enum { BINDS_LOOSELY, BINDS_AS_SUM, BINDS_AS_PRODUCT, BINDS_AS_PREFIX, BINDS_TIGHTLY };

static int binding(const Expression *expression)
{
    switch (expression->kind) {
    case EXPRESSION_BINARY:
        if (strchr("*/%", expression->text[0]))
            return BINDS_AS_PRODUCT;
        return strchr("+-", expression->text[0]) ? BINDS_AS_SUM : BINDS_LOOSELY;
    case EXPRESSION_CONDITIONAL:
        return BINDS_LOOSELY;
    case EXPRESSION_UNARY:
        return BINDS_AS_PREFIX;
    default:
        return BINDS_TIGHTLY;
    }
}

static const char *print_operand(Printer *printer, const Expression *expression, int least_binding);

static const char *print_node(Printer *printer, const Expression *expression)
{
    Writer *writer = printer->writer;
    const char *operands[3] = {"", "", ""};
    const int own = binding(expression);
    for (unsigned o = 0; o < expression->count; o++) {
        const int needed = own == BINDS_LOOSELY ? BINDS_AS_PRODUCT : own + (o > 0 || own == BINDS_AS_PREFIX);
        operands[o] = print_operand(printer, expression->operands[o],
                                    expression->kind == EXPRESSION_CALL ? BINDS_LOOSELY : needed);
    }
    switch (expression->kind) {
    case EXPRESSION_READ:
        return print_access(writer, printer->statement, expression->access);
    case EXPRESSION_INDEX: {
        const Polynomial index = print_bound_counters(writer, printer->statement, expression->index);
        return writer_format(writer, "(%s)(%s)", value_type_name(expression->type), print_polynomial(writer, &index));
    }
    case EXPRESSION_UNARY:
        return writer_format(writer, operands[0][0] == '-' ? "%s(%s)" : "%s%s", expression->text, operands[0]);
    case EXPRESSION_BINARY:
        return writer_format(writer, "%s %s %s", operands[0], expression->text, operands[1]);
    case EXPRESSION_CONDITIONAL:
        return writer_format(writer, "%s ? %s : %s", operands[0], operands[1], operands[2]);
    case EXPRESSION_CAST:
        return writer_format(writer, "(%s)%s", expression->text, operands[0]);
    case EXPRESSION_CALL:
        return writer_format(writer, "%s(%s%s%s%s%s)", expression->text, operands[0], *operands[1] ? ", " : "",
                             operands[1], *operands[2] ? ", " : "", operands[2]);
    default:
        return expression->text;
    }
}

/* Implicit conversions are left to the compiler, so that they follow types that flags change. */
static const char *print_operand(Printer *printer, const Expression *expression, int least_binding)
{
    const char *replaced = printer->replace ? printer->replace(printer, expression) : NULL;
    if (replaced)
        return replaced;
    if (as_written(expression) != expression)
        return print_operand(printer, expression->operands[0], least_binding);
    const char *text = print_node(printer, expression);
    return binding(expression) < least_binding ? writer_format(printer->writer, "(%s)", text) : text;
}

const char *print_expression(Printer *printer, const Expression *expression)
{
    return print_operand(printer, expression, BINDS_LOOSELY);
}

static bool is_compound(const Expression *value, const Access *target)
{
    return value->kind == EXPRESSION_BINARY && as_written(value->operands[0])->kind == EXPRESSION_READ &&
           accesses_match(as_written(value->operands[0])->access, target) &&
           (value->text[1] ? strcmp(value->text, "<<") == 0 || strcmp(value->text, ">>") == 0
                           : !strchr("<>", value->text[0]));
}

const char *print_assignment(Printer *printer, const char *target)
{
    const Expression *value = printer->statement->value;
    const Expression *update = as_written(value);
    const bool has_replaced_casts = printer->replace && update != value;
    if (!has_replaced_casts && is_compound(update, printer->statement->target))
        return writer_format(printer->writer, "%s %s= %s", target, update->text,
                             print_expression(printer, update->operands[1]));
    return writer_format(printer->writer, "%s = %s", target, print_expression(printer, value));
}

void write_statement(Writer *writer, const Statement *statement)
{
    Printer printer = {.writer = writer, .statement = statement};
    const unsigned mark = writer_mark(writer);
    if (statement->condition)
        writer_open(writer, writer_format(writer, "if (%s)", print_expression(&printer, statement->condition)));
    writer_line(writer, "%s;", print_assignment(&printer, print_access(writer, statement, statement->target)));
    writer_close_to(writer, mark);
}

static void allocate_expanded(Writer *writer, const Temporary *temporary, Home *home)
{
    const Variable *variable = temporary->array->variable;
    const char *elements = "1.0";
    for (unsigned s = 0; s < temporary->rank; s++) {
        const Extent extent = bounds_extent(writer, temporary->statements, temporary->depth + s);
        home->first[s] = extent.first;
        home->extents[s] = extent.length;
        elements = writer_format(writer, "%s * (double)%s", elements, print_point(writer, extent.length));
    }
    home->name = writer_region_name(writer, variable->name, "_each");
    writer_add_buffer(writer, home->name, variable->type_text, elements + strlen("1.0 * "));
}

/* In some copies of a body the context rules statements out, and with them perhaps every use of a temporary. */
static bool may_go_unused(const Writer *writer, const Temporary *temporary)
{
    bool is_ruled_out = writer->plan->reshapings->len > 0;
    for (unsigned s = 0; s < temporary->statements->len && !is_ruled_out; s++) {
        isl_set *runs = isl_set_params(bounds_instances(writer, g_ptr_array_index(temporary->statements, s)));
        is_ruled_out = isl_set_is_disjoint(runs, writer->context) == isl_bool_true;
        isl_set_free(runs);
    }
    return is_ruled_out;
}

void write_temporaries(Writer *writer, const Part *part)
{
    for (unsigned t = 0; t < part->temporaries->len; t++) {
        const Temporary *temporary = g_ptr_array_index(part->temporaries, t);
        const Variable *variable = temporary->array->variable;
        Home *home = writer_allocate(writer, sizeof *home);
        if (temporary->lodging) {
            require_same_type(writer, variable, temporary->lodging->target->array->variable);
        } else if (temporary->rank > 0) {
            allocate_expanded(writer, temporary, home);
        } else {
            home->name = writer_name(writer, variable->name, "");
            writer_line(writer, "%s %s%s = 0;", variable->type_text, home->name,
                        may_go_unused(writer, temporary) ? " __attribute__((__unused__))" : "");
        }
        writer_share(writer, home_key(writer, temporary), home);
    }
}
