#include "workload/driver.h"

#include "base/resource.h"
#include "toolchain/build.h"

#include <string.h>

/* The runtime's files are embedded, not on disk, so its includes of them are resolved here. */
static void append_runtime_file(GString *text, const char *name)
{
    g_autofree char *path = g_strconcat("harness/", name, NULL);
    g_auto(GStrv) lines = g_strsplit(resource_text(path), "\n", -1);
    for (GStrv line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "#include \"")) {
            g_auto(GStrv) parts = g_strsplit(*line, "\"", 3);
            append_runtime_file(text, parts[1]);
        } else {
            g_string_append_printf(text, "%s\n", *line);
        }
    }
}

char *driver_runtime_text(const char *name)
{
    GString *text = g_string_new(NULL);
    append_runtime_file(text, name);
    return g_string_free(text, false);
}

char *driver_build_runtime(const Toolchain *toolchain, GError **error)
{
    g_autofree char *text = driver_runtime_text("runtime/worker.c");
    const BuildRequest request = {
        .kind = BUILD_OBJECT,
        .text = text,
        .flags = (const char *[]){"-std=gnu11", "-O2", "-ftree-vectorize", "-fno-fast-math", "-fno-lto", "-w", NULL},
    };
    return toolchain_build(toolchain, &request, error);
}

bool driver_passes(const Argument *argument)
{
    return !(argument->is_global && argument->is_const);
}

enum { LARGEST_RANDOM_INTEGER = 1023, SHORTEST_TABLE = 8 };

uint32_t driver_integer_limit(const Kernel *kernel, ValueType type, bool may_index)
{
    size_t limit = type == VALUE_I8 ? 128 : type == VALUE_U8 ? 256 : LARGEST_RANDOM_INTEGER + 1;
    for (unsigned i = 0; may_index && i < kernel->arguments->len; i++) {
        const Argument *argument = &g_array_index(kernel->arguments, Argument, i);
        if (argument->is_array && argument->elements >= SHORTEST_TABLE)
            limit = MIN(limit, argument->elements);
    }
    return (uint32_t)limit;
}

static const Argument *argument_at(const Kernel *kernel, unsigned index)
{
    return &g_array_index(kernel->arguments, Argument, index);
}

static void append_argument(GString *unit, const Kernel *kernel, unsigned index, bool is_first, bool is_by_address)
{
    const Argument *argument = argument_at(kernel, index);
    g_string_append(unit, is_first ? "" : ", ");
    if (!driver_passes(argument))
        g_string_append(unit, argument->name);
    else if (argument->is_array || is_by_address)
        g_string_append_printf(unit, "cachetrial_slots[%u]", index);
    else
        g_string_append_printf(unit, "*(%s *)cachetrial_slots[%u]", value_type_name(argument->type), index);
}

static void append_globals(GString *unit, const Kernel *kernel)
{
    g_string_append(unit, "void cachetrial_find_globals(void **cachetrial_slots)\n{\n");
    for (unsigned i = 0; i < kernel->arguments->len; i++) {
        const Argument *argument = argument_at(kernel, i);
        if (!argument->is_global || argument->is_global_pointer || !driver_passes(argument))
            continue;
        size_t bytes = (argument->is_array ? argument->elements : 1) * value_type_bytes(argument->type);
        g_string_append_printf(unit, "    _Static_assert(sizeof %s == %zu, \"%s has another size in the original\");\n",
                               argument->name, bytes, argument->name);
        g_string_append_printf(unit, "    cachetrial_slots[%u] = (void *)&%s;\n", i, argument->name);
    }
    g_string_append(unit, "}\n");
}

/* Redeclaring the function gives a C99 `inline` one a body to point at. */
static void append_pointer(GString *unit, const char *function, const char *pointer)
{
    g_string_append_printf(unit, "extern __typeof__(%s) %s;\nstatic __typeof__(%s) *volatile %s = %s;\n", function,
                           function, function, pointer, function);
}

static void append_init(GString *unit, const Kernel *kernel, bool has_init)
{
    if (!has_init) {
        g_string_append(unit, "void cachetrial_init(void **cachetrial_slots)\n{\n}\n");
        return;
    }
    append_pointer(unit, kernel->init, "cachetrial_filler");
    g_string_append(unit, "void cachetrial_init(void **cachetrial_slots)\n{\n    cachetrial_filler(");
    for (unsigned i = 0; i < kernel->init_arguments->len; i++) {
        const InitArgument *bound = &g_array_index(kernel->init_arguments, InitArgument, i);
        append_argument(unit, kernel, bound->argument, i == 0, bound->is_by_address);
    }
    g_string_append(unit, ");\n}\n");
}

static void append_call(GString *unit, const Kernel *kernel)
{
    append_pointer(unit, kernel->function->name, "cachetrial_kernel");
    g_string_append(unit, "void cachetrial_call(void **cachetrial_slots, unsigned long cachetrial_calls)\n{\n"
                          "    while (cachetrial_calls--)\n        ");
    for (unsigned i = 0; i < kernel->arguments->len; i++)
        if (argument_at(kernel, i)->is_global_pointer)
            g_string_append_printf(unit, "%s = cachetrial_slots[%u], ", argument_at(kernel, i)->name, i);
    if (kernel->returns_value)
        g_string_append_printf(unit, "*(%s *)cachetrial_slots[%u] = ", value_type_name(kernel->return_type),
                               kernel->arguments->len);
    g_string_append(unit, "cachetrial_kernel(");
    for (unsigned i = 0; i < kernel->arguments->len && !argument_at(kernel, i)->is_global; i++)
        append_argument(unit, kernel, i, i == 0, false);
    g_string_append(unit, ");\n}\n");
}

/* A large file's other functions can take far longer to compile than a candidate, and gcc can be told to drop them.
 * That may change what it inlines, so the builds that verdicts rest on keep them. */
static bool may_drop_the_rest(const Variant *variant, bool is_strict)
{
    const Toolchain *toolchain = variant->toolchain;
    const bool stands_alone = !toolchain->libs || !toolchain->libs[0];
    return !toolchain->is_clang && stands_alone && (is_strict || strstr(variant->text, KNOBS_SYMBOL));
}

/* Without a runtime it stops at assembly. */
static char *build_unit(const Kernel *kernel, const Variant *variant, const char *runtime, bool is_strict,
                        bool has_init, GError **error)
{
    g_autoptr(GString) unit = g_string_new(variant->text);
    g_string_append(unit, "\n\n");
    const bool drops = may_drop_the_rest(variant, is_strict);
    if (drops)
        g_string_append(unit, "__attribute__((__externally_visible__)) void cachetrial_find_globals(void **), "
                              "cachetrial_init(void **), cachetrial_call(void **, unsigned long);\n");
    append_globals(unit, kernel);
    append_init(unit, kernel, has_init);
    append_call(unit, kernel);
    const char *flags[] = {"-Dmain=cachetrial_main", "-w", "-ffunction-sections", "-fno-lto", NULL, NULL, NULL, NULL};
    const char **more = flags + 4;
    if (drops)
        *more++ = "-fwhole-program";
    if (is_strict) {
        *more++ = "-fno-fast-math";
        *more = "-ffp-contract=off";
    }
    const BuildRequest request = {
        .kind = runtime ? BUILD_EXECUTABLE : BUILD_ASSEMBLY,
        .text = unit->str,
        .path = variant->path,
        .flags = flags,
        .inputs = (const char *[]){runtime, NULL},
    };
    return toolchain_build(variant->toolchain, &request, error);
}

char *driver_build(const Kernel *kernel, const Variant *variant, const char *runtime, bool is_strict, GError **error)
{
    if (variant->is_assembly) {
        const BuildRequest request = {.kind = BUILD_EXECUTABLE,
                                      .text = variant->text,
                                      .flags = (const char *[]){"-w", NULL},
                                      .inputs = (const char *[]){runtime, NULL},
                                      .language = LANGUAGE_ASSEMBLY};
        return toolchain_build(variant->toolchain, &request, error);
    }
    if (!kernel->init || strcmp(variant->text, kernel->function->text) == 0)
        return build_unit(kernel, variant, runtime, is_strict, kernel->init != NULL, error);
    /* Every variant gets the original's inputs, so it need not have the init function. */
    char *worker = kernel->needs_init && strstr(variant->text, kernel->init)
                       ? build_unit(kernel, variant, runtime, is_strict, true, NULL)
                       : NULL;
    return worker ? worker : build_unit(kernel, variant, runtime, is_strict, false, error);
}

char *driver_compile(const Kernel *kernel, GError **error)
{
    const Variant original = {
        .path = kernel->function->path, .text = kernel->function->text, .toolchain = kernel->toolchain};
    return build_unit(kernel, &original, NULL, false, kernel->init != NULL, error);
}
