#include "nest/emit/bounds.h"

#include "nest/affine.h"

#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/val.h>
#include <stdlib.h>
#include <string.h>

enum { LOOSE, OR, AND, RELATION, SUM, PRODUCT, TIGHT };

static const struct {
    const char *text;
    int binding;
} infix[] = {
    [isl_ast_expr_op_and] = {"&&", AND},       [isl_ast_expr_op_and_then] = {"&&", AND},
    [isl_ast_expr_op_or] = {"||", OR},         [isl_ast_expr_op_or_else] = {"||", OR},
    [isl_ast_expr_op_add] = {"+", SUM},        [isl_ast_expr_op_sub] = {"-", SUM},
    [isl_ast_expr_op_mul] = {"*", PRODUCT},    [isl_ast_expr_op_div] = {"/", PRODUCT},
    [isl_ast_expr_op_pdiv_q] = {"/", PRODUCT}, [isl_ast_expr_op_pdiv_r] = {"%", PRODUCT},
    [isl_ast_expr_op_zdiv_r] = {"%", PRODUCT}, [isl_ast_expr_op_eq] = {"==", RELATION},
    [isl_ast_expr_op_le] = {"<=", RELATION},   [isl_ast_expr_op_lt] = {"<", RELATION},
    [isl_ast_expr_op_ge] = {">=", RELATION},   [isl_ast_expr_op_gt] = {">", RELATION},
};

static const char *print_tree(Writer *writer, isl_ast_expr *tree, int least_binding);

static const char *print_argument(Writer *writer, isl_ast_expr *tree, int i, int least_binding)
{
    return print_tree(writer, isl_ast_expr_op_get_arg(tree, i), least_binding);
}

static const char *print_extreme(Writer *writer, isl_ast_expr *tree, const char *relation)
{
    const char *text = print_argument(writer, tree, 0, SUM);
    for (int i = 1; i < isl_ast_expr_op_get_n_arg(tree); i++) {
        const char *other = print_argument(writer, tree, i, SUM);
        text = writer_format(writer, "(%s %s %s ? %s : %s)", text, relation, other, text, other);
    }
    return text;
}

static const char *print_operation(Writer *writer, isl_ast_expr *tree, int least_binding)
{
    const enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(tree);
    switch (type) {
    case isl_ast_expr_op_minus:
        return writer_format(writer, "-%s", print_argument(writer, tree, 0, TIGHT));
    case isl_ast_expr_op_min:
        return print_extreme(writer, tree, "<");
    case isl_ast_expr_op_max:
        return print_extreme(writer, tree, ">");
    case isl_ast_expr_op_cond:
    case isl_ast_expr_op_select:
        return writer_format(writer, "(%s ? %s : %s)", print_argument(writer, tree, 0, OR),
                             print_argument(writer, tree, 1, OR), print_argument(writer, tree, 2, OR));
    case isl_ast_expr_op_fdiv_q: {
        const char *dividend = print_argument(writer, tree, 0, PRODUCT);
        const char *divisor = print_argument(writer, tree, 1, TIGHT);
        return writer_format(writer, "(%s / %s - (%s %% %s < 0))", dividend, divisor, dividend, divisor);
    }
    default:
        break;
    }
    g_assert((size_t)type < G_N_ELEMENTS(infix) && infix[type].text);
    const int binding = infix[type].binding;
    const char *left = print_argument(writer, tree, 0, binding);
    const char *right = print_argument(writer, tree, 1, binding + (binding > AND));
    /* isl multiplies only by a constant on the left; making that long keeps the product from overflowing an int. */
    const char *widen = type == isl_ast_expr_op_mul ? "L" : "";
    const bool encloses = binding < least_binding || (binding == AND && least_binding == OR);
    return writer_format(writer, encloses ? "(%s%s %s %s)" : "%s%s %s %s", left, widen, infix[type].text, right);
}

/* Takes the tree. */
static const char *print_tree(Writer *writer, isl_ast_expr *tree, int least_binding)
{
    if (!tree)
        return "0";
    const char *text = NULL;
    if (isl_ast_expr_get_type(tree) == isl_ast_expr_op) {
        text = print_operation(writer, tree, least_binding);
    } else {
        char *leaf = isl_ast_expr_to_C_str(tree);
        text = writer_format(writer, "%s", leaf ? leaf : "0");
        free(leaf);
    }
    isl_ast_expr_free(tree);
    return text;
}

static bool context_implies(const Writer *writer, isl_set *condition)
{
    return isl_set_is_subset(writer->context, condition) == isl_bool_true;
}

const char *bounds_condition(Writer *writer, isl_set *condition)
{
    if (context_implies(writer, condition)) {
        isl_set_free(condition);
        return NULL;
    }
    condition = isl_set_gist(isl_set_coalesce(isl_set_compute_divs(condition)), isl_set_copy(writer->context));
    isl_ast_build *build = isl_ast_build_from_context(isl_set_universe(isl_set_get_space(condition)));
    const char *text = print_tree(writer, isl_ast_build_expr_from_set(build, condition), LOOSE);
    isl_ast_build_free(build);
    return text;
}

const char *bounds_value(Writer *writer, isl_pw_aff *value, isl_set *context)
{
    value = isl_pw_aff_coalesce(isl_pw_aff_gist_params(value, isl_set_copy(context)));
    isl_ast_build *build = isl_ast_build_from_context(isl_set_universe(isl_pw_aff_get_domain_space(value)));
    const char *text = print_tree(writer, isl_ast_build_expr_from_pw_aff(build, value), SUM);
    isl_ast_build_free(build);
    return text;
}

bool bounds_open_if(Writer *writer, isl_set *condition)
{
    const bool is_possible = isl_set_is_disjoint(writer->context, condition) != isl_bool_true;
    const char *text = is_possible ? bounds_condition(writer, isl_set_copy(condition)) : NULL;
    if (text) {
        writer_open(writer, writer_format(writer, "if (%s)", text));
        writer_assume(writer, isl_set_copy(condition));
    }
    isl_set_free(condition);
    return is_possible;
}

/* Takes the space. */
static isl_pw_aff *point_on_space(Point point, isl_space *space)
{
    if (!space)
        return NULL;
    isl_ctx *isl = isl_space_get_ctx(space);
    isl_aff *base = NULL;
    if (point.base) {
        isl_id *id = size_id(isl, point.base);
        base = isl_aff_param_on_domain_space_id(isl_space_add_param_id(space, isl_id_copy(id)), id);
    } else {
        base = isl_aff_zero_on_domain_space(space);
    }
    return isl_pw_aff_from_aff(isl_aff_add_constant_val(base, isl_val_int_from_si(isl, point.offset)));
}

isl_set *bounds_within(const Writer *writer, isl_set *instances)
{
    for (unsigned depth = 0; (int)depth < isl_set_dim(instances, isl_dim_set); depth++) {
        const Window *window = &writer->windows[depth];
        if (!window->is_set)
            continue;
        isl_space *space = isl_set_get_space(instances);
        isl_pw_aff *counter =
            isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_space_copy(space)), isl_dim_set, depth);
        isl_set *from =
            isl_pw_aff_ge_set(isl_pw_aff_copy(counter), point_on_space(window->begin, isl_space_copy(space)));
        isl_set *to = isl_pw_aff_lt_set(counter, point_on_space(window->end, space));
        instances = isl_set_intersect(instances, isl_set_intersect(from, to));
    }
    return instances;
}

isl_set *bounds_instances(const Writer *writer, const Statement *statement)
{
    const Shortening *shortening = &writer->request->shortening;
    isl_set *instances = isl_set_copy(statement->domain);
    if (statement->depth > 0 && statement->loops[0] == shortening->loop)
        instances = isl_set_upper_bound_si(instances, isl_dim_set, 0, shortening->last);
    return bounds_within(writer, instances);
}

bool bounds_open_statement(Writer *writer, const Statement *statement)
{
    return bounds_open_if(writer, isl_set_params(bounds_instances(writer, statement)));
}

isl_set *bounds_project(isl_set *instances, unsigned depth)
{
    const unsigned inner = (unsigned)isl_set_dim(instances, isl_dim_set) - depth - 1;
    return isl_set_project_out(isl_set_project_out(instances, isl_dim_set, depth + 1, inner), isl_dim_set, 0, depth);
}

void range_clear(Range *range)
{
    range->begin = isl_pw_aff_free(range->begin);
    range->end = isl_pw_aff_free(range->end);
    range->values = isl_set_free(range->values);
}

Range bounds_round(isl_set *values)
{
    isl_val *one = isl_val_one(isl_set_get_ctx(values));
    isl_pw_aff *least = isl_set_dim_min(isl_set_copy(values), 0);
    return (Range){least, isl_pw_aff_add_constant_val(isl_set_dim_max(values, 0), one), NULL};
}

/* Dropping the divisions can only widen a range, and the statements test their own domains. */
static isl_set *simplified(isl_set *values)
{
    return isl_set_coalesce(isl_set_remove_divs(values));
}

bool bounds_open_interval(Writer *writer, isl_set *values, Range *range)
{
    values = isl_set_intersect_params(values, isl_set_copy(writer->context));
    if (!bounds_open_if(writer, isl_set_params(isl_set_copy(values)))) {
        isl_set_free(values);
        return false;
    }
    /* What the context says anyway would only split the bounds into cases. */
    isl_set *bare = isl_set_gist_params(isl_set_copy(values), isl_set_copy(writer->context));
    const bool is_bounded = isl_set_dim_is_bounded(bare, isl_dim_set, 0) == isl_bool_true;
    isl_set_free(is_bounded ? values : bare);
    values = is_bounded ? bare : values;
    *range = bounds_round(isl_set_copy(values));
    range->values = isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(values)));
    return true;
}

static isl_set *values_within_windows(const Writer *writer, const GPtrArray *statements, unsigned depth)
{
    isl_set *values = isl_set_empty(isl_space_set_alloc(writer->plan->function->isl, 0, 1));
    for (unsigned s = 0; s < statements->len; s++)
        values =
            isl_set_union(values, bounds_project(bounds_instances(writer, g_ptr_array_index(statements, s)), depth));
    return simplified(values);
}

bool bounds_open_range(Writer *writer, const GPtrArray *statements, unsigned depth, Range *range)
{
    return bounds_open_interval(writer, values_within_windows(writer, statements, depth), range);
}

static bool as_point(Writer *writer, const char *text, Point *point)
{
    gint64 number = 0;
    if (g_ascii_string_to_signed(text, 10, G_MININT32, G_MAXINT32, &number, NULL))
        *point = (Point){.offset = number};
    else if (!strchr(text, ' ') && *text != '-')
        *point = (Point){.base = writer_variable(writer, text)};
    else
        return false;
    return true;
}

Point bounds_point(Writer *writer, isl_pw_aff *value, const char *stem, const char *suffix)
{
    const char *text = bounds_value(writer, isl_pw_aff_copy(value), writer->context);
    Point point = {0};
    if (!as_point(writer, text, &point)) {
        point.base = writer_variable(writer, writer_name(writer, stem, suffix));
        writer_line(writer, "const long %s = %s;", point.base->text, text);
    }
    return point;
}

bool bounds_are_equal(const Writer *writer, isl_pw_aff *one, isl_pw_aff *other)
{
    g_autoptr(isl_set) equal = isl_pw_aff_eq_set(isl_pw_aff_copy(one), isl_pw_aff_copy(other));
    return context_implies(writer, equal);
}

/* Takes the value. */
static isl_set *holds_value(isl_set *values, isl_pw_aff *value)
{
    isl_set *point = isl_set_from_pw_aff(value);
    return isl_set_params(isl_set_intersect(point, isl_set_copy(values)));
}

void bounds_assume_within(Writer *writer, const Window *window, const Range *range)
{
    isl_space *space = isl_pw_aff_get_domain_space(range->begin);
    isl_pw_aff *begin = point_on_space(window->begin, isl_space_copy(space));
    isl_pw_aff *end = point_on_space(window->end, space);
    isl_set *fact = isl_pw_aff_lt_set(isl_pw_aff_copy(begin), isl_pw_aff_copy(end));
    isl_pw_aff *last = isl_pw_aff_add_constant_val(end, isl_val_negone(writer->plan->function->isl));
    fact = isl_set_intersect(fact, holds_value(range->values, begin));
    writer_assume(writer, isl_set_intersect(fact, holds_value(range->values, last)));
}

Range bounds_everywhere(isl_set *values)
{
    values = simplified(values);
    isl_set *nowhere = isl_set_complement(isl_set_params(isl_set_copy(values)));
    isl_pw_aff *zero = isl_pw_aff_val_on_domain(nowhere, isl_val_zero(isl_set_get_ctx(values)));
    const Range range = bounds_round(values);
    return (Range){isl_pw_aff_union_add(range.begin, isl_pw_aff_copy(zero)), isl_pw_aff_union_add(range.end, zero),
                   NULL};
}

/* Takes the value. */
static Point preamble_point(Writer *writer, isl_pw_aff *value, const char *stem, const char *suffix)
{
    const char *text = bounds_value(writer, value, writer->region_context);
    Point point = {0};
    if (as_point(writer, text, &point))
        return point;
    point.base = g_hash_table_lookup(writer->shared, text);
    if (!point.base) {
        point.base = writer_variable(writer, writer_region_name(writer, stem, suffix));
        g_string_append_printf(writer->preamble, "const long %s = %s;\n", point.base->text, text);
        writer_share(writer, text, point.base);
    }
    return point;
}

Extent bounds_extent(Writer *writer, const GPtrArray *statements, unsigned depth)
{
    isl_set *values = isl_set_empty(isl_space_set_alloc(writer->plan->function->isl, 0, 1));
    for (unsigned s = 0; s < statements->len; s++) {
        const Statement *statement = g_ptr_array_index(statements, s);
        values = isl_set_union(values, bounds_project(isl_set_copy(statement->domain), depth));
    }
    /* The ends of blocks are not known yet in the preamble. */
    for (int p = isl_set_dim(values, isl_dim_param); p-- > 0;)
        if (isl_set_find_dim_by_name(writer->region->assumption, isl_dim_param,
                                     isl_set_get_dim_name(values, isl_dim_param, (unsigned)p)) < 0)
            values = isl_set_project_out(values, isl_dim_param, (unsigned)p, 1);
    return bounds_extent_of(writer, values, bounds_stem(writer, statements, depth));
}

Extent bounds_extent_of(Writer *writer, isl_set *values, const char *stem)
{
    const Range range = bounds_everywhere(values);
    const Point first = preamble_point(writer, isl_pw_aff_copy(range.begin), stem, "_first");
    return (Extent){first, preamble_point(writer, isl_pw_aff_sub(range.end, range.begin), stem, "_count")};
}

const char *bounds_stem(Writer *writer, const GPtrArray *statements, unsigned depth)
{
    const Loop *loop = ((const Statement *)g_ptr_array_index(statements, 0))->loops[depth];
    return loop->is_iterator ? loop->counter->name : writer_format(writer, "%s_step", loop->counter->name);
}
