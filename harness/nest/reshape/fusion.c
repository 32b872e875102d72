/* Fusion of neighbouring nests that sweep the same data. They take turns block by block, so that what one fetched is
 * still in cache for the next, and each keeps a band of its own that vectors and register tiles can serve. */
#include "nest/affine.h"
#include "nest/reshape/options.h"

#include <isl/ilp.h>

/* One nest may run this far behind another. */
enum { MAX_LAG = 32 };

/* The loop that picks the rows of the statement's largest array; for a tie, of its target. */
static unsigned row_loop(const Statement *statement, unsigned depth)
{
    const Access *largest = statement->target;
    for (unsigned r = 0; r < statement->reads->len; r++)
        if (statement_access(statement, r)->array->rank > largest->array->rank)
            largest = statement_access(statement, r);
    for (unsigned s = 0; s < largest->array->rank; s++)
        for (unsigned loop = depth; loop < statement->depth; loop++)
            if (polynomial_uses(&largest->subscripts[s], statement->loops[loop]->counter))
                return loop;
    return depth;
}

/* How far the dependence's sinks must lag to come no earlier than its sources; G_MAXINT if no lag will do. */
static long lag_for(const Dependence *dependence, isl_aff *source, isl_aff *sink)
{
    g_autoptr(isl_val) least = isl_set_dim_min_val(dependence_steps(dependence, source, sink), 0);
    return isl_val_is_int(least) == isl_bool_true && isl_val_cmp_si(least, -MAX_LAG) >= 0 ? -isl_val_get_num_si(least)
                                                                                          : G_MAXINT;
}

static bool add_lags(const Reshaping *reshaping, const GArray *dependences, GPtrArray *values)
{
    const GPtrArray *statements = reshaping->statements;
    g_autoptr(GArray) inside = dependences_between(dependences, reshaping->depth, statements, statements);
    for (unsigned pass = 0; pass <= statements->len; pass++) {
        bool is_settled = true;
        for (unsigned d = 0; d < inside->len; d++) {
            const Dependence *dependence = &g_array_index(inside, Dependence, d);
            const unsigned sink = statements_find(statements, dependence->sink);
            const long lag = lag_for(dependence, values->pdata[statements_find(statements, dependence->source)],
                                     values->pdata[sink]);
            if (lag > MAX_LAG || (lag > 0 && dependence->source == dependence->sink))
                return false;
            if (lag > 0)
                values->pdata[sink] = isl_aff_add_constant_si(values->pdata[sink], (int)lag);
            is_settled &= lag <= 0;
        }
        if (is_settled)
            return true;
    }
    return false;
}

/* The children [first, end) along their outermost loops or, `by_rows`, along their arrays' rows. NULL if they cannot.
 */
static Reshaping *fuse(const Offers *offers, const Part *part, unsigned first, unsigned end, bool by_rows)
{
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    for (unsigned c = first; c < end; c++)
        g_ptr_array_extend(statements, ((const Part *)part->children->pdata[c])->statements, NULL, NULL);
    g_autoptr(Reshaping) reshaping = reshaping_new(RESHAPE_FUSION, offers->region, statements, part->depth);
    g_autoptr(GPtrArray) values = affs_new();
    for (unsigned s = 0; s < statements->len; s++) {
        const Statement *statement = reshaping_statement(reshaping, s);
        if (statement->depth == part->depth)
            return NULL;
        const Polynomial counter =
            polynomial_variable(statement->loops[by_rows ? row_loop(statement, part->depth) : part->depth]->counter);
        g_ptr_array_add(values, polynomial_to_aff(&counter, statement));
    }
    if (!add_lags(reshaping, offers->dependences, values))
        return NULL;
    reshaping_add_axis(reshaping, values);
    return g_steal_pointer(&reshaping);
}

/* Whether one of the child's statements passes over the array without coming back to an element. */
static bool sweeps(const Part *child, unsigned depth, const Array *array)
{
    for (unsigned s = 0; s < child->statements->len; s++) {
        const Statement *statement = child->statements->pdata[s];
        for (unsigned a = 0; a <= statement->reads->len; a++) {
            const Access *access = statement_access(statement, a);
            unsigned moving = 0;
            for (unsigned loop = depth; loop < statement->depth && access->array == array; loop++) {
                bool moves = loop < array->variable->private_depth;
                for (unsigned d = 0; d < array->rank; d++)
                    moves |= polynomial_uses(&access->subscripts[d], statement->loops[loop]->counter);
                moving += moves;
            }
            if (moving > 0 && moving == statement->depth - depth)
                return true;
        }
    }
    return false;
}

static unsigned deepest_of(const Part *child)
{
    unsigned deepest = 0;
    for (unsigned s = 0; s < child->statements->len; s++)
        deepest = MAX(deepest, ((const Statement *)child->statements->pdata[s])->depth);
    return deepest;
}

/* Whether two of the children that do most of the work sweep one array. */
static bool shares_data(const Offers *offers, const Part *part, unsigned first, unsigned end)
{
    unsigned deepest = 0;
    for (unsigned c = first; c < end; c++)
        deepest = MAX(deepest, deepest_of(part->children->pdata[c]));
    for (unsigned a = 0; a < offers->region->arrays->len; a++) {
        unsigned sweepers = 0;
        for (unsigned c = first; c < end; c++)
            sweepers += deepest_of(part->children->pdata[c]) == deepest &&
                        sweeps(part->children->pdata[c], part->depth, offers->region->arrays->pdata[a]);
        if (sweepers > 1)
            return true;
    }
    return false;
}

static bool is_offered(const Offers *offers, const Reshaping *reshaping)
{
    for (unsigned o = 0; o < offers->options->len; o++) {
        const Reshaping *other = offers->options->pdata[o];
        bool is_same = other->kind == RESHAPE_FUSION && other->statements->len == reshaping->statements->len;
        for (unsigned s = 0; is_same && s < other->statements->len; s++)
            is_same = other->statements->pdata[s] == reshaping->statements->pdata[s] &&
                      isl_aff_plain_is_equal(other->axes[0].values->pdata[s], reshaping->axes[0].values->pdata[s]) ==
                          isl_bool_true;
        if (is_same)
            return true;
    }
    return false;
}

/* Offers the longest run from `first`, and returns its end. */
static unsigned offer_run(const Offers *offers, const Part *part, unsigned first, bool by_rows)
{
    g_autoptr(Reshaping) longest = NULL;
    unsigned end = first + 1;
    for (; end < part->children->len && shares_data(offers, part, first, part->children->len); end++) {
        Reshaping *longer = fuse(offers, part, first, end + 1, by_rows);
        if (!longer)
            break;
        reshaping_free(longest);
        longest = longer;
    }
    if (!longest || !shares_data(offers, part, first, end))
        return first + 1;
    if (!is_offered(offers, longest))
        offer(offers, g_steal_pointer(&longest));
    return end;
}

void offer_fusions(const Offers *offers, const Part *part)
{
    for (unsigned rule = 0; rule < 2; rule++)
        for (unsigned first = 0; first < part->children->len;)
            first = offer_run(offers, part, first, rule == 0);
}
