/* Calls: into the file's own functions, to the C library, and to code that cannot be seen. */
#include "model/reuse/follow/walker.h"

#include <string.h>

/* Nodes that may be open when a call is followed, which bounds the stack. */
enum { MAX_NESTING = 600 };

static bool bounds_a_loop(const Declared *variable)
{
    for (unsigned u = 0; u < variable->uses->len; u++)
        for (const Node *node = variable->uses->pdata[u]; clang_isExpression(node->kind); node = node->parent)
            if (node_is_loop(node->parent) && node != node->parent->children[node->parent->count - 1])
                return true;
    return false;
}

/* The analysed function is rewritten for all sizes, so what a caller passes is only a witness for them. */
static const Quantity *as_size(Walker *walker, const Declared *parameter, const Quantity *passed)
{
    const bool is_number = passed && quantity_is_number(passed);
    const Quantity *result = passed;
    if (!passed || is_number || (quantity_depth_of(passed, true) > 0 && bounds_a_loop(parameter)))
        result = quantity_of(walker->arena, size_new(walker, parameter->name, passed ? quantity_depth(passed) : 0));
    Unknown *size = quantity_unknown(result);
    const long *given = walker->sizes ? g_hash_table_lookup(walker->sizes, parameter->name) : NULL;
    if (size && size->kind == WITNESS_GUESSED && !size->is_counter && (is_number || given)) {
        size->kind = WITNESS_GIVEN;
        size->witness = is_number ? quantity_value(passed) : witness_for(*given);
    }
    return result;
}

static void pass_argument(Walker *walker, const Node *parameter, Value value)
{
    const CXType type = type_of(parameter);
    Block *block = block_of_variable(walker, parameter->declared);
    block->contents->lengths = type_lengths(walker, parameter, parameter->count);
    if (type_is_integer(type) && walker->frame->routine == calls_centre(walker->calls))
        value.number = as_size(walker, parameter->declared, value.number);
    if (!value.number)
        value = value_unknown(walker, type);
    if (type.kind == CXType_Record)
        type_store(walker, pointer_to(walker, block), value, type);
    else
        memory_store(walker, pointer_to(walker, block), value);
}

static Value enter(Walker *walker, Routine *routine, const Value *arguments, unsigned count)
{
    const Scope *outer = walker->scope;
    Frame frame = {routine, calls_source(walker->calls, routine), outer->depth, .caller = walker->frame};
    walker->frame = &frame;
    const Node *function = syntax_node(frame.source->syntax, 0);
    for (unsigned c = 0, a = 0; c < function->count; c++)
        if (function->children[c]->kind == CXCursor_ParmDecl)
            pass_argument(walker, function->children[c], a < count ? arguments[a++] : (Value){0});
    if (routine == calls_centre(walker->calls)) {
        Scope *call = scope_open(walker, false, function->line);
        call->is_call = true;
        call->parameters = name_parameters(walker);
    }
    walk_statement(walker, frame.source->syntax->body);
    scope_close_to(walker, outer);
    walker->frame = frame.caller;
    /* It may have returned from inside a loop. */
    if (frame.result.number && quantity_depth(frame.result.number) > outer->depth)
        frame.result.number = integer_unknown(walker, outer->depth);
    frame.result.ceiling = NULL;
    return frame.result;
}

static bool can_follow(Walker *walker, Routine *routine)
{
    for (const Frame *frame = walker->frame; frame; frame = frame->caller)
        if (frame->routine == routine)
            return false;
    const bool matters_most = routine->leads_to_centre || scope_call(walker->scope);
    const size_t patience = matters_most ? 2 * PATIENT_STEPS : PATIENT_STEPS;
    return walker->nesting < MAX_NESTING && walker->steps < patience && calls_source(walker->calls, routine);
}

/* What memcpy moves at a time is taken to be an element of the array that it is given. */
static unsigned element_bytes(const Node *argument)
{
    CXType type = type_of(node_bare(argument));
    while (type_is_array(type_pointee(type)))
        type = type_pointee(type);
    return (unsigned)MAX(1, clang_Type_getAlignOf(type_pointee(type)));
}

/* False for a function that is not known to leave its arguments' data alone or to use it in a plain way. */
static bool call_library(Walker *walker, const Node *node, const char *name, const Value *arguments, Value *result)
{
    static const char *const passing[] = {"realloc", "assume_aligned", "expect", NULL};
    static const char *const harmless[] = {"free", "_mm_free", "prefetch", "_mm_prefetch", "madvise", "munmap", NULL};
    static const char *const copying[] = {"memcpy", "memmove", "memset", NULL};
    const unsigned count = node->count - 1;
    if (g_str_has_prefix(name, "__builtin_"))
        name += strlen("__builtin_");
    if (count > 0 && g_strv_contains(passing, name) && (arguments[0].block || !type_pointee(type_of(node)).kind)) {
        *result = arguments[0];
        return true;
    }
    if (count == 3 && g_strv_contains(copying, name) && arguments[0].block && arguments[2].number) {
        record_copy(walker, arguments[0], arguments[1], arguments[2].number, element_bytes(node->children[1]), node);
        memory_forget(walker, arguments[0].block);
        *result = arguments[0];
        return true;
    }
    if (count > 0 && strcmp(name, "posix_memalign") == 0) {
        memory_store(walker, arguments[0], pointer_to(walker, block_new(walker)));
        return true;
    }
    return g_strv_contains(harmless, name);
}

static bool is_system_function(CXCursor function, const char *name)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(function)) || g_str_has_prefix(name, "__builtin_") ||
           g_str_has_prefix(name, "omp_");
}

/* It may use what its arguments lead to, and the globals that it can name. */
static void call_unseen(Walker *walker, const Node *node, const Value *arguments, Block *globals)
{
    if (globals)
        record_unknown_use(walker, globals, node);
    for (unsigned a = 0; a + 1 < node->count; a++) {
        const CXType pointee = type_pointee(type_of(node->children[a + 1]));
        if (!arguments[a].block)
            continue;
        record_unknown_use(walker, arguments[a].block, node);
        if (pointee.kind != CXType_Invalid && !clang_isConstQualifiedType(pointee) && pointee.kind != CXType_Record)
            memory_forget(walker, arguments[a].block);
    }
}

Value walk_call(Walker *walker, const Node *node)
{
    const Node *callee = node_bare(node->children[0]);
    const CXCursor function = clang_getCursorReferenced(callee->cursor);
    const bool is_direct = callee->kind == CXCursor_DeclRefExpr && function.kind == CXCursor_FunctionDecl;
    g_autofree char *name = is_direct ? cursor_name(function) : g_strdup("");
    g_autofree Value *arguments = g_new(Value, node->count);
    for (unsigned a = 0; a + 1 < node->count; a++)
        arguments[a] = walk_expression(walker, node->children[a + 1]);
    Routine *routine = calls_find(walker->calls, name);
    Value result = {0};
    if (routine && can_follow(walker, routine))
        result = enter(walker, routine, arguments, node->count - 1);
    else if (routine || !is_direct)
        call_unseen(walker, node, arguments, walker->statics);
    else if (!call_library(walker, node, name, arguments, &result))
        call_unseen(walker, node, arguments, is_system_function(function, name) ? NULL : walker->externals);
    return result.number ? result : value_unknown(walker, type_of(node));
}

static Course *course_new(Arena *arena)
{
    Course *course = g_new(Course, 1);
    *course = (Course){arena, g_ptr_array_new(), g_ptr_array_new(), .sizes = g_ptr_array_new()};
    for (unsigned d = 0; d < MAX_LOOPS; d++) {
        course->counters[d] = unknown_new(arena, NULL, d + 1);
        course->counters[d]->is_counter = true;
    }
    return course;
}

static void walk_twice(Walker *walker, Routine *outermost)
{
    walker->statics = block_new(walker);
    walker->externals = block_new(walker);
    walker->externals->holder = walker->statics;
    walker->any_length = integer_unknown(walker, 0);
    Unknown *far = size_new(walker, NULL, 0);
    far->kind = WITNESS_GIVEN;
    far->witness = 0x1p100;
    walker->row_pitch = quantity_of(walker->arena, far);

    const Quantity *counter = quantity_of(walker->arena, walker->course->counters[0]);
    list_add(walker->arena, &scope_open(walker, true, 0)->bounds, quantity_shift(quantity_scale(counter, -1), 1));
    enter(walker, outermost, NULL, 0);
    scope_close_to(walker, NULL);
}

Course *course_follow(Arena *arena, Calls *calls, Routine *outermost, GHashTable *regions, GHashTable *sizes)
{
    if (!calls_source(calls, outermost))
        return NULL;
    g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) globals = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) derived = g_ptr_array_new();
    g_autoptr(GArray) trail = memory_trail_new();
    Walker walker = {course_new(arena),
                     arena,
                     calls,
                     regions,
                     sizes,
                     .variables = variables,
                     .globals = globals,
                     .macros = macros,
                     .derived = derived,
                     .trail = trail};
    walk_twice(&walker, outermost);
    if (walker.steps > MAX_STEPS)
        g_clear_pointer(&walker.course, course_free);
    return walker.course;
}
