#include "nest/read/evaluate.h"

#include "nest/read/flow.h"
#include "nest/read/reader.h"

/* Locals that are defined by other locals can multiply the work. */
enum { MAX_STEPS = 2000 };

typedef struct {
    const Valuation *valuation;
    unsigned steps;
} Evaluation;

static const Range unknown = {0};

static Range evaluate(Evaluation *evaluation, const Node *node);

static Range exactly(long value)
{
    return (Range){true, value, value};
}

bool range_is_exact(Range range)
{
    return range.is_known && range.low == range.high;
}

Range range_hull(Range one, Range other)
{
    return (Range){one.is_known && other.is_known, MIN(one.low, other.low), MAX(one.high, other.high)};
}

Range range_apply(enum CXBinaryOperatorKind operation, long left, long right)
{
    long result = 0;
    switch (operation) {
    case CXBinaryOperator_Add:
        return __builtin_add_overflow(left, right, &result) ? unknown : exactly(result);
    case CXBinaryOperator_Sub:
        return __builtin_sub_overflow(left, right, &result) ? unknown : exactly(result);
    case CXBinaryOperator_Mul:
        return __builtin_mul_overflow(left, right, &result) ? unknown : exactly(result);
    case CXBinaryOperator_Div:
        return right > 0 ? exactly(left / right) : unknown;
    case CXBinaryOperator_Rem:
        return right > 0 ? exactly(left % right) : unknown;
    case CXBinaryOperator_Shl:
        return right >= 0 && right < 63 ? range_apply(CXBinaryOperator_Mul, left, 1L << right) : unknown;
    case CXBinaryOperator_Shr:
        return right >= 0 && right < 63 ? exactly(left >> right) : unknown;
    case CXBinaryOperator_LT:
        return exactly(left < right);
    case CXBinaryOperator_GT:
        return exactly(left > right);
    case CXBinaryOperator_LE:
        return exactly(left <= right);
    case CXBinaryOperator_GE:
        return exactly(left >= right);
    case CXBinaryOperator_EQ:
        return exactly(left == right);
    case CXBinaryOperator_NE:
        return exactly(left != right);
    case CXBinaryOperator_And:
        return exactly(left & right);
    case CXBinaryOperator_Or:
        return exactly(left | right);
    case CXBinaryOperator_LAnd:
        return exactly(left && right);
    case CXBinaryOperator_LOr:
        return exactly(left || right);
    default:
        return unknown;
    }
}

Range range_combine(enum CXBinaryOperatorKind operation, Range left, Range right)
{
    if (range_is_exact(left) && range_is_exact(right))
        return range_apply(operation, left.low, right.low);
    if (!left.is_known || !right.is_known)
        return unknown;
    if (operation == CXBinaryOperator_Rem)
        return (Range){left.low >= 0 && right.low > 0, 0, MIN(left.high, right.high - (right.high > 0))};
    if (operation == CXBinaryOperator_And)
        return (Range){left.low >= 0 && right.low >= 0, 0, MIN(left.high, right.high)};
    if (operation > CXBinaryOperator_GE)
        return unknown;
    /* The rest are monotonic in each operand, so the corners bound them. */
    return range_hull(
        range_hull(range_apply(operation, left.low, right.low), range_apply(operation, left.low, right.high)),
        range_hull(range_apply(operation, left.high, right.low), range_apply(operation, left.high, right.high)));
}

/* The last value that passes `iterator < end` or the like. */
static Range last_iterate(Evaluation *evaluation, const LoopHeader *header, const Node *test)
{
    test = node_bare(test);
    if (test->binary == CXBinaryOperator_LAnd) {
        const Range left = last_iterate(evaluation, header, test->children[0]);
        return left.is_known ? left : last_iterate(evaluation, header, test->children[1]);
    }
    if (header->steps_in_test)
        return evaluate(evaluation, test->children[1]);
    const bool rises = header->sign > 0;
    const bool is_strict = test->binary == (rises ? CXBinaryOperator_LT : CXBinaryOperator_GT);
    if ((!is_strict && test->binary != (rises ? CXBinaryOperator_LE : CXBinaryOperator_GE)) ||
        node_bare(test->children[0])->declared != header->iterator)
        return unknown;
    return range_combine(CXBinaryOperator_Sub, evaluate(evaluation, test->children[1]),
                         exactly(is_strict ? header->sign : 0));
}

static Range evaluate_iterator(Evaluation *evaluation, const LoopHeader *header)
{
    const Range step = header->step ? evaluate(evaluation, header->step) : exactly(1);
    const Range first =
        range_combine(CXBinaryOperator_Sub, evaluate(evaluation, header->start), exactly(header->steps_in_test));
    const Range last = last_iterate(evaluation, header, header->test);
    if (!step.is_known || step.low <= 0 || !first.is_known || !last.is_known)
        return unknown;
    if (header->sign < 0)
        return (Range){true, MIN(last.low, first.high), first.high};
    Range span = range_combine(CXBinaryOperator_Sub, exactly(MAX(last.high, first.low)), exactly(first.low));
    if (range_is_exact(first) && range_is_exact(step))
        span.high -= span.high % step.low;
    return (Range){span.is_known, first.low, first.low + span.high};
}

static Range evaluate_global(const Valuation *valuation, const Declared *global)
{
    const Node declaration = {.cursor = clang_getCursorDefinition(global->cursor)};
    const long *given = g_hash_table_lookup(valuation->parameters, global->name);
    if (given)
        return exactly(*given);
    long value = 0;
    const bool is_known = (global->type.is_const || valuation->globals_are_pristine) &&
                          !clang_Cursor_isNull(declaration.cursor) && node_constant(&declaration, &value);
    return is_known ? exactly(value) : unknown;
}

static Range evaluate_name(Evaluation *evaluation, const Node *name)
{
    const Declared *declared = name->declared;
    const Node *body = evaluation->valuation->function->source->syntax->body;
    for (const Node *outer = name->parent; outer && !declared->escapes; outer = outer->parent) {
        LoopHeader header;
        if (node_loop_header(outer, &header) && header.iterator == declared && node_contains(header.body, name))
            return evaluate_iterator(evaluation, &header);
    }
    if (declared->node && !declared->is_parameter && !declared->is_static) {
        const Node *value = flow_only_value(declared);
        return value ? evaluate(evaluation, value) : unknown;
    }
    if (name->index > body->index &&
        flow_writes(declared, body->index, body->last) > (declared->node && declared->is_static))
        return unknown;
    if (declared->is_static)
        return evaluate_global(evaluation->valuation, declared);
    const long *value = g_hash_table_lookup(evaluation->valuation->parameters, declared->name);
    return value ? exactly(*value) : unknown;
}

static Range evaluate_choice(Evaluation *evaluation, const Node *node)
{
    const Range test = evaluate(evaluation, node->children[0]);
    if (range_is_exact(test))
        return evaluate(evaluation, node->children[test.low ? 1 : 2]);
    return range_hull(evaluate(evaluation, node->children[1]), evaluate(evaluation, node->children[2]));
}

static Range evaluate_operation(Evaluation *evaluation, const Node *node)
{
    long value = 0;
    if (node->declared)
        return evaluate_name(evaluation, node);
    if (node_constant(node, &value))
        return exactly(value);
    if (node->kind == CXCursor_ConditionalOperator)
        return evaluate_choice(evaluation, node);
    if (node->binary)
        return range_combine(node->binary, evaluate(evaluation, node->children[0]),
                             evaluate(evaluation, node->children[1]));
    if (node->unary == CXUnaryOperator_Minus || node->unary == CXUnaryOperator_Not)
        return range_combine(CXBinaryOperator_Sub, exactly(node->unary == CXUnaryOperator_Not ? -1 : 0),
                             evaluate(evaluation, node->children[0]));
    if (node->is_implicit || node->kind == CXCursor_ParenExpr || node->kind == CXCursor_CStyleCastExpr)
        return evaluate(evaluation, node->children[node->count - 1]);
    return unknown;
}

static Range evaluate(Evaluation *evaluation, const Node *node)
{
    if (!data_type_is_integer(&node->type) || evaluation->steps++ > MAX_STEPS)
        return unknown;
    const Range range = evaluate_operation(evaluation, node);
    const ValueType type = node->type.element;
    return range.low >= integer_minimum(type) && range.high <= integer_maximum(type) ? range : unknown;
}

Range range_of_node(const Valuation *valuation, const Node *node)
{
    Evaluation evaluation = {.valuation = valuation};
    return evaluate(&evaluation, node);
}

bool real_of_node(const Node *node, double *value)
{
    const Declared *local = node_bare(node)->declared;
    if (local && local->node && !local->is_parameter && !local->is_static)
        node = flow_only_value(local);
    CXEvalResult result = node ? clang_Cursor_Evaluate(node->cursor) : NULL;
    if (!result)
        return false;
    const bool is_known = clang_EvalResult_getKind(result) == CXEval_Float;
    *value = is_known ? clang_EvalResult_getAsDouble(result) : 0;
    clang_EvalResult_dispose(result);
    return is_known;
}

Range range_of_size(const Valuation *valuation, const Region *region, const Variable *size)
{
    const SizeOrigin *origin = g_hash_table_lookup(region->origin->sizes, size);
    if (origin->node)
        return range_of_node(valuation, origin->node);
    Range product = exactly(1);
    for (unsigned f = 0; f < origin->product.degree; f++)
        product =
            range_combine(CXBinaryOperator_Mul, product, range_of_size(valuation, region, origin->product.factors[f]));
    return product;
}

isl_set *ranges_of_sizes(const Valuation *valuation, const Region *region, bool only_exact)
{
    isl_ctx *isl = valuation->function->isl;
    isl_set *sizes = isl_set_universe(isl_set_get_space(region->assumption));
    for (unsigned s = 0; s < region->sizes->len; s++) {
        const Variable *size = region->sizes->pdata[s];
        const Range range = range_of_size(valuation, region, size);
        if (only_exact ? !range_is_exact(range) : !range.is_known)
            continue;
        const unsigned at = (unsigned)isl_set_find_dim_by_name(sizes, isl_dim_param, size->text);
        sizes = isl_set_lower_bound_val(sizes, isl_dim_param, at, isl_val_int_from_si(isl, range.low));
        sizes = isl_set_upper_bound_val(sizes, isl_dim_param, at, isl_val_int_from_si(isl, range.high));
    }
    return sizes;
}

bool region_admits(const Valuation *valuation, const Region *region)
{
    g_autoptr(isl_set) sizes = ranges_of_sizes(valuation, region, true);
    return isl_set_is_disjoint(sizes, region->assumption) != isl_bool_true;
}
