/* Lays out a module's variables, and translates the functions that they and _start lead to. */
#include "vliw/compile/lower/lower.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MOST_DATA_BYTES = 1 << 30, ARRAY_ALIGNMENT = 32 };

const char *name_of(LLVMValueRef value)
{
    size_t length;
    return LLVMGetValueName2(value, &length);
}

void lower_refuse(Lowering *lowering, const char *format, ...)
{
    if (lowering->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Emitter *emitter = &lowering->emitter;
    if (emitter->line > 0)
        fail_at(&lowering->error, lowering->program->files->pdata[emitter->file], emitter->line, "%s", what);
    else
        fail_input(&lowering->error, "%s: in %s: %s", lowering->first_source, name_of(lowering->subject), what);
}

void lower_set_line(Lowering *lowering, const char *file, size_t file_length, unsigned line)
{
    if (line == 0)
        return;
    g_autofree char *name = g_strndup(file, file_length);
    GPtrArray *files = lowering->program->files;
    if (!g_hash_table_contains(lowering->file_indices, name)) {
        g_ptr_array_add(files, g_strdup(name));
        g_hash_table_insert(lowering->file_indices, files->pdata[files->len - 1], GUINT_TO_POINTER(files->len));
    }
    lowering->emitter.file = GPOINTER_TO_UINT(g_hash_table_lookup(lowering->file_indices, name)) - 1;
    lowering->emitter.line = line;
}

uint32_t lower_new_site(Lowering *lowering, bool is_store, bool is_frame)
{
    const Site site = {GPOINTER_TO_UINT(g_hash_table_lookup(lowering->indices, lowering->subject)),
                       lowering->emitter.file, lowering->emitter.line, is_store, is_frame};
    g_array_append_val(lowering->program->sites, site);
    return lowering->program->sites->len - 1;
}

static bool is_missing(Lowering *lowering, LLVMValueRef global)
{
    if (!LLVMIsDeclaration(global) || (LLVMIsAFunction(global) && is_primitive(name_of(global))))
        return false;
    if (LLVMGetLinkage(global) != LLVMExternalWeakLinkage)
        lower_refuse(lowering, "neither the sources nor the model's C library define %s; add a source that does",
                     name_of(global));
    return true;
}

uint32_t lower_function_index(Lowering *lowering, LLVMValueRef function)
{
    if (is_missing(lowering, function))
        return 0;
    if (!g_hash_table_contains(lowering->indices, function)) {
        g_hash_table_insert(lowering->indices, function, GUINT_TO_POINTER(lowering->functions->len));
        g_ptr_array_add(lowering->functions, function);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(lowering->indices, function));
}

uint32_t lower_global_address(Lowering *lowering, LLVMValueRef global)
{
    if (is_missing(lowering, global))
        return 0;
    if (!g_hash_table_contains(lowering->addresses, global)) {
        const uint32_t index = lower_function_index(lowering, global);
        g_array_append_val(lowering->program->taken, index);
        g_hash_table_insert(lowering->addresses, global, GUINT_TO_POINTER(lowering->program->taken->len));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(lowering->addresses, global));
}

static bool is_zero(LLVMValueRef constant)
{
    return LLVMIsNull(constant) || LLVMIsUndef(constant);
}

static bool takes_memory(LLVMValueRef variable)
{
    return !LLVMIsDeclaration(variable) && !g_str_has_prefix(name_of(variable), "llvm.");
}

static void place_variables(Lowering *lowering, bool are_zero)
{
    VliwProgram *program = lowering->program;
    for (LLVMValueRef variable = LLVMGetFirstGlobal(lowering->module); variable;
         variable = LLVMGetNextGlobal(variable)) {
        lowering->subject = variable;
        if (g_str_has_prefix(name_of(variable), "llvm.global_") && g_str_has_suffix(name_of(variable), "tors") &&
            LLVMGetNumOperands(LLVMGetInitializer(variable)) > 0)
            lower_refuse(lowering, "the model runs no constructors or destructors; call them from main");
        if (!takes_memory(variable) || is_zero(LLVMGetInitializer(variable)) != are_zero)
            continue;
        const uint64_t bytes = LLVMABISizeOfType(lowering->layout, LLVMGlobalGetValueType(variable));
        const uint32_t alignment = LLVMPreferredAlignmentOfGlobal(lowering->layout, variable);
        const uint32_t address =
            align_up(program->data_end, MAX(alignment, bytes >= ARRAY_ALIGNMENT ? ARRAY_ALIGNMENT : 1));
        if (address + bytes > MOST_DATA_BYTES)
            lower_refuse(lowering, "the variables take more than 1 GiB; make them smaller");
        else
            program->data_end = address + (uint32_t)MAX(bytes, 1);
        g_hash_table_insert(lowering->addresses, variable, GUINT_TO_POINTER(address));
    }
}

static void write_constant(Lowering *lowering, LLVMValueRef constant, uint8_t *to)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (is_zero(constant))
        return;
    if (is_aggregate(type)) {
        for (unsigned m = 0; m < member_count(type); m++)
            write_constant(lowering, LLVMGetAggregateElement(constant, m), to + member_offset(lowering, type, m));
        return;
    }
    const Words value = lower_value(lowering, constant);
    for (unsigned byte = 0; byte < (value.bits + 7) / 8; byte++) {
        if (!is_literal(value.word[byte / WORD_BYTES]))
            lower_refuse(lowering, "the initial value cannot be worked out before running; assign it in main");
        to[byte] = (uint8_t)(value.word[byte / WORD_BYTES].constant >> (byte % WORD_BYTES * 8));
    }
}

static void start_function(Lowering *lowering, Routine *function)
{
    lowering->emitter = emitter_new(function);
    lowering->values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    lowering->blocks = g_hash_table_new(NULL, NULL);
    lowering->inboxes = g_hash_table_new(NULL, NULL);
    lowering->objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    emit_into(&lowering->emitter, blocks_add(function->blocks, 0));
}

static void end_function(Lowering *lowering)
{
    emitter_clear(&lowering->emitter);
    g_hash_table_unref(lowering->values);
    g_hash_table_unref(lowering->blocks);
    g_hash_table_unref(lowering->inboxes);
    g_hash_table_unref(lowering->objects);
}

/* Variables that start as zero come last, so that the image need not hold them. */
static void lower_data(Lowering *lowering)
{
    VliwProgram *program = lowering->program;
    g_autoptr(Routine) discarded = routine_new("");
    start_function(lowering, discarded);
    place_variables(lowering, false);
    const uint32_t bytes = program->data_end - DATA_ADDRESS;
    program->data = g_byte_array_new_take(g_malloc0(bytes + 1), bytes);
    place_variables(lowering, true);
    for (LLVMValueRef variable = LLVMGetFirstGlobal(lowering->module); variable && !lowering->error;
         variable = LLVMGetNextGlobal(variable)) {
        lowering->subject = variable;
        if (takes_memory(variable) && !is_zero(LLVMGetInitializer(variable)))
            write_constant(lowering, LLVMGetInitializer(variable),
                           program->data->data + (lower_global_address(lowering, variable) - DATA_ADDRESS));
    }
    end_function(lowering);
}

static void lower_function(Lowering *lowering, LLVMValueRef source)
{
    Routine *function = routine_new(name_of(source));
    g_ptr_array_add(lowering->program->functions, function);
    lowering->subject = source;
    start_function(lowering, function);
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(source, &length);
    lower_set_line(lowering, file, length, LLVMGetDebugLocLine(source));
    function->frame_site = lower_new_site(lowering, false, true);
    function->is_primitive = LLVMIsDeclaration(source);
    if (!function->is_primitive)
        lower_body(lowering);
    end_function(lowering);
    if (lowering->error || function->is_primitive)
        return;

    routine_sort_blocks(function);
    routine_drop_dead_code(function);
    /* Liveness does not see longjmp's way back, on which a variable must not find another's value. */
    if (!function->calls_setjmp)
        routine_coalesce(function);
    routine_sort_blocks(function);
    routine_form_regions(function);
}

static void free_function(void *function)
{
    routine_free(function);
}

VliwProgram *module_lower(LLVMModuleRef module, const char *first_source, GError **error)
{
    g_autoptr(VliwProgram) program = g_new(VliwProgram, 1);
    *program = (VliwProgram){.functions = g_ptr_array_new_with_free_func(free_function),
                             .taken = g_array_new(false, false, sizeof(uint32_t)),
                             .sites = g_array_new(false, false, sizeof(Site)),
                             .files = g_ptr_array_new_null_terminated(1, g_free, true),
                             .data_end = DATA_ADDRESS};
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL), indices = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) file_indices = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    Lowering lowering = {.module = module,
                         .layout = LLVMGetModuleDataLayout(module),
                         .program = program,
                         .first_source = first_source,
                         .addresses = addresses,
                         .indices = indices,
                         .functions = functions,
                         .file_indices = file_indices};
    lower_set_line(&lowering, first_source, strlen(first_source), 1);
    g_ptr_array_add(functions, NULL);
    g_ptr_array_add(program->functions, routine_new("(vectors)"));

    lower_data(&lowering);
    program->entry = lower_function_index(&lowering, LLVMGetNamedFunction(module, "_start"));
    for (unsigned f = 1; f < functions->len && !lowering.error; f++)
        lower_function(&lowering, functions->pdata[f]);
    if (!lowering.error)
        return g_steal_pointer(&program);
    g_propagate_error(error, lowering.error);
    return NULL;
}
