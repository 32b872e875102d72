#include "nest/read/symbol.h"

#include "nest/read/reader.h"

#include <string.h>

static void symbol_clear(void *symbol)
{
    g_free(((Symbol *)symbol)->name);
}

void signature_clear(Signature *signature)
{
    g_clear_pointer(&signature->symbols, g_array_unref);
}

static Symbol *add_symbol(Signature *signature, CXCursor cursor)
{
    Symbol symbol = {.name = cursor_name(cursor),
                     .line = cursor_line(cursor),
                     .type = data_type_as_stored(clang_getCursorType(cursor)),
                     .is_global = cursor.kind == CXCursor_VarDecl,
                     .has_initialiser =
                         !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(clang_getCursorDefinition(cursor)))};
    g_array_append_val(signature->symbols, symbol);
    return &g_array_index(signature->symbols, Symbol, signature->symbols->len - 1);
}

static Signature signature_of(CXCursor function)
{
    const CXType result = clang_getCursorResultType(function);
    Signature signature = {.symbols = g_array_new(false, false, sizeof(Symbol)),
                           .parameters = (unsigned)clang_Cursor_getNumArguments(function),
                           .line = cursor_line(function),
                           .returns_value = clang_getCanonicalType(result).kind != CXType_Void,
                           .result = data_type_as_stored(result)};
    g_array_set_clear_func(signature.symbols, symbol_clear);
    for (unsigned p = 0; p < signature.parameters; p++)
        add_symbol(&signature, clang_Cursor_getArgument(function, p));
    return signature;
}

bool signature_find(const Function *function, const char *name, Signature *signature, GError **error)
{
    CXCursor found;
    if (!unit_choose(function->source->unit, name, NULL, &found, error))
        return false;
    *signature = signature_of(found);
    return true;
}

bool signature_read(const ReadRequest *request, Signature *signature, GError **error)
{
    g_autoptr(Unit) unit = unit_parse(request, error);
    CXCursor found;
    if (!unit)
        return false;
    /* What only gcc can compile is no obstacle, as long as it is not in the signature. */
    const bool is_sound =
        unit_choose(unit, request->function, request->helper, &found, NULL) && !clang_isInvalidDeclaration(found);
    if (!is_sound &&
        (!unit_check(unit, error) || !unit_choose(unit, request->function, request->helper, &found, error)))
        return false;
    *signature = signature_of(found);
    return true;
}

static bool is_changeable_global(CXCursor cursor)
{
    return cursor.kind == CXCursor_VarDecl && clang_getCursorLinkage(cursor) != CXLinkage_NoLinkage &&
           !data_type(clang_getCursorType(cursor)).is_const &&
           !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

static Symbol *find_global(Signature *signature, CXCursor cursor)
{
    g_autofree char *name = cursor_name(cursor);
    for (unsigned s = signature->parameters; s < signature->symbols->len; s++)
        if (strcmp(g_array_index(signature->symbols, Symbol, s).name, name) == 0)
            return &g_array_index(signature->symbols, Symbol, s);
    return add_symbol(signature, cursor);
}

typedef struct {
    Signature *signature;
    GHashTable *visited; /* names of functions */
    bool in_callee;
} CallWalk;

static enum CXChildVisitResult follow_calls(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data)
{
    const CallWalk *walk = data;
    if (cursor.kind != CXCursor_DeclRefExpr)
        return CXChildVisit_Recurse;
    const CXCursor named = clang_getCursorReferenced(cursor);
    const DataType type = data_type_as_stored(clang_getCursorType(named));
    if (walk->in_callee && is_changeable_global(named) && !type.problem && !type.is_pointer) {
        Symbol *global = find_global(walk->signature, named);
        global->is_written = true;
        global->is_understood = false;
    }
    if (named.kind == CXCursor_FunctionDecl && !clang_Cursor_isNull(clang_getCursorDefinition(named)) &&
        g_hash_table_add(walk->visited, cursor_name(named))) {
        CallWalk inner = {walk->signature, walk->visited, true};
        clang_visitChildren(clang_getCursorDefinition(named), follow_calls, &inner);
    }
    return CXChildVisit_Continue;
}

bool function_divides(const Function *function)
{
    const Syntax *syntax = function->source->syntax;
    for (unsigned n = 0; n < syntax->nodes->len; n++) {
        const Node *node = syntax_node(syntax, n);
        if ((node->binary == CXBinaryOperator_Div || node->binary == CXBinaryOperator_DivAssign) &&
            !data_type_is_integer(&node->type))
            return true;
    }
    return false;
}

bool node_is_in_region(const Function *function, const Node *node)
{
    for (unsigned r = 0; r < function->regions->len; r++) {
        const Origin *origin = ((const Region *)function->regions->pdata[r])->origin;
        if (origin->first->index <= node->index && node->index <= origin->last->last)
            return true;
    }
    return false;
}

/* The pointer is only tested or discarded. */
static bool leads_nowhere(const Node *use)
{
    const Node *user = node_user(use);
    if (user->kind == CXCursor_ConditionalOperator)
        return node_contains(user->children[0], use);
    if (user->kind == CXCursor_CStyleCastExpr)
        return clang_getCursorType(user->cursor).kind == CXType_Void;
    return user->unary == CXUnaryOperator_LNot || user->kind == CXCursor_IfStmt || user->kind == CXCursor_UnaryExpr ||
           user->binary == CXBinaryOperator_EQ || user->binary == CXBinaryOperator_NE ||
           user->binary == CXBinaryOperator_LAnd || user->binary == CXBinaryOperator_LOr;
}

static bool is_only_in_regions(const Function *function, const Declared *declared)
{
    for (unsigned u = 0; u < declared->uses->len; u++)
        if (!node_is_in_region(function, declared->uses->pdata[u]) && !leads_nowhere(declared->uses->pdata[u]))
            return false;
    return true;
}

static bool may_be_written(const Function *function, const Symbol *symbol)
{
    if (symbol->type.is_const || (symbol->type.rank == 0 && !symbol->is_global))
        return false;
    for (unsigned r = 0; r < function->regions->len; r++) {
        const Array *array = symbol_in_region(symbol, function->regions->pdata[r]);
        if (array && array->is_written)
            return true;
    }
    for (unsigned u = 0; u < symbol->declared->uses->len; u++) {
        const Node *use = symbol->declared->uses->pdata[u];
        const Node *element = node_element(use);
        if (!node_is_in_region(function, use) && (element ? node_use(element) != USE_READ : !leads_nowhere(use)))
            return true;
    }
    return false;
}

static bool has_hidden_inputs(const Syntax *syntax)
{
    for (unsigned n = 0; n < syntax->nodes->len; n++) {
        const Node *node = syntax_node(syntax, n);
        const Declared *named = node->declared;
        if ((node->kind == CXCursor_CallExpr && !node_is_math_call(node)) ||
            (named && named->is_static && (named->type.is_pointer || named->type.problem)))
            return true;
    }
    return false;
}

Signature function_signature(const Function *function)
{
    const Syntax *syntax = function->source->syntax;
    const Node *root = syntax_node(syntax, 0);
    Signature signature = signature_of(root->cursor);
    signature.is_complete = !has_hidden_inputs(syntax);
    for (unsigned d = 0; d < syntax->declared->len; d++) {
        Declared *declared = syntax->declared->pdata[d];
        Symbol *symbol = is_changeable_global(declared->cursor) ? find_global(&signature, declared->cursor) : NULL;
        for (unsigned p = 0; p < signature.parameters; p++)
            if (clang_equalCursors(declared->cursor, clang_Cursor_getArgument(root->cursor, p)))
                symbol = &g_array_index(signature.symbols, Symbol, p);
        if (symbol) {
            symbol->declared = declared;
            symbol->is_written = may_be_written(function, symbol);
            symbol->is_understood = is_only_in_regions(function, declared);
        }
    }
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    CallWalk walk = {&signature, visited, false};
    clang_visitChildren(root->cursor, follow_calls, &walk);
    return signature;
}

Range symbol_extent(const Valuation *valuation, const Symbol *symbol, unsigned dimension)
{
    const long *extents = symbol->type.extents;
    if (extents[dimension] != EXTENT_VARIABLE)
        return (Range){extents[dimension] != EXTENT_OPEN, extents[dimension], extents[dimension]};
    /* A declaration's children are its lengths, the last dimension's first. */
    const Node *declaration = symbol->declared->node;
    const unsigned from_end = dimension - (extents[0] == EXTENT_OPEN);
    const unsigned lengths = declaration->count - (node_initialiser(declaration) != NULL);
    return from_end < lengths ? range_of_node(valuation, declaration->children[lengths - 1 - from_end]) : (Range){0};
}

const Array *symbol_in_region(const Symbol *symbol, const Region *region)
{
    for (unsigned a = 0; a < region->arrays->len; a++) {
        const Array *array = region->arrays->pdata[a];
        if (g_hash_table_lookup(region->origin->declared, array->variable) == symbol->declared)
            return array;
    }
    return NULL;
}

static const Node *first_subscript(const Node *use)
{
    const Node *user = node_user(use);
    if (user->kind != CXCursor_ArraySubscriptExpr)
        return NULL;
    return user->children[node_contains(user->children[0], use)];
}

/* The elements that `memset(a, 0, bytes)` or a copy covers, for a flat pointer. */
static Range block_range(const Valuation *valuation, const Node *use)
{
    static const char *const block_functions[] = {"memset", "memcpy", "memmove", NULL};
    const Node *call = node_user(use);
    g_autofree char *name = cursor_name(call->cursor);
    if (call->kind != CXCursor_CallExpr || call->count != 4 || !g_strv_contains(block_functions, name) ||
        !clang_isStatement(call->parent->kind) || use->declared->type.rank != 1 || use->declared->type.problem)
        return (Range){0};
    const Range bytes = range_of_node(valuation, call->children[3]);
    return (Range){bytes.is_known, 0, (bytes.high - 1) / value_type_bytes(use->declared->type.element)};
}

static Range rows_of_use(const Valuation *valuation, const Node *use)
{
    const Node *element = node_element(use);
    if (!element)
        return block_range(valuation, use);
    if (node_use(element) == USE_ADDRESS)
        return (Range){0};
    const Node *subscript = first_subscript(use);
    return subscript ? range_of_node(valuation, subscript) : (Range){.is_known = true};
}

/* Moves `use` out past a sum with an integer or an `&a[i]`, adding to the offset. */
static bool follow_offset(const Valuation *valuation, const Node **use, Range *offset)
{
    const Node *user = node_user(*use);
    const bool is_address =
        user->kind == CXCursor_ArraySubscriptExpr && node_user(user)->unary == CXUnaryOperator_AddrOf;
    if (!is_address && user->binary != CXBinaryOperator_Add && user->binary != CXBinaryOperator_Sub)
        return false;
    const Range step = range_of_node(valuation, user->children[node_contains(user->children[0], *use)]);
    *offset = range_combine(is_address ? CXBinaryOperator_Add : user->binary, *offset, step);
    *use = is_address ? node_user(user) : user;
    return true;
}

static bool find_copy(const Valuation *valuation, const Node *use, PointerCopy *copy)
{
    const ValueType element = use->declared->type.element;
    Range offset = {.is_known = true};
    while (follow_offset(valuation, &use, &offset))
        ;
    while (node_user(use)->kind == CXCursor_CStyleCastExpr && node_user(use)->type.rank > 0)
        use = node_user(use);
    const Node *user = node_user(use);
    const bool assigns = user->binary == CXBinaryOperator_Assign && clang_isStatement(user->parent->kind);
    Declared *target = assigns ? node_bare(user->children[0])->declared : user->declared;
    if (!offset.is_known || !target || target->type.rank == 0 || target->type.problem ||
        target->type.element != element)
        return false;
    *copy = (PointerCopy){{.name = target->name, .line = user->line, .type = target->type, .declared = target}, offset};
    return true;
}

unsigned symbol_rows_elsewhere(const Valuation *valuation, const Symbol *symbol, Range *rows, GArray *copies)
{
    for (unsigned u = 0; u < symbol->declared->uses->len; u++) {
        const Node *use = symbol->declared->uses->pdata[u];
        if (node_is_in_region(valuation->function, use) || leads_nowhere(use) || node_use(use) == USE_WRITE)
            continue;
        PointerCopy copy;
        if (find_copy(valuation, use, &copy)) {
            g_array_append_val(copies, copy);
            continue;
        }
        const Range range = rows_of_use(valuation, use);
        if (!range.is_known)
            return use->line;
        *rows = range_hull(rows->is_known ? *rows : range, range);
    }
    return 0;
}

unsigned symbol_narrow_subscript(const Symbol *symbol)
{
    for (unsigned u = 0; u < symbol->declared->uses->len; u++) {
        const Node *subscript = first_subscript(symbol->declared->uses->pdata[u]);
        if (subscript && subscript->count > 0 && value_type_bytes(subscript->type.element) < sizeof(long))
            return subscript->line;
    }
    return 0;
}
