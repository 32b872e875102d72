#include "nest/read/arguments.h"

#include "nest/read/calls.h"
#include "nest/read/evaluate.h"

static char *number_text(const Source *source, const Node *argument)
{
    while (node_bare(argument)->binary == CXBinaryOperator_Assign &&
           node_bare(argument)->type.element == argument->type.element)
        argument = node_bare(argument)->children[1];
    g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
    const Function caller = {.source = GSIZE_TO_POINTER((gsize)source)};
    const Range range = range_of_node(&(Valuation){&caller, none, .globals_are_pristine = true}, argument);
    if (range_is_exact(range))
        return g_strdup_printf("%ld", range.low);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double real = 0;
    return real_of_node(argument, &real) ? g_strdup(g_ascii_dtostr(digits, sizeof digits, real)) : NULL;
}

/* Of a call or an assignment, whose first child is no value. */
static void add_values(Passed *passed, const Source *source, const Node *call)
{
    for (unsigned p = 0; p < passed->count; p++) {
        g_autofree char *value = number_text(source, call->children[1 + p]);
        if (passed->line == 0)
            passed->values[p] = g_steal_pointer(&value);
        else if (g_strcmp0(value, passed->values[p]) != 0)
            g_clear_pointer(&passed->values[p], g_free);
    }
    passed->line = passed->line ? passed->line : call->line;
}

Passed function_passed(const Function *function, unsigned parameters)
{
    Passed passed = {.values = g_new0(char *, parameters), .count = parameters};
    Calls *calls = calls_new(function);
    const GPtrArray *callers = calls_centre(calls)->callers;
    for (unsigned c = 0; c < callers->len; c++) {
        const Source *source = calls_source(calls, callers->pdata[c]);
        for (unsigned n = 0; source && n < source->syntax->nodes->len; n++) {
            const Node *node = syntax_node(source->syntax, n);
            g_autofree char *name = node->kind == CXCursor_CallExpr ? cursor_name(node->cursor) : NULL;
            if (g_strcmp0(name, function->name) == 0 && node->count == 1 + parameters)
                add_values(&passed, source, node);
        }
    }
    calls_free(calls);
    return passed;
}

static void add_assignments(Passed *passed, const Source *source, const char *global)
{
    for (unsigned n = 0; n < source->syntax->nodes->len; n++) {
        const Node *node = syntax_node(source->syntax, n);
        if (node->kind != CXCursor_DeclRefExpr || !node->declared || node->declared->node ||
            !g_str_equal(node->declared->name, global) || node_use(node) == USE_READ)
            continue;
        if (node_use(node) == USE_WRITE) {
            add_values(passed, source, node_user(node));
        } else {
            g_clear_pointer(&passed->values[0], g_free);
            passed->line = node->line;
        }
    }
}

Passed function_assigned(const Function *function, const char *global)
{
    Passed passed = {.values = g_new0(char *, 1), .count = 1};
    const GArray *all = function->source->unit->functions;
    for (unsigned f = 0; f < all->len; f++) {
        const CXCursor other = g_array_index(all, CXCursor, f);
        Source *source = cursor_mentions(other, global) ? source_beside(function->source, other) : NULL;
        if (source) {
            add_assignments(&passed, source, global);
            source_free(source);
        }
    }
    return passed;
}

void passed_clear(Passed *passed)
{
    for (unsigned p = 0; p < passed->count; p++)
        g_free(passed->values[p]);
    g_free((void *)passed->values);
}
