#include "nest/read/arguments.h"

#include "nest/read/calls.h"
#include "nest/read/evaluate.h"

static char *number_text(const Source *source, const Node *argument)
{
    g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
    const Function caller = {.source = GSIZE_TO_POINTER((gsize)source)};
    const Range range = range_of_node(&(Valuation){&caller, none, .globals_are_pristine = true}, argument);
    if (range_is_exact(range))
        return g_strdup_printf("%ld", range.low);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double real = 0;
    return real_of_node(argument, &real) ? g_strdup(g_ascii_dtostr(digits, sizeof digits, real)) : NULL;
}

static void add_call(Passed *passed, const Source *source, const Node *call)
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
                add_call(&passed, source, node);
        }
    }
    calls_free(calls);
    return passed;
}

void passed_clear(Passed *passed)
{
    for (unsigned p = 0; p < passed->count; p++)
        g_free(passed->values[p]);
    g_free((void *)passed->values);
}
