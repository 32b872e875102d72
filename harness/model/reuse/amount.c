/* Puts a quantity in terms of the names that the user's code has for its unknowns, and prints it. */
#include "model/reuse/course.h"

#include <math.h>
#include <string.h>

struct Amount {
    const Quantity *bytes; /* in the analysed function's parameters, where it can be */
    const char *text, *code;
    bool is_constant, is_partial;
};

/* The share of the whole below which a term, or the lack of a size, does not matter. */
static const double negligible = 0.01;
enum { MAX_SHOWN = 5 }; /* terms of a text */

static Unknown *find_factor(const Quantity *quantity, bool (*is_wanted)(const Unknown *))
{
    for (unsigned t = 0; t < quantity->count; t++)
        for (unsigned f = 0; f < quantity->terms[t].degree; f++)
            if (is_wanted(quantity->terms[t].factors[f]))
                return quantity->terms[t].factors[f];
    return NULL;
}

/* With len = n * m, 8*n*m*k + 64 becomes 8*len*k + 64. */
static const Quantity *put_alias(const Quantity *quantity, const Quantity *value, const Quantity *alias)
{
    const Quantity *rest = NULL;
    const Quantity *multiple = quantity_divide(quantity, value, &rest);
    return multiple->count == 0 ? quantity
                                : quantity_add(rest, 1, quantity_product(put_alias(multiple, value, alias), alias));
}

static bool is_underived(const Unknown *size)
{
    return size->operation && !size->is_alias;
}

static Unknown *alias_new(Arena *arena, const char *name, double witness)
{
    Unknown *alias = unknown_new(arena, name, 0);
    alias->witness = witness;
    alias->is_alias = true;
    return alias;
}

/* Names that stand for one unknown go first. An operation becomes an alias too, for that on its operands' names. */
static const Quantity *in_terms_of(const Quantity *quantity, const Naming *names)
{
    Arena *arena = quantity->arena;
    for (int are_single = 1; are_single >= 0; are_single--)
        for (const Naming *naming = names; naming; naming = naming->next) {
            const Quantity *value = naming->value;
            if (!quantity_is_number(value) && (quantity_unknown(value) != NULL) == are_single)
                quantity = put_alias(quantity, value,
                                     quantity_of(arena, alias_new(arena, naming->name, quantity_value(value))));
        }
    for (const Unknown *size; (size = find_factor(quantity, is_underived));) {
        Unknown *alias = alias_new(arena, NULL, size->witness);
        alias->operation = size->operation;
        for (unsigned o = 0; o < 2; o++)
            alias->operands[o] = in_terms_of(size->operands[o], names);
        quantity = quantity_substitute(quantity, size, quantity_of(arena, alias));
    }
    return quantity;
}

static double value_of(const Quantity *quantity, GHashTable *sizes, bool with_witnesses);

/* One that is not known is 1, or its witness. */
static double value_of_size(const Unknown *size, GHashTable *sizes, bool with_witnesses)
{
    const long *given = size->is_alias && size->name && sizes ? g_hash_table_lookup(sizes, size->name) : NULL;
    const double value = given ? (double)*given
                         : size->operation
                             ? operation_value(size->operation, value_of(size->operands[0], sizes, with_witnesses),
                                               value_of(size->operands[1], sizes, with_witnesses))
                             : NAN;
    return !isnan(value) ? value : with_witnesses || size->kind >= WITNESS_INITIAL ? size->witness : 1;
}

static double value_of(const Quantity *quantity, GHashTable *sizes, bool with_witnesses)
{
    double sum = 0;
    for (unsigned t = 0; t < quantity->count; t++) {
        double product = quantity->terms[t].coefficient;
        for (unsigned f = 0; f < quantity->terms[t].degree; f++)
            product *= value_of_size(quantity->terms[t].factors[f], sizes, with_witnesses);
        sum += product;
    }
    return sum;
}

bool amount_evaluate(const Amount *amount, GHashTable *sizes, double *bytes)
{
    const double least = value_of(amount->bytes, sizes, false);
    *bytes = fmax(0, least);
    return fabs(value_of(amount->bytes, sizes, true) - least) <= negligible * fabs(least);
}

static void print_sum(GString *text, const Quantity *quantity, bool as_code);

static void print_operation(GString *text, const Unknown *size, bool as_code)
{
    g_autoptr(GString) left = g_string_new(NULL);
    g_autoptr(GString) right = g_string_new(NULL);
    print_sum(left, size->operands[0], as_code);
    print_sum(right, size->operands[1], as_code);
    if (size->operation != OPERATION_MINIMUM) {
        g_autofree char *symbol =
            string_take(clang_getBinaryOperatorKindSpelling((enum CXBinaryOperatorKind)size->operation));
        const bool are_bare = as_code || (size->operands[0]->count <= 1 && quantity_unknown(size->operands[1]));
        g_string_append_printf(text, are_bare ? "(%s %s %s)" : "((%s) %s (%s))", left->str, symbol, right->str);
    } else if (as_code) {
        g_string_append_printf(text, "(%s < %s ? %s : %s)", left->str, right->str, left->str, right->str);
    } else {
        g_string_append_printf(text, "min(%s, %s)", left->str, right->str);
    }
}

static void print_term(GString *text, const Monomial *term, bool as_code)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const double size = fabs(term->coefficient);
    g_ascii_formatd(number, sizeof number, as_code ? "%.15g" : size < 1000 && term->degree > 0 ? "%.3g" : "%.0f", size);
    const bool has_number = as_code || term->degree == 0 || strcmp(number, "1") != 0;
    if (has_number)
        g_string_append_printf(text, "%s%s", number, as_code && !strpbrk(number, ".e") ? ".0" : "");
    for (unsigned f = 0; f < term->degree; f++) {
        const Unknown *factor = term->factors[f];
        g_string_append(text, as_code ? " * " : has_number || f > 0 ? "*" : "");
        if (factor->operation)
            print_operation(text, factor, as_code);
        else if (as_code)
            g_string_append_printf(text, "(double)%s", factor->name);
        else
            g_string_append_printf(text, factor->name && strchr(factor->name, ' ') ? "(%s)" : "%s",
                                   factor->name ? factor->name : "?");
    }
}

static void print_sum(GString *text, const Quantity *quantity, bool as_code)
{
    const Monomial zero = {0};
    g_string_append(text, as_code ? "(" : "");
    for (unsigned t = 0; t < MAX(quantity->count, 1); t++) {
        if (!as_code && t == MAX_SHOWN) {
            g_string_append(text, " + ...");
            break;
        }
        const Monomial *term = quantity->count ? &quantity->terms[t] : &zero;
        g_string_append(text, term->coefficient < 0 ? (t > 0 ? " - " : "-") : t > 0 ? " + " : "");
        print_term(text, term, as_code);
    }
    g_string_append(text, as_code ? ")" : "");
}

/* People are spared the terms that a higher one in the same sizes outweighs. */
static const Quantity *leading_part(const Quantity *quantity)
{
    const Quantity *part = quantity;
    for (unsigned t = 0; t < quantity->count; t++) {
        const Monomial *term = &quantity->terms[t];
        bool is_outweighed = false;
        for (const Monomial *higher = quantity->terms; higher < term; higher++)
            is_outweighed |= monomial_divides(term, higher) &&
                             fabs(monomial_value(term)) < negligible * fabs(monomial_value(higher));
        if (is_outweighed)
            part = quantity_add(part, -1, quantity_of_term(quantity->arena, term));
    }
    return part;
}

static bool is_unspeakable(const Unknown *size)
{
    if (!size->operation)
        return !size->is_alias;
    return (size->operation != OPERATION_MINIMUM && size->operation != CXBinaryOperator_Div) ||
           find_factor(size->operands[0], is_unspeakable) || find_factor(size->operands[1], is_unspeakable);
}

const Amount *amount_new(const Quantity *bytes, const Naming *parameters, const Naming *names)
{
    Arena *arena = bytes->arena;
    Amount amount = {.bytes = in_terms_of(bytes, parameters)};
    g_autoptr(GString) text = g_string_new(NULL);
    print_sum(text, leading_part(amount.bytes), false);
    amount.text = arena_print(arena, "%s", text->str);

    const Quantity *local = in_terms_of(bytes, names);
    amount.is_partial = find_factor(local, is_unspeakable) != NULL;
    for (const Unknown *size; (size = find_factor(local, is_unspeakable));)
        local = quantity_substitute(local, size, quantity_number(arena, value_of_size(size, NULL, false)));
    print_sum(g_string_truncate(text, 0), local, true);
    amount.code = arena_print(arena, "%s", text->str);
    amount.is_constant = quantity_is_number(local);
    return arena_copy(arena, &amount, sizeof amount);
}

const char *amount_text(const Amount *amount)
{
    return amount->text;
}

const char *amount_code(const Amount *amount)
{
    return amount->code;
}

bool amount_is_constant(const Amount *amount)
{
    return amount->is_constant;
}

bool amount_is_partial(const Amount *amount)
{
    return amount->is_partial;
}
