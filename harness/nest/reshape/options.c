#include "nest/reshape/options.h"

/* The proofs take time that grows with the square of this. */
enum { MAX_STATEMENTS = 48 };

/* A scalar that a reshaping tears apart needs an element for each iteration. */
enum { MAX_EXPANDED_LOOPS = 2 };

static bool expands_too_far(const Offers *offers, const Reshaping *reshaping)
{
    for (unsigned s = 0; s < reshaping->statements->len; s++) {
        const Array *target = reshaping_statement(reshaping, s)->target->array;
        if (target->variable->private_depth > reshaping->depth + MAX_EXPANDED_LOOPS &&
            !reshaping_confines(reshaping, offers->dependences, target))
            return true;
    }
    return false;
}

/* Loops over a union of several shapes need tests in their bodies, and bounds with ever more cases. */
static bool fragments(const Reshaping *reshaping)
{
    for (unsigned p = 0; p < reshaping->pieces->len && reshaping->axis_count > 0; p++) {
        const GPtrArray *piece = reshaping->pieces->pdata[p];
        for (unsigned s = 0; s < piece->len; s++) {
            const Statement *copy = piece->pdata[s];
            const Statement *whole = reshaping->region->statements->pdata[copy->number];
            if (isl_set_n_basic_set(copy->domain) > isl_set_n_basic_set(whole->domain))
                return true;
        }
    }
    return false;
}

bool offer(const Offers *offers, Reshaping *reshaping)
{
    if (reshaping->pieces->len == 0) {
        g_autoptr(GPtrArray) block = reshaping_block(reshaping);
        reshaping_add_piece(reshaping, block);
    }
    if (reshaping->pieces->len == 0 || fragments(reshaping) || !reshaping_is_legal(reshaping, offers->dependences) ||
        expands_too_far(offers, reshaping)) {
        reshaping_free(reshaping);
        return false;
    }
    g_ptr_array_add(offers->options, reshaping);
    return true;
}

static bool are_plain_blocks(const GPtrArray *options, unsigned from)
{
    for (unsigned o = from; o < options->len; o++)
        if (((const Reshaping *)options->pdata[o])->kind != RESHAPE_BLOCKS)
            return false;
    return true;
}

/* Loops inside one that has time tiles, or its updates apart, are not blocked on their own. */
static void offer_within(const Offers *offers, const Part *part, bool may_block)
{
    if (part->statements->len <= MAX_STATEMENTS)
        offer_fusions(offers, part);
    for (unsigned c = 0; c < part->children->len; c++) {
        const Part *child = g_ptr_array_index(part->children, c);
        const unsigned before = offers->options->len;
        if (may_block && child->statements->len <= MAX_STATEMENTS)
            offer_blocks(offers, child, part->depth);
        if (child->band)
            offer_split(offers, child->band);
        else
            offer_within(offers, child, may_block && are_plain_blocks(offers->options, before));
    }
}

GPtrArray *reshaping_options(const NestPlan *plan)
{
    GPtrArray *options = g_ptr_array_new_with_free_func((GDestroyNotify)reshaping_free);
    for (unsigned r = 0; r < plan->roots->len; r++) {
        const Part *root = g_ptr_array_index(plan->roots, r);
        offer_within(&(Offers){plan->function->regions->pdata[r], root->dependences, options}, root, true);
    }
    return options;
}
