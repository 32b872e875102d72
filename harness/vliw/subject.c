#include "vliw/subject.h"

#include "base/files.h"
#include "base/resource.h"
#include "runtime/vliw/include/vliw_system.h"
#include "workload/driver.h"

enum { MOST_INPUT_BYTES = 256 << 20, MOST_ARRAY_BYTES = 768 << 20 };

void subject_free(Subject *subject)
{
    if (!subject)
        return;
    vliw_program_free(subject->program);
    g_free(subject->native.executable);
    g_strfreev(subject->arguments);
    g_free(subject->directory);
    g_free(subject->input);
    g_free(subject);
}

static void add_flags(GStrvBuilder *builder, GStrv flags)
{
    /* Older programs rely on these, which newer compilers take for errors. */
    g_strv_builder_add_many(builder, "-Wno-implicit-function-declaration", "-Wno-implicit-int", "-Wno-int-conversion",
                            "-Wno-incompatible-pointer-types", NULL);
    g_autofree char *joined = g_strjoinv(" ", flags);
    const char *own = g_str_has_prefix(joined, DEFAULT_CFLAGS) ? flags[0] : NULL;
    for (; *flags; flags++)
        if (*flags != own && !g_str_has_prefix(*flags, "-m") && !g_str_has_prefix(*flags, "-flto"))
            g_strv_builder_add(builder, *flags);
}

/* Takes the words from the builders. */
static Subject *subject_new(GStrvBuilder *files, GStrvBuilder *options, const char *directory,
                            const Toolchain *toolchain, GError **error)
{
    g_auto(GStrv) paths = g_strv_builder_end(files), flags = g_strv_builder_end(options);
    const VliwSources sources = {.sources = words_of(paths), .flags = words_of(flags), .directory = directory};
    g_autoptr(Subject) subject = g_new0(Subject, 1);
    subject->run.directory = subject->directory = g_strdup(directory);
    subject->program = vliw_program_load(&sources, error);
    return subject->program && native_build(&sources, toolchain, &subject->native, error) ? g_steal_pointer(&subject)
                                                                                          : NULL;
}

static bool check_unit(const ProgramUnit *unit, const ProgramUnit *first, GError **error)
{
    if (unit->language != LANGUAGE_C)
        return fail_input(error, "%s: the VLIW model compiles only C; give C sources", unit->name);
    return (g_strv_equal(words_of(unit->flags), words_of(first->flags)) &&
            g_str_equal(unit->directory, first->directory)) ||
           fail_input(error, "%s: its flags are not those of %s; name the sources, and give all of them one --cflags",
                      unit->name, first->name);
}

Subject *subject_of_program(const Program *program, const GString *input, GError **error)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new(), options = g_strv_builder_new();
    for (unsigned i = 0; i < program->unit_count; i++) {
        if (!check_unit(&program->units[i], program->units, error))
            return NULL;
        g_strv_builder_add(files, program->units[i].name);
    }
    size_t bytes = input ? input->len : 0;
    g_autofree char *data = input ? g_memdup2(input->str, bytes + 1) : NULL;
    if (!input && program->stdin_path && !(data = file_read(program->stdin_path, MOST_INPUT_BYTES, &bytes, error)))
        return NULL;
    add_flags(options, program->units->flags);
    Subject *subject = subject_new(files, options, program->units->directory, program->toolchain, error);
    if (!subject)
        return NULL;
    g_free(subject->directory);
    subject->run.directory = subject->directory = g_strdup(program->directory);
    subject->run.arguments = words_of(subject->arguments = g_strdupv(program->arguments));
    subject->run.input = subject->input = g_steal_pointer(&data);
    subject->run.input_bytes = bytes;
    return subject;
}

static const Argument *argument_of(const Kernel *kernel, unsigned index)
{
    return &g_array_index(kernel->arguments, Argument, index);
}

static bool check_kernel(const Kernel *kernel, GError **error)
{
    const Function *function = kernel->function;
    for (unsigned i = 0; i < kernel->arguments->len; i++)
        if (value_type_is_floating(argument_of(kernel, i)->type))
            return fail_at(error, function->path, function->line,
                           "%s is floating point, which the VLIW model lacks; use integers or fixed point",
                           argument_of(kernel, i)->name);
    return kernel->bytes <= MOST_ARRAY_BYTES ||
           fail_at(error, function->path, function->line,
                   "at these sizes the arrays pass the model's %d MiB; give smaller ones in --set",
                   MOST_ARRAY_BYTES >> 20);
}

/* Where an array or a global is, and its bytes. A global's are the model's, on which long is shorter. */
static void append_extent(GString *text, const Argument *argument, unsigned index)
{
    if (argument->is_global)
        g_string_append_printf(text, "(void *)&%s, sizeof %s", argument->name, argument->name);
    else
        g_string_append_printf(text, "cachetrial_%u, %zu", index,
                               argument->elements * value_type_bytes(argument->type));
}

static void append_filling(GString *text, const Kernel *kernel, unsigned index, guint32 seed)
{
    const Argument *argument = argument_of(kernel, index);
    const unsigned bytes = value_type_bytes(argument->type);
    if (!argument->is_array || !driver_passes(argument))
        return;
    if (!argument->is_global)
        g_string_append_printf(text, "    char *cachetrial_%u = cachetrial_array(%zu);\n", index,
                               argument->elements * bytes);
    /* A table that the file fills keeps its values. */
    g_string_append(text, argument->is_global ? "    cachetrial_fill_if_zero(" : "    cachetrial_fill(");
    append_extent(text, argument, index);
    if (argument->is_global)
        g_string_append_printf(text, ", sizeof %s / %zu", argument->name, MAX(argument->elements, 1));
    else
        g_string_append_printf(text, ", %u", bytes);
    g_string_append_printf(text, ", %u, %uU);\n",
                           driver_integer_limit(kernel, argument->type, kernel->may_index_by_data), seed * 977 + index);
}

static void append_value(GString *text, const Kernel *kernel, unsigned index, bool is_first)
{
    const Argument *argument = argument_of(kernel, index);
    g_string_append(text, is_first ? "" : ", ");
    if (argument->is_global)
        g_string_append(text, argument->name);
    else if (argument->is_array)
        g_string_append_printf(text, "(void *)(cachetrial_%u + %zu)", index,
                               argument->origin * value_type_bytes(argument->type));
    else
        g_string_append(text, argument->value);
}

/* The call goes through a volatile pointer, so that the kernel is compiled for any sizes, as in a library. */
static void append_measured_call(GString *text, const Kernel *kernel)
{
    const char *name = kernel->function->name;
    g_string_append_printf(
        text,
        "    __typeof__(%s) *volatile cachetrial_hidden = %s, *cachetrial_kernel = cachetrial_hidden;\n"
        "    __vliw_system(%d, 1, 0, 0);\n    %scachetrial_kernel(",
        name, name, SERVICE_MEASURE, kernel->returns_value ? "long long cachetrial_result = " : "");
    for (unsigned i = 0; i < kernel->arguments->len && !argument_of(kernel, i)->is_global; i++)
        append_value(text, kernel, i, i == 0);
    g_string_append_printf(text, ");\n    __vliw_system(%d, 0, 0, 0);\n", SERVICE_MEASURE);
    if (kernel->returns_value)
        g_string_append(text, "    cachetrial_show(\"result\", &cachetrial_result, 8);\n");
}

static char *kernel_as_program(const Kernel *kernel, guint32 seed)
{
    const Function *function = kernel->function;
    g_autofree char *path = g_strescape(function->path, NULL);
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "#define main cachetrial_main\n#line 1 \"%s\"\n%s\n\n#undef main\n#line 1 \"" LIBRARY_NAME
                    "/main.c\"\n%s\nextern __typeof__(%s) %s;\n"
                    "__attribute__((noinline)) static void " KERNEL_CALLER
                    "(void)\n{\n    __vliw_system(%d, 0, 0, 0);\n",
                    path, function->text, resource_text(LIBRARY_RESOURCES "arrays.h"), function->name, function->name,
                    SERVICE_MEASURE);
    for (unsigned i = 0; i < kernel->arguments->len; i++)
        append_filling(text, kernel, i, seed);
    if (kernel->init) {
        g_string_append_printf(text, "    %s(", kernel->init);
        for (unsigned i = 0; i < kernel->init_arguments->len; i++)
            append_value(text, kernel, g_array_index(kernel->init_arguments, unsigned, i), i == 0);
        g_string_append(text, ");\n");
    }
    append_measured_call(text, kernel);
    for (unsigned i = 0; i < kernel->arguments->len; i++) {
        const Argument *argument = argument_of(kernel, i);
        if (argument->is_const || !(argument->is_array || argument->is_global))
            continue;
        g_string_append_printf(text, "    cachetrial_show(\"%s\", ", argument->name);
        append_extent(text, argument, i);
        g_string_append(text, ");\n");
    }
    return g_string_free(g_string_append(text, "}\n\nint main(void)\n{\n    " KERNEL_CALLER "();\n    return 0;\n}\n"),
                         false);
}

Subject *subject_of_kernel(const Kernel *kernel, guint32 seed, GError **error)
{
    if (!check_kernel(kernel, error))
        return NULL;
    g_autofree char *text = kernel_as_program(kernel, seed), *folder = g_path_get_dirname(kernel->function->path);
    g_autofree char *source = scratch_path("kernel.c", error);
    if (!source || !file_write(source, text, -1, error))
        return NULL;
    g_autoptr(GStrvBuilder) files = g_strv_builder_new(), options = g_strv_builder_new();
    g_strv_builder_add(files, source);
    add_flags(options, kernel->toolchain->cflags);
    g_strv_builder_add_many(options, "-iquote", folder, NULL);
    return subject_new(files, options, NULL, kernel->toolchain, error);
}
