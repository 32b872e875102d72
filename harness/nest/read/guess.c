#include "nest/read/evaluate.h"
#include "nest/read/flow.h"
#include "nest/read/reader.h"

#include <string.h>

/* Whether the variable's name is in scope where the region starts, and means nothing else. */
static bool is_visible(const Reader *reader, const Declared *variable)
{
    const GPtrArray *all = reader->source->syntax->declared;
    for (unsigned d = 0; d < all->len; d++)
        if (all->pdata[d] != variable && strcmp(((const Declared *)all->pdata[d])->name, variable->name) == 0)
            return false;
    return !variable->node || variable->is_parameter ||
           node_contains(variable->node->parent->parent, reader->region->origin->first);
}

const Node *guess_meaning(Reader *reader, const Node *name)
{
    const Declared *local = name->declared;
    if (reader->guess < GUESS_LOCALS || !local->node || local->is_parameter || local->is_static)
        return NULL;
    const Node *meaning = flow_only_value(local);
    if (!meaning || meaning->last >= name->index || !is_invariant(reader, meaning) ||
        reader->expansions++ >= MAX_ALIAS_EXPANSIONS)
        return NULL;
    for (unsigned n = meaning->index; n <= meaning->last; n++) {
        const Declared *operand = syntax_node(reader->source->syntax, n)->declared;
        if (operand && !is_visible(reader, operand))
            return NULL;
    }
    reader_guard(reader, reader_print(reader, "%s == (__typeof__(%s))%s", local->name, local->name,
                                      invariant_text(reader, meaning)));
    return meaning;
}

bool guess_value(const Reader *reader, const Node *node, long *value)
{
    if (!reader->source->values)
        return false;
    const Range range = range_of_node(&(Valuation){reader->function, reader->source->values, false}, node);
    *value = range.low;
    return range_is_exact(range);
}
