/* Naming a heap block: from the allocator's caller outwards, for as long as the block is handed on. */
#include "base/files.h"
#include "trace/debug/index.h"
#include "trace/debug/naming.h"

#include <dwarf.h>
#include <string.h>

enum { SOURCE_LIMIT_BYTES = 256 << 20 };

/* What one of the user's functions does with a block. */
typedef struct {
    CodeFrame frame;
    const char *name; /* or NULL */
    bool is_passed;
    bool is_through_library; /* the call is in code that was inlined from a system header */
    bool is_member;          /* of the object that the function constructs */
    bool has_type;
    Dwarf_Die type; /* of the variable that the name starts with */
} Handling;

static const char *source_text(Symbols *symbols, const char *path, bool is_fortran)
{
    if (!g_hash_table_contains(symbols->sources, path)) {
        char *text = file_read_text(path, SOURCE_LIMIT_BYTES, NULL);
        if (text)
            naming_prepare(text, is_fortran);
        g_hash_table_insert(symbols->sources, g_strdup(path), text);
    }
    return g_hash_table_lookup(symbols->sources, path);
}

static bool find_declared(Dwarf_Die *scope, const char *name, Dwarf_Die *type)
{
    Dwarf_Die child;
    FOR_CHILDREN (child, scope)
        if ((dwarf_tag(&child) == DW_TAG_variable || dwarf_tag(&child) == DW_TAG_formal_parameter) &&
            g_strcmp0(dwarf_diename(&child), name) == 0)
            return die_follow(&child, DW_AT_type, type);
    return false;
}

/* A variable that was optimised away may only be listed in the function's abstract form. */
static bool find_local(const CodeFrame *frame, const char *name, Dwarf_Die *type)
{
    for (unsigned index = frame->scope; index != NO_SCOPE;) {
        CodeScope scope = g_array_index(frame->function->scopes, CodeScope, index);
        Dwarf_Die origin;
        if (find_declared(&scope.die, name, type) ||
            (die_follow(&scope.die, DW_AT_abstract_origin, &origin) && find_declared(&origin, name, type)))
            return true;
        index = dwarf_tag(&scope.die) == DW_TAG_lexical_block ? scope.parent : NO_SCOPE;
    }
    /* Code that was moved may have left the block that declares it. */
    for (unsigned index = 1; index < frame->function->scopes->len; index++) {
        CodeScope scope = g_array_index(frame->function->scopes, CodeScope, index);
        if (scope.parent == frame->scope && dwarf_tag(&scope.die) == DW_TAG_lexical_block &&
            find_declared(&scope.die, name, type))
            return true;
    }
    return false;
}

static bool find_global(const Symbols *symbols, const char *name, Dwarf_Die *type)
{
    for (unsigned i = 0; i < symbols->global_dies->len; i++) {
        Dwarf_Die *die = &g_array_index(symbols->global_dies, Dwarf_Die, i);
        if (g_strcmp0(dwarf_diename(die), name) == 0)
            return die_follow(die, DW_AT_type, type);
    }
    return false;
}

static bool is_constructor(const char *function)
{
    const char *last = g_strrstr(function, "::");
    g_autofree char *name = last ? g_strndup(last + 2, strcspn(last + 2, "<")) : NULL;
    g_autofree char *pattern = name ? g_strdup_printf("(^|::)\\Q%s\\E(<.*>)?::[^:]*$", name) : NULL;
    return pattern && g_regex_match_simple(pattern, function, G_REGEX_RAW, 0);
}

static void find_type(const Symbols *symbols, Handling *handling)
{
    g_autofree char *root = g_strndup(handling->name, naming_root_length(handling->name));
    g_autofree char *member = g_strconcat("->", root, NULL);
    if ((handling->has_type = find_local(&handling->frame, root, &handling->type)))
        return;
    handling->has_type = find_local(&handling->frame, "this", &handling->type) && type_along(&handling->type, member);
    handling->is_member = handling->has_type && is_constructor(handling->frame.place.function);
    if (!handling->has_type)
        handling->has_type = find_global(symbols, root, &handling->type);
}

/* As in `error = decode(&image)`: what the call returns is too small to be the block's address. */
static bool is_status(const Handling *handling)
{
    Dwarf_Die type = handling->type;
    return handling->has_type && !g_str_has_suffix(handling->name, "[]") &&
           type_along(&type, handling->name + naming_root_length(handling->name)) &&
           dwarf_peel_type(&type, &type) == 0 &&
           (dwarf_tag(&type) == DW_TAG_base_type || dwarf_tag(&type) == DW_TAG_enumeration_type) &&
           die_number(&type, DW_AT_byte_size) < sizeof(void *);
}

static Handling read_handling(Symbols *symbols, const CodeFrame *frame)
{
    const SourcePlace *place = &frame->place;
    Dwarf_Die die = frame->function->die;
    const bool is_fortran = die_is_fortran(&die);
    const char *text = source_text(symbols, place->file, is_fortran);
    char *key = g_strdup_printf("%s:%u", place->file, place->line);
    const unsigned turn = GPOINTER_TO_UINT(g_hash_table_lookup(symbols->turns, key));
    g_hash_table_insert(symbols->turns, key, GUINT_TO_POINTER(turn + 1));
    const Receiver receiver = text ? naming_find(text, is_fortran, place->line, place->column, turn) : (Receiver){0};
    Handling handling = {.frame = *frame, .is_passed = receiver.is_passed};
    if (receiver.name) {
        handling.name = symbols_keep_text(symbols, receiver.name);
        find_type(symbols, &handling);
    }
    g_autofree char *argument = receiver.argument;
    if (is_fortran || !is_status(&handling))
        return handling;
    handling = (Handling){.frame = *frame, .is_passed = !argument};
    if (argument) {
        handling.name = symbols_keep_text(symbols, g_steal_pointer(&argument));
        find_type(symbols, &handling);
    }
    return handling;
}

/* Of Handling, by the user's functions at an address, from the innermost. */
static const GArray *handlings_at(Symbols *symbols, guint64 pc)
{
    GArray *handlings = g_hash_table_lookup(symbols->calls, GSIZE_TO_POINTER(pc));
    if (handlings)
        return handlings;
    handlings = symbols_new_array(symbols, sizeof(Handling));
    g_autoptr(GArray) frames = symbols_frames_at(symbols, pc);
    for (unsigned i = 0; i < frames->len; i++) {
        const CodeFrame *frame = &g_array_index(frames, CodeFrame, i);
        if (frame->is_system)
            continue;
        Handling handling = read_handling(symbols, frame);
        handling.is_through_library = i > handlings->len;
        g_array_append_val(handlings, handling);
    }
    g_hash_table_insert(symbols->calls, GSIZE_TO_POINTER(pc), handlings);
    return handlings;
}

typedef struct {
    DataVariable variable;
    GString *path;  /* from what the next function out gets to the block, such as "->data" */
    GArray *owners; /* Dwarf_Die: the types that have held the block, from the innermost */
} Naming;

/* Returns whether the caller has a say too. */
static bool follow(Symbols *symbols, Naming *naming, const Handling *handling)
{
    if (!handling->name) {
        if (naming->variable.name[0] == '(')
            naming->variable.place = handling->frame.place;
        return handling->is_passed;
    }
    naming->variable.place = handling->frame.place;
    naming->variable.name = symbols_keep_text(symbols, g_strconcat(handling->name, naming->path->str, NULL));
    g_string_prepend(naming->path, handling->name + naming_root_length(handling->name));
    Dwarf_Die type = handling->type;
    if (handling->has_type && type_along(&type, naming->path->str))
        g_array_append_val(naming->owners, type);
    if (handling->is_member)
        g_string_printf(naming->path, ".%s", naming->variable.name);
    return handling->is_passed || handling->is_member;
}

const DataVariable *symbols_allocation(Symbols *symbols, const guint64 *calls, unsigned depth)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GArray) owners = g_array_new(false, false, sizeof(Dwarf_Die));
    Naming naming = {{.name = "(heap)", .storage = STORAGE_HEAP, .place.function = ""}, path, owners};
    bool goes_on = true;
    for (unsigned call = 0; goes_on && call < depth; call++) {
        const GArray *handlings = handlings_at(symbols, calls[call]);
        if (call == 0)
            naming.variable.is_library_made =
                !handlings->len || g_array_index(handlings, Handling, 0).is_through_library;
        for (unsigned i = 0; goes_on && i < handlings->len; i++)
            goes_on = follow(symbols, &naming, &g_array_index(handlings, Handling, i));
    }
    const unsigned known = g_hash_table_size(symbols->variables);
    DataVariable *variable = symbols_intern(symbols, &naming.variable);
    for (unsigned i = owners->len;
         g_hash_table_size(symbols->variables) > known && !variable->shape.element_bytes && i-- > 0;)
        variable->shape = shape_of_type(symbols, g_array_index(owners, Dwarf_Die, i), true);
    return variable;
}
