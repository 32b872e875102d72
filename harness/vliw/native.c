#include "vliw/native.h"

#include "base/files.h"
#include "base/resource.h"
#include "base/words.h"
#include "toolchain/build.h"

/* The compiler in its mode for 32-bit pointers; NULL if it has none. */
static Toolchain *narrow_toolchain(const char *const *cc, bool is_aarch64)
{
    const char *const flags[] = {is_aarch64 ? "-mabi=ilp32" : "-mx32", "-w", NULL};
    g_autoptr(Toolchain) toolchain = toolchain_from_words(cc, flags, NULL, NULL);
    const BuildRequest probe = {.kind = BUILD_ASSEMBLY, .text = "_Static_assert(sizeof(void *) == 4, \"\");\n"};
    g_autofree char *assembly = toolchain ? toolchain_build(toolchain, &probe, NULL) : NULL;
    return assembly ? g_steal_pointer(&toolchain) : NULL;
}

typedef struct {
    char *path, *assembly;
    bool is_library;
    GError *error;
} NativeUnit;

static void unit_clear(void *data)
{
    NativeUnit *unit = data;
    g_free(unit->path);
    g_free(unit->assembly);
    g_clear_error(&unit->error);
}

typedef struct {
    const VliwSources *sources;
    const Toolchain *toolchain;
    const char *headers;
    GArray *units;
} NativeCompilation;

/* To assembly, which then goes into an ordinary 64-bit executable. */
static void compile_natively(size_t index, void *data)
{
    const NativeCompilation *compilation = data;
    NativeUnit *unit = &g_array_index(compilation->units, NativeUnit, index);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "-O2", "-fsigned-char", "-nostdinc", "-isystem", compilation->headers,
                            "-idirafter", "/usr/include", NULL);
    /* A source that saw this machine's name would ask for its vector instructions, which the model's build does not. */
    if (!unit->is_library)
        g_strv_builder_add_many(builder, "-U__x86_64__", "-U__x86_64", "-U__amd64__", "-U__SSE__", "-U__SSE2__",
                                "-U__aarch64__", "-U__ARM_NEON", NULL);
    words_add(builder, unit->is_library ? (const char *[]){"-ffreestanding", NULL} : compilation->sources->flags);
    g_strv_builder_add_many(builder, "-w", "-g0", "-fno-pic", "-fno-stack-protector", "-U_FORTIFY_SOURCE",
                            "-fno-asynchronous-unwind-tables", "-ffunction-sections", "-fdata-sections", NULL);
    /* There is one thread, and nothing sets up storage for it. */
    g_strv_builder_add_many(builder, "-D_Thread_local=", "-D__thread=", NULL);
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    g_autofree char *here = g_get_current_dir();
    const char *directory = compilation->sources->directory ? compilation->sources->directory : here;
    const BuildRequest request = {.kind = BUILD_ASSEMBLY,
                                  .path = unit->path,
                                  .flags = words_of(flags),
                                  .directory = unit->is_library ? "/" : directory};
    unit->assembly = toolchain_build(compilation->toolchain, &request, &unit->error);
}

/* The program's definitions come first, so they replace the library's. */
static GArray *list_units(const VliwSources *sources, const char *library)
{
    GArray *units = g_array_new(false, false, sizeof(NativeUnit));
    g_array_set_clear_func(units, unit_clear);
    for (const char *const *source = sources->sources; *source; source++) {
        const NativeUnit unit = {.path = g_strconcat(**source == '-' ? "./" : "", *source, NULL)};
        g_array_append_val(units, unit);
    }
    g_auto(GStrv) resources = resource_list(LIBRARY_RESOURCES);
    for (GStrv name = resources; *name; name++) {
        if (!g_str_has_suffix(*name, ".c"))
            continue;
        const NativeUnit unit = {g_build_filename(library, *name + strlen(LIBRARY_RESOURCES), NULL),
                                 .is_library = true};
        g_array_append_val(units, unit);
    }
    return units;
}

static char *link_units(const Toolchain *toolchain, const GArray *units, const char *library, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < units->len; i++) {
        const NativeUnit *unit = &g_array_index(units, NativeUnit, i);
        if (unit->error) {
            g_propagate_error(error, g_error_copy(unit->error));
            return NULL;
        }
        g_strv_builder_add_many(builder, "-xassembler", unit->assembly, "-xnone", NULL);
    }
    g_strv_builder_add(builder, "-lgcc");
    g_auto(GStrv) inputs = g_strv_builder_end(builder);
    g_autofree char *harness = g_canonicalize_filename("../..", library);
    const BuildRequest request = {
        .kind = BUILD_EXECUTABLE,
        .text = resource_text("harness/runtime/vliw_host.c"),
        .flags = (const char *[]){"-O2", "-w", "-D_GNU_SOURCE", "-ffreestanding", "-fno-stack-protector", "-iquote",
                                  harness, "-static", "-no-pie", "-nostdlib",
                                  "-Wl,--entry=host_start,--gc-sections,--allow-multiple-definition", NULL},
        .inputs = words_of(inputs)};
    return toolchain_build(toolchain, &request, error);
}

bool native_build(const VliwSources *sources, const Toolchain *toolchain, NativeBuild *build, GError **error)
{
    g_autofree char *clang = vliw_clang();
    const bool is_default = g_strv_equal(words_of(toolchain->cc), (const char *[]){DEFAULT_CC, NULL});
    g_autoptr(Toolchain) narrow =
        narrow_toolchain(is_default ? (const char *[]){clang, NULL} : words_of(toolchain->cc), toolchain->is_aarch64);
    if (!narrow)
        narrow = narrow_toolchain((const char *[]){"gcc", NULL}, toolchain->is_aarch64);
    g_autoptr(Toolchain) plain = toolchain_from_words(words_of((narrow ? narrow : toolchain)->cc), NULL, NULL, error);
    g_autofree char *library = plain ? resource_unpack(LIBRARY_RESOURCES, error) : NULL;
    if (!library)
        return false;
    g_autofree char *headers = g_build_filename(library, "include", NULL);
    g_autoptr(GArray) units = list_units(sources, library);
    process_parallel(units->len, compile_natively,
                     &(NativeCompilation){sources, narrow ? narrow : plain, headers, units}, NULL, NULL);
    *build = (NativeBuild){link_units(plain, units, library, error), narrow != NULL};
    return build->executable != NULL;
}

bool native_run(const NativeBuild *build, const char *const *wrapper, const SimulationRequest *request,
                ProcessResult *result, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    words_add(builder, wrapper);
    g_strv_builder_add(builder, build->executable);
    words_add(builder, request->arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    /* A file, so that the program can seek in it as on the model. */
    g_autofree char *input = scratch_path("stdin", error);
    const ProcessRequest run = {.argv = words_of(argv),
                                .directory = request->directory,
                                .input_path = input,
                                .timeout_seconds = request->timeout_seconds};
    const bool has_run = input &&
                         file_write(input, request->input ? request->input : "", (gssize)request->input_bytes, error) &&
                         process_run(&run, result, error);
    if (input)
        folder_remove(input);
    return has_run;
}

/* NULL if they are the same. */
static char *difference(const char *name, const GString *model, const char *native, size_t bytes)
{
    size_t at = 0;
    unsigned line = 1;
    for (; at < MIN(model->len, bytes) && model->str[at] == native[at]; at++)
        line += native[at] == '\n';
    return at == model->len && at == bytes ? NULL
                                           : g_strdup_printf("%s differs from byte %zu, in line %u", name, at, line);
}

static char *files_difference(const SimulationRequest *request, const Simulation *simulation)
{
    GHashTableIter files;
    void *name, *model;
    char *found = NULL;
    for (g_hash_table_iter_init(&files, simulation->files); !found && g_hash_table_iter_next(&files, &name, &model);) {
        g_autofree char *path = g_canonicalize_filename(name, request->directory);
        if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        size_t bytes = 0;
        g_autofree char *native = file_read(path, PROCESS_OUTPUT_LIMIT, &bytes, NULL);
        found = native ? difference(name, model, native, bytes) : g_strdup_printf("it cannot write %s", (char *)name);
    }
    return found;
}

bool native_agrees(const NativeBuild *build, const SimulationRequest *request, const ProcessResult *result,
                   const Simulation *simulation, GError **error)
{
    g_autofree char *end = process_describe(result);
    g_autofree char *found = result->end != PROCESS_EXITED || result->status != simulation->status
                                 ? g_strdup_printf("it %s, and on the model with %d", end, simulation->status)
                                 : difference("stdout", simulation->out, result->out->str, result->out->len);
    if (!found)
        found = files_difference(request, simulation);
    return !found ||
           fail_step(
               error,
               "the native build disagrees with the model: %s; look for undefined behaviour, printed addresses, or "
               "%s",
               found,
               build->has_model_sizes ? "arguments whose order of evaluation matters"
                                      : "a use of the size of long, which this compiler cannot make 32 bits");
}
