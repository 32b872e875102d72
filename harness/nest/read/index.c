/* A polynomial read from a signed expression equals it, as overflow would be undefined. One read from an unsigned
 * expression equals it modulo the type's range, and exactly where it fits the type: the region assumes that it does
 * wherever the difference could show. */
#include "nest/read/reader.h"

#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

static bool is_counter_product(const Term *term)
{
    for (unsigned f = 0; f < term->degree; f++)
        if (term->factors[f]->storage == STORAGE_COUNTER)
            return term->degree > 1;
    return false;
}

static const Variable *product_size(Reader *reader, const Term *term)
{
    g_autoptr(GString) name = g_string_new(term->factors[0]->name);
    g_autoptr(GString) text = g_string_new(g_str_has_prefix(term->factors[0]->text, "(long)") ? "(" : "((long)");
    g_string_append(text, term->factors[0]->text);
    for (unsigned f = 1; f < term->degree; f++) {
        g_string_append_printf(name, " * %s", term->factors[f]->name);
        g_string_append_printf(text, " * %s", term->factors[f]->text);
    }
    g_string_append_c(text, ')');
    return reader_constant(reader, name->str, text->str, VALUE_I64, (SizeOrigin){.product = *term});
}

bool index_make_affine(Reader *reader, Polynomial *value)
{
    for (unsigned t = 0; t < value->count; t++)
        if (is_counter_product(&value->terms[t]))
            return false;
    Polynomial affine = {.overflowed = value->overflowed};
    for (unsigned t = 0; t < value->count; t++) {
        Term term = value->terms[t];
        if (term.degree > 1)
            term = (Term){.coefficient = term.coefficient, .degree = 1, .factors = {product_size(reader, &term)}};
        polynomial_add_term(&affine, &term);
    }
    *value = affine;
    return !affine.overflowed;
}

isl_pw_aff *index_to_isl(const Reader *reader, const Polynomial *affine)
{
    g_autoptr(isl_space) space = isl_set_get_space(reader->context);
    return isl_pw_aff_from_aff(polynomial_on_space(affine, space, reader->loops));
}

/* Where the value is above `limit`, or below it for a negative sign. */
static isl_set *beyond(isl_pw_aff *value, long limit, int sign)
{
    isl_val *constant = isl_val_neg(isl_val_int_from_si(isl_pw_aff_get_ctx(value), limit));
    isl_pw_aff *excess = isl_pw_aff_add_constant_val(isl_pw_aff_copy(value), constant);
    return isl_pw_aff_pos_set(sign < 0 ? isl_pw_aff_neg(excess) : excess);
}

static void note_wrap(Reader *reader, isl_set *points)
{
    points = isl_set_intersect(points, isl_set_copy(reader->context));
    reader->wraps = reader->wraps ? isl_set_union(reader->wraps, points) : points;
}

void index_require_fit(Reader *reader, isl_pw_aff *value, ValueType type)
{
    /* No loop gets as far as 2^63. */
    if (type != VALUE_I64)
        note_wrap(reader, beyond(value, integer_minimum(type), -1));
    if (value_type_bytes(type) < sizeof(long))
        note_wrap(reader, beyond(value, integer_maximum(type), 1));
    isl_pw_aff_free(value);
}

/* isl cannot bound i * n + j, so bound each factor. Unsigned, such a subscript is taken not to go below 0. */
static void require_small_factors(Reader *reader, const Polynomial *value, ValueType type)
{
    double weight = 0;
    for (unsigned t = 0; t < value->count; t++)
        weight += value->terms[t].degree > 0 ? fabs((double)value->terms[t].coefficient) : 0;
    const Term *last = &value->terms[value->count - 1];
    const double room = (double)integer_maximum(type) - (last->degree == 0 ? fabs((double)last->coefficient) : 0);
    const long limit = room < 0 ? -1 : (long)pow(room / weight, 1.0 / value->terms[0].degree) - 1;
    for (unsigned t = 0; t < value->count; t++)
        for (unsigned f = 0; f < value->terms[t].degree; f++) {
            const Polynomial factor = polynomial_variable(value->terms[t].factors[f]);
            g_autoptr(isl_pw_aff) each = index_to_isl(reader, &factor);
            note_wrap(reader, isl_set_union(beyond(each, limit, 1), beyond(each, -limit, -1)));
        }
}

static void require_fit(Reader *reader, const Polynomial *value, ValueType type)
{
    Polynomial affine = *value;
    if (index_make_affine(reader, &affine))
        index_require_fit(reader, index_to_isl(reader, &affine), type);
    else if (value_type_bytes(type) < sizeof(long))
        require_small_factors(reader, value, type);
}

isl_set *index_possible_sizes(const Reader *reader)
{
    g_autoptr(isl_space) space = isl_space_set_alloc(reader->isl, 0, 0);
    isl_set *possible = isl_set_universe(isl_space_copy(space));
    for (unsigned s = 0; s < reader->region->sizes->len; s++) {
        const Variable *size = reader->region->sizes->pdata[s];
        const Polynomial polynomial = polynomial_variable(size);
        g_autoptr(isl_pw_aff) value = isl_pw_aff_from_aff(polynomial_on_space(&polynomial, space, NULL));
        possible = isl_set_align_params(possible, isl_pw_aff_get_space(value));
        if (value_type_bytes(size->type) < sizeof(long)) {
            possible = isl_set_subtract(possible, beyond(value, integer_minimum(size->type), -1));
            possible = isl_set_subtract(possible, beyond(value, integer_maximum(size->type), 1));
        }
    }
    return isl_set_params(possible);
}

bool index_settle(Reader *reader, isl_set *points, const Node *node)
{
    if (!reader->wraps)
        return true;
    isl_set *wraps = isl_set_intersect(g_steal_pointer(&reader->wraps), isl_set_copy(points));
    g_autoptr(isl_set) bad = isl_set_remove_divs(isl_set_params(wraps));
    if (isl_set_is_empty(bad))
        return true;
    Region *region = reader->region;
    g_autoptr(isl_set) runs = isl_set_intersect(isl_set_params(isl_set_copy(points)), index_possible_sizes(reader));
    runs = isl_set_intersect(runs, isl_set_copy(region->assumption));
    region->assumption = isl_set_coalesce(isl_set_subtract(region->assumption, isl_set_copy(bad)));
    return isl_set_is_empty(runs) || !isl_set_is_subset(runs, bad) ||
           refuse(reader, node->line, "%s wraps round or never ends; use int or long, and a test such as i < n",
                  reader_quote(reader, node));
}

static bool read_modular(Reader *reader, const Node *node, Polynomial *value);

static bool read_conversion(Reader *reader, const Node *node, Polynomial *value)
{
    const Node *operand = node->children[node->count - 1];
    if (!read_modular(reader, operand, value))
        return false;
    const ValueType from = operand->type.element;
    const ValueType to = node->type.element;
    const bool widens = value_type_bytes(to) > value_type_bytes(from);
    if (widens && value_type_is_unsigned(from))
        require_fit(reader, value, from);
    else if (!widens && from != to && !value_type_is_unsigned(to))
        require_fit(reader, value, to);
    return true;
}

static bool has_counter(const Polynomial *value)
{
    for (unsigned t = 0; t < value->count; t++)
        for (unsigned f = 0; f < value->terms[t].degree; f++)
            if (value->terms[t].factors[f]->storage == STORAGE_COUNTER)
                return true;
    return false;
}

static void guess_stride(Reader *reader, const Node *node, Polynomial *stride, const Polynomial *other)
{
    enum { LONGEST_STRIDE = 4 };
    long number = 0;
    if (reader->guess >= GUESS_STRIDES && has_counter(other) && !has_counter(stride) &&
        guess_value(reader, node, &number) && labs(number) <= LONGEST_STRIDE &&
        index_read_number(reader, node, &number))
        *stride = polynomial_constant(number);
}

static bool read_binary(Reader *reader, const Node *node, Polynomial *value)
{
    Polynomial right;
    if (!read_modular(reader, node->children[0], value) || !read_modular(reader, node->children[1], &right))
        return false;
    if (node->binary != CXBinaryOperator_Mul) {
        polynomial_add(value, node->binary == CXBinaryOperator_Add ? 1 : -1, &right);
        return true;
    }
    guess_stride(reader, node->children[0], value, &right);
    guess_stride(reader, node->children[1], &right, value);
    *value = polynomial_product(value, &right);
    return true;
}

static bool read_scaled(Reader *reader, const Node *operand, long scale, Polynomial *value)
{
    Polynomial unscaled;
    *value = (Polynomial){0};
    if (!read_modular(reader, operand, &unscaled))
        return false;
    polynomial_add(value, scale, &unscaled);
    return true;
}

static bool read_name(Reader *reader, const Node *node, Polynomial *value)
{
    const OpenLoop *loop = reader_loop_of(reader, node->declared);
    if (loop) {
        *value = loop->value;
        return true;
    }
    if (reader_changes(reader, node->declared))
        return refuse(reader, node->line,
                      "`%s` is in a bound or subscript, and the loops change it; compute it from the iterators",
                      node->declared->name);
    const Node *meaning = guess_meaning(reader, node);
    if (meaning)
        return read_modular(reader, meaning, value);
    const Variable *size = reader_size(reader, node);
    if (size)
        *value = polynomial_variable(size);
    return size;
}

static bool is_literal(const Reader *reader, const Node *node)
{
    for (unsigned n = node->index; n <= node->last; n++) {
        const Node *inner = syntax_node(reader->source->syntax, n);
        if (inner->macro || inner->kind == CXCursor_DeclRefExpr)
            return false;
    }
    return true;
}

static bool read_invariant(Reader *reader, const Node *node, Polynomial *value)
{
    long number = 0;
    if (is_literal(reader, node) && node_constant(node, &number)) {
        *value = polynomial_constant(number);
        return true;
    }
    const char *text = invariant_text(reader, node);
    *value = polynomial_variable(reader_constant(reader, node->macro ? node->macro : text,
                                                 reader_print(reader, "(long)%s", text), node->type.element,
                                                 (SizeOrigin){.node = node}));
    return true;
}

static bool refuse_index(Reader *reader, const Node *node)
{
    const Node *bare = node_bare(node);
    if (bare->kind == CXCursor_ArraySubscriptExpr || bare->unary == CXUnaryOperator_Deref)
        return refuse(reader, node->line, "a bound or subscript depends on the data %s; use only iterators and sizes",
                      reader_quote(reader, node));
    if (bare->kind == CXCursor_CallExpr || bare->kind == CXCursor_MemberRefExpr || node_is_assignment(bare))
        return refuse_construct(reader, bare);
    if (bare->declared && bare->declared->type.is_volatile)
        return refuse(reader, node->line, "`%s` is volatile; copy it to a local before the loops",
                      bare->declared->name);
    return refuse(reader, node->line, "%s is not affine; use sums of integer iterators and sizes",
                  reader_quote(reader, node));
}

static bool read_operation(Reader *reader, const Node *node, Polynomial *value)
{
    enum { MAX_SHIFT = 30 };
    long shift = 0;
    if (is_named_constant(reader, node))
        return read_invariant(reader, node, value);
    if (node->declared)
        return read_name(reader, node, value);
    if ((node->is_implicit || node->kind == CXCursor_CStyleCastExpr) &&
        data_type_is_integer(&node->children[node->count - 1]->type))
        return read_conversion(reader, node, value);
    if (node->binary == CXBinaryOperator_Add || node->binary == CXBinaryOperator_Sub ||
        node->binary == CXBinaryOperator_Mul)
        return read_binary(reader, node, value);
    if (node->unary == CXUnaryOperator_Minus || node->unary == CXUnaryOperator_Plus)
        return read_scaled(reader, node->children[0], node->unary == CXUnaryOperator_Plus ? 1 : -1, value);
    if (is_invariant(reader, node))
        return read_invariant(reader, node, value);
    if (node->binary == CXBinaryOperator_Shl && index_read_number(reader, node->children[1], &shift) && shift >= 0 &&
        shift <= MAX_SHIFT)
        return read_scaled(reader, node->children[0], 1L << shift, value);
    return refuse_index(reader, node);
}

static bool read_modular(Reader *reader, const Node *node, Polynomial *value)
{
    *value = (Polynomial){0};
    node = reader_strip(reader, node);
    if (!data_type_is_integer(&node->type))
        return refuse_index(reader, node);
    return read_operation(reader, node, value) &&
           (!value->overflowed ||
            refuse(reader, node->line, "%s has too many or too large terms; simplify it", reader_quote(reader, node)));
}

bool index_read(Reader *reader, const Node *node, Polynomial *value)
{
    if (!read_modular(reader, node, value))
        return false;
    if (value_type_is_unsigned(node->type.element))
        require_fit(reader, value, node->type.element);
    return true;
}

bool index_read_offset(Reader *reader, const Node *node, Polynomial *value)
{
    return node->type.element == VALUE_U64 ? read_modular(reader, node, value) : index_read(reader, node, value);
}

bool index_read_number(Reader *reader, const Node *node, long *value)
{
    Polynomial symbolic;
    if (!index_read(reader, node, &symbolic))
        return false;
    if (polynomial_is_constant(&symbolic, value))
        return true;
    const bool is_known = node_constant(reader_strip(reader, node), value) || guess_value(reader, node, value);
    if (!is_known || has_counter(&symbolic) || !index_make_affine(reader, &symbolic))
        return refuse(reader, node->line, "the step or divisor %s is not a constant; make it a literal or a macro",
                      reader_quote(reader, node));
    const Polynomial number = polynomial_constant(*value);
    isl_set *holds = isl_pw_aff_eq_set(index_to_isl(reader, &symbolic), index_to_isl(reader, &number));
    reader->region->assumption = isl_set_intersect(reader->region->assumption, isl_set_params(holds));
    return true;
}
