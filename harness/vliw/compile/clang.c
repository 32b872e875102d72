/* Runs clang on the user's sources and on the C library, through the build cache. */
#include "vliw/compile/front.h"

#include "base/process.h"
#include "base/resource.h"
#include "base/words.h"
#include "toolchain/build.h"
#include "toolchain/llvm.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

/* LLVM reads the bitcode of its own version and of earlier ones, so the clang beside it comes first. */
char *vliw_clang(void)
{
    char *own = llvm_own_clang();
    if (own)
        return own;
    char *numbered = g_find_program_in_path("clang-" G_STRINGIFY(LLVM_VERSION_MAJOR));
    return numbered ? numbered : g_strdup("clang");
}

char *vliw_lack_of_clang(void)
{
    g_autofree char *clang = vliw_clang(), *found = g_find_program_in_path(clang);
    return found ? NULL : g_strdup_printf("there is no clang; install clang-%d", LLVM_VERSION_MAJOR);
}

static Toolchain *model_toolchain(const char *clang, const char *library, GError **error)
{
    g_autofree char *found = clang ? g_strdup(clang) : vliw_clang();
    g_autofree char *target = g_strconcat("--target=", MODEL_TRIPLE, NULL);
    g_autofree char *headers = g_build_filename(library, "include", NULL);
    g_autofree char *renaming = g_strconcat("-fdebug-prefix-map=", library, "=" LIBRARY_NAME, NULL);
    const char *const flags[] = {target, "-march=rv32ima", "-mabi=ilp32", "-fsigned-char", "-O2", "-nostdlibinc",
                                 "-isystem", headers, "-idirafter", "/usr/include", renaming,
                                 /* Calls that the source did not make might be to functions that the library lacks. */
                                 "-fno-builtin-printf", "-fno-builtin-fprintf", "-fno-builtin-sprintf",
                                 /* With four slots a cycle, doing both sides of a short `if` beats branching. */
                                 "-mllvm", "-phi-node-folding-threshold=6", "-mllvm",
                                 "-two-entry-phi-node-folding-threshold=12",
                                 /* A short loop that is unrolled whole joins the region round it. */
                                 "-mllvm", "-unroll-threshold=600", "-mllvm", "-unroll-full-max-count=16", NULL};
    g_autofree char *program = g_find_program_in_path(found);
    if (!program) {
        fail_input(error, "%s: no such program; the VLIW model needs clang-%d", found, LLVM_VERSION_MAJOR);
        return NULL;
    }
    return toolchain_from_words((const char *[]){found, NULL}, flags, NULL, error);
}

typedef struct {
    char *path, *bitcode;
    GError *error;
} Unit;

typedef struct {
    const VliwSources *sources;
    const Toolchain *toolchain;
    Unit *units;
    size_t source_count;
} Compilation;

static void compile_unit(size_t index, void *data)
{
    const Compilation *compilation = data;
    Unit *unit = &compilation->units[index];
    const bool is_library = index >= compilation->source_count;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    words_add(builder, is_library ? (const char *[]){"-ffreestanding", NULL} : compilation->sources->flags);
    g_strv_builder_add_many(builder, "-emit-llvm", "-gline-tables-only", "-gno-column-info",
                            "-fdebug-compilation-dir=.", "-fno-vectorize", "-fno-slp-vectorize", "-fno-stack-protector",
                            "-x", "c", NULL);
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    g_autofree char *here = g_get_current_dir();
    const char *directory = compilation->sources->directory ? compilation->sources->directory : here;
    const BuildRequest request = {.kind = BUILD_OBJECT,
                                  .path = unit->path,
                                  .flags = words_of(flags),
                                  .language = LANGUAGE_C,
                                  .directory = is_library ? "/" : directory};
    unit->bitcode = toolchain_build(compilation->toolchain, &request, &unit->error);
}

GStrv clang_compile(const VliwSources *sources, GError **error)
{
    g_auto(GStrv) resources = resource_list(LIBRARY_RESOURCES), paths = words_copy(sources->sources);
    g_autofree char *library = resource_unpack(LIBRARY_RESOURCES, error);
    g_autoptr(Toolchain) toolchain = library ? model_toolchain(sources->clang, library, error) : NULL;
    if (!toolchain)
        return NULL;

    g_autofree Unit *units = g_new0(Unit, g_strv_length(paths) + g_strv_length(resources));
    size_t count = 0;
    for (GStrv path = paths; *path; path++)
        units[count++].path = g_strconcat(**path == '-' ? "./" : "", *path, NULL);
    Compilation compilation = {sources, toolchain, units, count};
    for (GStrv resource = resources; *resource; resource++)
        if (g_str_has_suffix(*resource, ".c"))
            units[count++].path = g_build_filename(library, *resource + strlen(LIBRARY_RESOURCES), NULL);
    process_parallel(count, compile_unit, &compilation, NULL, NULL);

    g_autoptr(GStrvBuilder) bitcode = g_strv_builder_new();
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        if (ok && units[i].error)
            g_propagate_error(error, g_steal_pointer(&units[i].error));
        ok = ok && units[i].bitcode;
        if (ok)
            g_strv_builder_add(bitcode, units[i].bitcode);
        g_clear_error(&units[i].error);
        g_free(units[i].path);
        g_free(units[i].bitcode);
    }
    return ok ? g_strv_builder_end(bitcode) : NULL;
}
