#include "nest/read/reader.h"

#include "nest/read/flow.h"

#include <string.h>

typedef struct {
    const Declared *declared;
    const Node *scope; /* the loop to which it is private, or NULL */
    Variable *variable;
} Binding;

void reader_open(Reader *reader, const Node *first, const Node *last)
{
    Origin *origin = g_new(Origin, 1);
    *origin = (Origin){.first = first,
                       .last = last,
                       .sizes = g_hash_table_new(NULL, NULL),
                       .declared = g_hash_table_new(NULL, NULL),
                       .blocks = g_ptr_array_new_with_free_func(g_free),
                       .sets = sets_new()};
    reader->region = g_new(Region, 1);
    *reader->region = (Region){.line = first->line,
                               .statements = g_ptr_array_new(),
                               .arrays = g_ptr_array_new(),
                               .sizes = g_ptr_array_new(),
                               .assumption = isl_set_universe(isl_space_params_alloc(reader->isl, 0)),
                               .guards = g_ptr_array_new(),
                               .taken = reader->source->names,
                               .own_names = g_hash_table_new(g_str_hash, g_str_equal),
                               .origin = origin};
    reader->context = isl_set_universe(isl_space_set_alloc(reader->isl, 0, 0));
    reader->aliases = g_hash_table_new(NULL, NULL);
    reader->accesses = g_array_new(false, false, sizeof(PendingAccess));
    reader->bindings = g_array_new(false, false, sizeof(Binding));
    reader->inner = g_ptr_array_new();
}

void reader_close(Reader *reader)
{
    isl_set_free(reader->context);
    isl_set_free(reader->wraps);
    g_hash_table_unref(reader->aliases);
    g_array_unref(reader->accesses);
    g_array_unref(reader->bindings);
    g_ptr_array_unref(reader->inner);
    g_free(reader->refusal.reason);
    region_free(reader->region);
}

void region_free(Region *region)
{
    if (!region)
        return;
    for (unsigned s = 0; s < region->statements->len; s++) {
        const Statement *statement = region->statements->pdata[s];
        isl_set_free(statement->domain);
        g_ptr_array_unref(statement->reads);
    }
    g_ptr_array_unref(region->statements);
    g_ptr_array_unref(region->arrays);
    g_ptr_array_unref(region->sizes);
    g_ptr_array_unref(region->guards);
    g_hash_table_unref(region->own_names);
    isl_set_free(region->assumption);
    g_hash_table_unref(region->origin->sizes);
    g_hash_table_unref(region->origin->declared);
    g_ptr_array_unref(region->origin->sets);
    g_ptr_array_unref(region->origin->blocks);
    g_free(region->origin);
    g_free(region);
}

void *reader_allocate(Reader *reader, size_t bytes)
{
    void *block = g_malloc0(bytes);
    g_ptr_array_add(reader->region->origin->blocks, block);
    return block;
}

char *reader_print(Reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(reader->region->origin->blocks, text);
    return text;
}

isl_set *reader_keep(Reader *reader, isl_set *set)
{
    g_ptr_array_add(reader->region->origin->sets, set);
    return set;
}

void reader_guard(Reader *reader, char *condition)
{
    if (!g_ptr_array_find_with_equal_func(reader->region->guards, condition, g_str_equal, NULL))
        g_ptr_array_add(reader->region->guards, condition);
}

bool refuse(Reader *reader, unsigned line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(reader->refusal.reason);
    reader->refusal = (Refusal){line, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return false;
}

const char *reader_quote(Reader *reader, const Node *node)
{
    enum { MAX_QUOTED = 48 };
    g_autofree char *text = g_utf8_make_valid(source_text(reader->source, node->begin, node->end), -1);
    if (g_utf8_strlen(text, -1) <= MAX_QUOTED)
        return reader_print(reader, "`%s`", text);
    *g_utf8_offset_to_pointer(text, MAX_QUOTED) = '\0';
    return reader_print(reader, "`%s...`", text);
}

bool refuse_construct(Reader *reader, const Node *node)
{
    const char *quoted = reader_quote(reader, node);
    switch (node->kind) {
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        return refuse(reader, node->line, "a while loop has no iterator to reorder; write it as a counted for loop");
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
    case CXCursor_ReturnStmt:
    case CXCursor_GotoStmt:
        return refuse(reader, node->line, "%s jumps out of the iteration; use the loop's bounds or an if", quoted);
    case CXCursor_CallExpr:
        return refuse(reader, node->line, "the call %s may have side effects; write its body in the loop", quoted);
    case CXCursor_MemberRefExpr:
        return refuse(reader, node->line, "%s is a member of a struct; copy it to a local before the loops", quoted);
    default:
        if (node_is_assignment(node))
            return refuse(reader, node->line, "%s assigns inside an expression; give it a statement of its own",
                          quoted);
        return refuse(reader, node->line, "%s is not understood; keep to for loops, ifs, assignments and arithmetic",
                      quoted);
    }
}

bool refuse_moving_pointer(Reader *reader, unsigned line, const Declared *pointer)
{
    return refuse(reader, line, "the loops move the pointer `%s`; subscript a fixed pointer instead", pointer->name);
}

bool reader_changes(const Reader *reader, const Declared *variable)
{
    const Origin *origin = reader->region->origin;
    return flow_writes(variable, origin->first->index, origin->last->last) > 0;
}

const OpenLoop *reader_loop_of(const Reader *reader, const Declared *iterator)
{
    for (unsigned d = 0; d < reader->depth; d++)
        if (reader->open[d].iterator == iterator)
            return &reader->open[d];
    return NULL;
}

bool reader_is_private(const Reader *reader, const Declared *variable, const Node *loop)
{
    if (variable->node && node_contains(loop, variable->node))
        return !variable->is_static;
    return flow_writes(variable, loop->index, loop->last) > 0 && !source_hides_use(reader->source, variable->name) &&
           flow_is_private(reader->source->syntax, variable, loop);
}

static Variable *new_variable(Reader *reader, const char *name, Storage storage, ValueType type)
{
    Variable *variable = reader_allocate(reader, sizeof *variable);
    variable->id = (*reader->next_id)++;
    variable->text = variable->name = reader_print(reader, "%s", name);
    variable->storage = storage;
    variable->type = type;
    return variable;
}

/* Where the declaration starts, with the type that it may share with others. */
static unsigned declaration_begin(const Node *declaration)
{
    return declaration->parent->kind == CXCursor_DeclStmt ? declaration->parent->begin : declaration->begin;
}

static bool type_varies(const Source *source, const Declared *declared)
{
    unsigned begin = 0;
    unsigned name = 0;
    if (declared->type.is_typedef || !unit_offset(source->unit, clang_getCursorLocation(declared->cursor), &name) ||
        !unit_offset(source->unit, clang_getRangeStart(clang_getCursorExtent(declared->cursor)), &begin))
        return true;
    return macros_find(source->macros, declared->node ? declaration_begin(declared->node) : begin, name + 1);
}

static char *private_type_text(Reader *reader, const Declared *declared, const Variable *variable)
{
    const Source *source = reader->source;
    if (variable->type_varies && declared->node->index < reader->region->origin->first->index)
        return reader_print(reader, "__typeof__(%s)", declared->name);
    const Token *word = source_token_after(source, declaration_begin(declared->node));
    while (token_is(word, "const") || token_is(word, "register"))
        word++;
    const bool is_one_word = token_is(word + 1, declared->node->parent->children[0]->declared->name);
    const bool is_named = variable->type_varies && is_one_word && !token_is(word, "__auto_type");
    return reader_print(reader, "%s", is_named ? word->word : value_type_name(variable->type));
}

static Variable *bind(Reader *reader, const Declared *declared, unsigned private_depth)
{
    const Storage local = declared->is_static && !declared->node ? STORAGE_STATIC : STORAGE_LOCAL;
    const DataType *type = &declared->type;
    Variable *variable =
        new_variable(reader, declared->name, declared->is_parameter ? STORAGE_PARAMETER : local, type->element);
    variable->rank = type->rank;
    variable->type_varies = type_varies(reader->source, declared);
    variable->is_const = type->is_const && private_depth == 0;
    variable->is_pointer = type->is_pointer || (type->rank > 0 && declared->is_parameter);
    variable->is_restrict = type->is_restrict;
    variable->is_reachable = !variable->is_pointer && (declared->is_static || declared->escapes);
    variable->private_depth = private_depth;
    if (private_depth > 0) {
        variable->type_text = private_type_text(reader, declared, variable);
        g_ptr_array_add(reader->inner, variable);
    } else if (data_type_is_integer(type) && (variable->type_varies || value_type_is_unsigned(type->element))) {
        variable->text = reader_print(reader, "(long)%s", declared->name);
    }
    g_hash_table_insert(reader->region->origin->declared, variable, as_item(declared));
    return variable;
}

const Variable *reader_variable(Reader *reader, const Node *name)
{
    const Declared *declared = name->declared;
    if (declared->type.problem || declared->type.is_volatile) {
        refuse(reader, name->line, "`%s` is %s; use plain float, double or integer data in one block", declared->name,
               declared->type.problem ? declared->type.problem : "volatile");
        return NULL;
    }
    unsigned depth = declared->type.rank == 0 && reader_changes(reader, declared) ? reader->depth : 0;
    while (depth > 0 && !reader_is_private(reader, declared, reader->open[depth - 1].node))
        depth--;
    Binding binding = {declared, depth > 0 ? reader->open[depth - 1].node : NULL, NULL};
    for (unsigned b = 0; b < reader->bindings->len; b++) {
        const Binding *known = &g_array_index(reader->bindings, Binding, b);
        if (known->declared == declared && known->scope == binding.scope)
            return known->variable;
    }
    binding.variable = bind(reader, declared, depth);
    g_array_append_val(reader->bindings, binding);
    return binding.variable;
}

const Variable *reader_counter(Reader *reader, const Declared *iterator)
{
    Variable *counter = new_variable(reader, iterator->name, STORAGE_COUNTER, iterator->type.element);
    g_ptr_array_add(reader->inner, counter);
    return counter;
}

const Variable *reader_flag(Reader *reader)
{
    Variable *flag = new_variable(reader, "holds", STORAGE_LOCAL, VALUE_I32);
    flag->private_depth = reader->depth;
    flag->type_text = reader_print(reader, "int");
    g_ptr_array_add(reader->inner, flag);
    return flag;
}

static const Variable *add_size(Reader *reader, const Variable *size, SizeOrigin origin)
{
    GHashTable *origins = reader->region->origin->sizes;
    if (!g_hash_table_contains(origins, size)) {
        SizeOrigin *kept = reader_allocate(reader, sizeof *kept);
        *kept = origin;
        g_hash_table_insert(origins, as_item(size), kept);
        g_ptr_array_add(reader->region->sizes, as_item(size));
    }
    return size;
}

const Variable *reader_size(Reader *reader, const Node *name)
{
    const Variable *size = reader_variable(reader, name);
    return size ? add_size(reader, size, (SizeOrigin){.node = name}) : NULL;
}

const Variable *reader_constant(Reader *reader, const char *name, const char *text, ValueType type, SizeOrigin origin)
{
    for (unsigned s = 0; s < reader->region->sizes->len; s++) {
        const Variable *known = reader->region->sizes->pdata[s];
        if (strcmp(known->text, text) == 0)
            return known;
    }
    Variable *size = new_variable(reader, name, STORAGE_CONSTANT, type);
    size->text = reader_print(reader, "%s", text);
    size->is_const = true;
    return add_size(reader, size, origin);
}

static bool share_a_statement(const Region *region, const Variable *one, const Variable *other)
{
    for (unsigned s = 0; s < region->statements->len; s++) {
        const Statement *statement = region->statements->pdata[s];
        unsigned found = 0;
        for (unsigned d = 0; d < statement->depth; d++)
            found += statement->loops[d]->counter == one || statement->loops[d]->counter == other;
        if (found == 2)
            return true;
    }
    return false;
}

/* Counters of loops side by side may share a name. */
static bool name_clashes(const Reader *reader, const Variable *variable)
{
    for (unsigned v = 0; reader->inner->pdata[v] != variable; v++) {
        const Variable *other = reader->inner->pdata[v];
        if (strcmp(other->name, variable->name) == 0 &&
            (other->private_depth || variable->private_depth || share_a_statement(reader->region, variable, other)))
            return true;
    }
    for (unsigned b = 0; b < reader->bindings->len; b++) {
        const Binding *binding = &g_array_index(reader->bindings, Binding, b);
        if (!binding->scope && strcmp(binding->declared->name, variable->name) == 0)
            return true;
    }
    return false;
}

static bool is_declared_in(const Declared *declared, const Region *region)
{
    return declared->node && !declared->is_parameter && declared->node->begin >= region->begin &&
           declared->node->end <= region->end;
}

static void find_own_names(const Reader *reader)
{
    const GPtrArray *all = reader->source->syntax->declared;
    for (unsigned d = 0; d < all->len; d++)
        g_hash_table_add(reader->region->own_names, ((const Declared *)all->pdata[d])->name);
    for (unsigned d = 0; d < all->len; d++)
        if (!is_declared_in(all->pdata[d], reader->region))
            g_hash_table_remove(reader->region->own_names, ((const Declared *)all->pdata[d])->name);
}

void reader_finish_variables(Reader *reader)
{
    find_own_names(reader);
    for (unsigned v = 0; v < reader->inner->len; v++) {
        Variable *variable = reader->inner->pdata[v];
        const char *name = variable->name;
        for (unsigned suffix = 2;
             name_clashes(reader, variable) ||
             (variable->name != name && g_hash_table_contains(reader->region->taken, variable->name));
             suffix++)
            variable->text = variable->name = reader_print(reader, "%s_%u", name, suffix);
    }
    /* A pointer that the function assigns may be based on a restricted one, and then it may overlap it. */
    bool is_derived = false;
    for (unsigned b = 0; b < reader->bindings->len; b++) {
        const Binding *binding = &g_array_index(reader->bindings, Binding, b);
        const unsigned writes = flow_writes(binding->declared, reader->source->syntax->body->index, G_MAXUINT);
        is_derived |= binding->variable->is_pointer && (writes > 0 || !binding->declared->is_parameter);
    }
    for (unsigned b = 0; is_derived && b < reader->bindings->len; b++)
        g_array_index(reader->bindings, Binding, b).variable->is_restrict = false;
}
