#include "nest/read/reader.h"

#include <isl/val.h>

/* Past this many alternatives, isl's work on a condition grows out of hand. */
enum { MAX_PIECES = 24 };

isl_set *context_narrow(Reader *reader, isl_set *taken)
{
    isl_set *saved = reader->context;
    reader->context = isl_set_coalesce(isl_set_intersect(isl_set_copy(saved), taken));
    return saved;
}

void context_restore(Reader *reader, isl_set *saved)
{
    isl_set_free(reader->context);
    reader->context = saved;
}

static isl_set *outcome(isl_set *condition, bool truth)
{
    return truth ? isl_set_copy(condition) : isl_set_complement(isl_set_copy(condition));
}

static isl_pw_aff *read_where(Reader *reader, const Node *node, isl_set *condition, bool truth)
{
    isl_set *saved = context_narrow(reader, outcome(condition, truth));
    isl_pw_aff *value = bound_read(reader, node);
    context_restore(reader, saved);
    return value ? isl_pw_aff_intersect_domain(value, outcome(condition, truth)) : NULL;
}

static isl_pw_aff *read_choice(Reader *reader, const Node *node)
{
    g_autoptr(isl_set) condition = condition_read(reader, node->children[0]);
    g_autoptr(isl_pw_aff) then = condition ? read_where(reader, node->children[1], condition, true) : NULL;
    isl_pw_aff *otherwise = then ? read_where(reader, node->children[2], condition, false) : NULL;
    return otherwise ? isl_pw_aff_union_add(g_steal_pointer(&then), otherwise) : NULL;
}

static isl_pw_aff *read_division(Reader *reader, const Node *node)
{
    long number = 0;
    if (!index_read_number(reader, node->children[1], &number))
        return NULL;
    const bool is_shift = node->binary == CXBinaryOperator_Shr;
    if (is_shift ? number < 0 || number > 62 : number <= 0) {
        refuse(reader, node->line, "%s divides by no positive number; check the divisor", reader_quote(reader, node));
        return NULL;
    }
    isl_pw_aff *dividend = bound_read(reader, node->children[0]);
    if (!dividend)
        return NULL;
    isl_val *divisor = isl_val_int_from_si(reader->isl, is_shift ? 1L << number : number);
    if (is_shift)
        return isl_pw_aff_floor(isl_pw_aff_scale_down_val(dividend, divisor));
    isl_pw_aff *constant = isl_pw_aff_val_on_domain(isl_set_universe(isl_set_get_space(reader->context)), divisor);
    return (node->binary == CXBinaryOperator_Div ? isl_pw_aff_tdiv_q : isl_pw_aff_tdiv_r)(dividend, constant);
}

/* x & 7 is x modulo 8. */
static isl_pw_aff *read_mask(Reader *reader, const Node *node)
{
    long mask = 0;
    if (!index_read_number(reader, node->children[1], &mask) || mask < 0 || mask > G_MAXINT || (mask & (mask + 1))) {
        refuse(reader, node->line, "%s is not affine; use / and %% by constants", reader_quote(reader, node));
        return NULL;
    }
    isl_pw_aff *value = bound_read(reader, node->children[0]);
    return value ? isl_pw_aff_mod_val(value, isl_val_int_from_si(reader->isl, mask + 1)) : NULL;
}

static isl_pw_aff *read_arithmetic(Reader *reader, const Node *node)
{
    g_autoptr(isl_pw_aff) left = bound_read(reader, node->children[0]);
    g_autoptr(isl_pw_aff) right = left ? bound_read(reader, node->children[1]) : NULL;
    if (!right)
        return NULL;
    if (node->binary != CXBinaryOperator_Mul)
        return (node->binary == CXBinaryOperator_Add ? isl_pw_aff_add : isl_pw_aff_sub)(g_steal_pointer(&left),
                                                                                        g_steal_pointer(&right));
    if (isl_pw_aff_is_cst(left) || isl_pw_aff_is_cst(right))
        return isl_pw_aff_mul(g_steal_pointer(&left), g_steal_pointer(&right));
    long factor = 0;
    if (index_read_number(reader, node->children[1], &factor))
        return isl_pw_aff_scale_val(g_steal_pointer(&left), isl_val_int_from_si(reader->isl, factor));
    if (index_read_number(reader, node->children[0], &factor))
        return isl_pw_aff_scale_val(g_steal_pointer(&right), isl_val_int_from_si(reader->isl, factor));
    refuse(reader, node->line, "%s is not affine; multiply an iterator only by constants in a bound or condition",
           reader_quote(reader, node));
    return NULL;
}

/* What is not a polynomial; on failure, the polynomial's refusal stands unless an operand has a better one. */
static isl_pw_aff *read_piecewise(Reader *reader, const Node *node)
{
    if (node->kind == CXCursor_ConditionalOperator)
        return read_choice(reader, node);
    if (node->is_implicit || node->kind == CXCursor_CStyleCastExpr)
        return bound_read(reader, node->children[node->count - 1]);
    if (node->unary == CXUnaryOperator_Minus) {
        isl_pw_aff *operand = bound_read(reader, node->children[0]);
        return operand ? isl_pw_aff_neg(operand) : NULL;
    }
    switch (node->binary) {
    case CXBinaryOperator_Add:
    case CXBinaryOperator_Sub:
    case CXBinaryOperator_Mul:
        return read_arithmetic(reader, node);
    case CXBinaryOperator_Div:
    case CXBinaryOperator_Rem:
    case CXBinaryOperator_Shr:
        return read_division(reader, node);
    case CXBinaryOperator_And:
        return read_mask(reader, node);
    default:
        return NULL;
    }
}

static bool check_pieces(Reader *reader, const Node *node, isl_size pieces)
{
    return pieces <= MAX_PIECES || refuse(reader, node->line, "%s has more than %d cases; split the loop",
                                          reader_quote(reader, node), MAX_PIECES);
}

isl_pw_aff *bound_read(Reader *reader, const Node *node)
{
    node = reader_strip(reader, node);
    Polynomial polynomial;
    if (index_read(reader, node, &polynomial)) {
        if (index_make_affine(reader, &polynomial))
            return index_to_isl(reader, &polynomial);
        refuse(reader, node->line, "%s is not affine; use sums of iterators and sizes", reader_quote(reader, node));
    }
    g_autoptr(isl_pw_aff) value = data_type_is_integer(&node->type) ? read_piecewise(reader, node) : NULL;
    if (!value || !check_pieces(reader, node, isl_pw_aff_n_piece(value)))
        return NULL;
    if (node->is_implicit || node->kind == CXCursor_CStyleCastExpr || value_type_is_unsigned(node->type.element))
        index_require_fit(reader, isl_pw_aff_copy(value), node->type.element);
    return g_steal_pointer(&value);
}

static isl_set *read_comparison(Reader *reader, const Node *node)
{
    static isl_set *(*const compare[])(isl_pw_aff *, isl_pw_aff *) = {
        [CXBinaryOperator_LT] = isl_pw_aff_lt_set, [CXBinaryOperator_GT] = isl_pw_aff_gt_set,
        [CXBinaryOperator_LE] = isl_pw_aff_le_set, [CXBinaryOperator_GE] = isl_pw_aff_ge_set,
        [CXBinaryOperator_EQ] = isl_pw_aff_eq_set, [CXBinaryOperator_NE] = isl_pw_aff_ne_set,
    };
    g_autoptr(isl_pw_aff) left = bound_read(reader, node->children[0]);
    isl_pw_aff *right = left ? bound_read(reader, node->children[1]) : NULL;
    return right ? compare[node->binary](g_steal_pointer(&left), right) : NULL;
}

static isl_set *read_logical(Reader *reader, const Node *node)
{
    const bool is_and = node->binary == CXBinaryOperator_LAnd;
    g_autoptr(isl_set) left = condition_read(reader, node->children[0]);
    if (!left)
        return NULL;
    isl_set *saved = context_narrow(reader, outcome(left, is_and));
    isl_set *right = condition_read(reader, node->children[1]);
    context_restore(reader, saved);
    return right ? (is_and ? isl_set_intersect : isl_set_union)(g_steal_pointer(&left), right) : NULL;
}

static isl_set *read_test(Reader *reader, const Node *node)
{
    if (!is_named_constant(reader, node)) {
        if (node->binary >= CXBinaryOperator_LT && node->binary <= CXBinaryOperator_NE)
            return read_comparison(reader, node);
        if (node->binary == CXBinaryOperator_LAnd || node->binary == CXBinaryOperator_LOr)
            return read_logical(reader, node);
        if (node->unary == CXUnaryOperator_LNot) {
            isl_set *operand = condition_read(reader, node->children[0]);
            return operand ? isl_set_complement(operand) : NULL;
        }
    }
    isl_pw_aff *value = bound_read(reader, node);
    return value ? isl_pw_aff_non_zero_set(value) : NULL;
}

isl_set *condition_read(Reader *reader, const Node *node)
{
    isl_set *test = read_test(reader, reader_strip(reader, node));
    g_autoptr(isl_set) simple = test ? isl_set_coalesce(test) : NULL;
    return simple && check_pieces(reader, node, isl_set_n_basic_set(simple)) ? g_steal_pointer(&simple) : NULL;
}

isl_set *context_assume(Reader *reader, const Node *condition, bool truth)
{
    condition = reader_strip(reader, condition);
    g_autoptr(isl_set) affine = is_index(reader, condition) ? condition_read(reader, condition) : NULL;
    if (affine)
        return context_narrow(reader, outcome(affine, truth));
    if (condition->binary != (truth ? CXBinaryOperator_LAnd : CXBinaryOperator_LOr) ||
        is_named_constant(reader, condition))
        return isl_set_copy(reader->context);
    isl_set *saved = context_assume(reader, condition->children[0], truth);
    isl_set_free(context_assume(reader, condition->children[1], truth));
    return saved;
}
