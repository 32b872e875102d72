/* Finds the regions of a function: the outermost loops that can be read, joined where they follow one another. */
#include "nest/read/read.h"

#include "nest/read/pragma.h"
#include "nest/read/reader.h"

#include <string.h>

typedef struct {
    Function *function;
    unsigned next_id;
} Finder;

/* Takes the reason. The loops round a construct all fail for it, and it is reported once. */
static void add_refusal(Function *function, Refusal refusal)
{
    for (unsigned r = 0; r < function->refusals->len; r++) {
        const Refusal *known = function->refusals->pdata[r];
        if (known->line == refusal.line && strcmp(known->reason, refusal.reason) == 0) {
            g_free(refusal.reason);
            return;
        }
    }
    g_ptr_array_add(function->refusals, g_memdup2(&refusal, sizeof refusal));
}

/* Joins the regions [first, end), which only assignments separate, if they can be read as one. */
static void join_regions(Finder *finder, unsigned first, unsigned end)
{
    GPtrArray *regions = finder->function->regions;
    if (end < first + 2)
        return;
    const Region *head = regions->pdata[first];
    const Region *tail = regions->pdata[end - 1];
    Refusal refusal = {0};
    Region *joined = region_read(finder->function, head->origin->first, tail->origin->last, &finder->next_id, &refusal);
    g_free(refusal.reason);
    if (joined) {
        g_ptr_array_remove_range(regions, first, end - first);
        g_ptr_array_insert(regions, (int)first, joined);
    }
}

static void find_inside(Finder *finder, const Node *parent);

/* True if the statement as a whole became a region. */
static bool find_in(Finder *finder, const Node *node)
{
    Function *function = finder->function;
    if (!syntax_holds_loop(function->source->syntax, node))
        return false;
    const Pragmas pragmas = pragmas_before(function->source, node);
    if (pragmas.reason) {
        add_refusal(function, (Refusal){pragmas.fixed_line, g_strdup(pragmas.reason)});
        return false;
    }
    if (node_is_loop(node)) {
        Refusal refusal = {0};
        Region *region = region_read(function, node, node, &finder->next_id, &refusal);
        if (region) {
            g_ptr_array_add(function->regions, region);
            return true;
        }
        add_refusal(function, refusal);
    }
    if (!pragmas.binds_inner)
        find_inside(finder, node);
    return false;
}

static void find_inside(Finder *finder, const Node *parent)
{
    const GPtrArray *regions = finder->function->regions;
    unsigned first = regions->len;
    for (unsigned c = 0; c < parent->count; c++) {
        const Node *child = parent->children[c];
        const unsigned end = regions->len;
        const bool continues = find_in(finder, child) || (node_is_assignment(child) && regions->len == end);
        if (!continues || parent->kind != CXCursor_CompoundStmt) {
            join_regions(finder, first, end);
            first = regions->len;
        }
    }
    join_regions(finder, first, regions->len);
}

static void free_region(void *region)
{
    region_free(region);
}

static void free_refusal(void *data)
{
    Refusal *refusal = data;
    g_free(refusal->reason);
    g_free(refusal);
}

Function *function_of(Source *source)
{
    if (!source)
        return NULL;
    macros_list_names(source->macros, source->names);
    const Node *root = syntax_node(source->syntax, 0);
    Function *function = g_new(Function, 1);
    *function = (Function){.path = source->unit->path,
                           .text = source->unit->text,
                           .name = cursor_name(root->cursor),
                           .line = cursor_line(root->cursor),
                           .begin = root->begin,
                           .regions = g_ptr_array_new_with_free_func(free_region),
                           .refusals = g_ptr_array_new_with_free_func(free_refusal),
                           .isl = isl_ctx_alloc(),
                           .source = source};
    Finder finder = {.function = function};
    find_inside(&finder, source->syntax->body);
    return function;
}

void function_read_again(Function *function, GHashTable *values)
{
    g_ptr_array_set_size(function->regions, 0);
    g_ptr_array_set_size(function->refusals, 0);
    function->source->values = values;
    find_inside(&(Finder){.function = function}, function->source->syntax->body);
    function->source->values = NULL;
}

Function *function_read(const ReadRequest *request, GError **error)
{
    return function_of(source_new(request, error));
}

static bool is_wanted(CXCursor function, const char *wanted)
{
    g_autofree char *name = cursor_name(function);
    return wanted ? g_str_equal(name, wanted) : cursor_has_loop(function);
}

GPtrArray *functions_read(const ReadRequest *request, GError **error)
{
    g_autoptr(Unit) unit = unit_parse(request, error);
    if (!unit || !unit_check(unit, error))
        return NULL;
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    for (unsigned f = 0; f < unit->functions->len; f++) {
        const CXCursor cursor = g_array_index(unit->functions, CXCursor, f);
        const bool is_last_chance = !request->function && functions->len == 0 && f + 1 == unit->functions->len;
        if (!is_wanted(cursor, request->function) && !is_last_chance)
            continue;
        Function *function = function_of(source_of(unit, cursor, error));
        if (!function)
            return NULL;
        g_ptr_array_add(functions, function);
    }
    CXCursor none;
    if (functions->len == 0 && !unit_choose(unit, request->function, NULL, &none, error))
        return NULL;
    return g_steal_pointer(&functions);
}

void function_free(Function *function)
{
    if (!function)
        return;
    g_ptr_array_unref(function->regions);
    g_ptr_array_unref(function->refusals);
    isl_ctx_free(function->isl);
    source_free(function->source);
    g_free(function->name);
    g_free(function);
}
