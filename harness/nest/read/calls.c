#include "nest/read/calls.h"

/* Reading regions takes milliseconds, and a syntax tree a tenth of that. */
enum { MAX_SOURCES = 1024, MAX_FUNCTIONS = 128 };

struct Calls {
    const Function *centre;
    GHashTable *routines; /* name -> Routine */
    unsigned sources, functions;
};

typedef struct {
    const Calls *calls;
    Routine *caller;
} Scan;

static enum CXChildVisitResult add_call(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data)
{
    const Scan *scan = data;
    if (cursor.kind != CXCursor_DeclRefExpr || clang_getCursorReferenced(cursor).kind != CXCursor_FunctionDecl)
        return CXChildVisit_Recurse;
    g_autofree char *name = cursor_name(cursor);
    Routine *callee = calls_find(scan->calls, name);
    if (!callee || callee == scan->caller)
        return CXChildVisit_Continue;
    if (callee->callers->len == 0 || callee->callers->pdata[callee->callers->len - 1] != scan->caller) {
        g_ptr_array_add(callee->callers, scan->caller);
        g_ptr_array_add(scan->caller->callees, callee);
    }
    return CXChildVisit_Continue;
}

static void routine_free(void *data)
{
    Routine *routine = data;
    if (routine->function)
        function_free(routine->function);
    else if (routine->source)
        source_free(routine->source);
    g_ptr_array_unref(routine->callees);
    g_ptr_array_unref(routine->callers);
    g_free(routine);
}

Calls *calls_new(const Function *centre)
{
    Calls *calls = g_new(Calls, 1);
    *calls = (Calls){centre, .routines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, routine_free)};
    const GArray *cursors = centre->source->unit->functions;
    for (unsigned f = 0; f < cursors->len; f++) {
        Routine *routine = g_new(Routine, 1);
        *routine = (Routine){g_array_index(cursors, CXCursor, f), g_ptr_array_new(), .callers = g_ptr_array_new()};
        g_hash_table_insert(calls->routines, cursor_name(routine->cursor), routine);
    }
    for (unsigned f = 0; f < cursors->len; f++) {
        g_autofree char *name = cursor_name(g_array_index(cursors, CXCursor, f));
        Scan scan = {calls, calls_find(calls, name)};
        clang_visitChildren(scan.caller->cursor, add_call, &scan);
    }
    g_autoptr(GPtrArray) above = calls_above(calls);
    for (unsigned r = 0; r < above->len; r++)
        ((Routine *)above->pdata[r])->leads_to_centre = true;
    return calls;
}

void calls_free(Calls *calls)
{
    g_hash_table_unref(calls->routines);
    g_free(calls);
}

Routine *calls_centre(const Calls *calls)
{
    return calls_find(calls, calls->centre->name);
}

Routine *calls_find(const Calls *calls, const char *name)
{
    return g_hash_table_lookup(calls->routines, name);
}

static GPtrArray *spread(const Calls *calls, bool upwards)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *reached = g_ptr_array_new();
    g_ptr_array_add(reached, calls_centre(calls));
    g_hash_table_add(seen, calls_centre(calls));
    for (unsigned r = 0; r < reached->len; r++) {
        const Routine *routine = reached->pdata[r];
        const GPtrArray *neighbours = upwards ? routine->callers : routine->callees;
        for (unsigned n = 0; n < neighbours->len; n++)
            if (g_hash_table_add(seen, neighbours->pdata[n]))
                g_ptr_array_add(reached, neighbours->pdata[n]);
    }
    return reached;
}

GPtrArray *calls_below(const Calls *calls)
{
    return spread(calls, false);
}

GPtrArray *calls_above(const Calls *calls)
{
    return spread(calls, true);
}

const Source *calls_source(Calls *calls, Routine *routine)
{
    if (routine == calls_centre(calls))
        return calls->centre->source;
    if (!routine->source && calls->sources++ < MAX_SOURCES)
        routine->source = source_beside(calls->centre->source, routine->cursor);
    return routine->source;
}

const Function *calls_function(Calls *calls, Routine *routine)
{
    if (routine == calls_centre(calls))
        return calls->centre;
    if (!routine->function && calls->functions++ < MAX_FUNCTIONS && calls_source(calls, routine))
        routine->function = function_of(routine->source);
    return routine->function;
}
