/* Compiling to assembly, adding probes, and linking with the runtime. */
#include "base/files.h"
#include "base/resource.h"
#include "toolchain/digest.h"
#include "toolchain/store.h"
#include "trace/probe/traced.h"
#include "trace/probe/wrappers.h"
#include "trial/launch.h"
#include "workload/driver.h"

#include <glib/gstdio.h>

/* None of these changes the code. Where variables are in registers is slow to work out, and of no use here. */
static const ProgramExtras DEBUG_INFORMATION = {
    .flags = (const char *const[]){"-g", "-gno-split-dwarf", "-gcolumn-info", "-fno-debug-types-section", NULL},
    .gcc_flags = (const char *const[]){"-g2", "-fno-var-tracking", "-fno-var-tracking-assignments", NULL},
};

/* Whether a flag would hide the probes' list, or the libraries' own threads functions. */
static bool hinders_tracing(const char *flag)
{
    return NAME_IN(flag, "-s", "-Wl,-s", "-Wl,-S", "-Wl,--strip-all", "-Wl,--strip-debug", "-static", "-static-pie") ||
           g_str_has_prefix(flag, "-gz") || g_str_has_prefix(flag, "-Wl,--compress-debug");
}

static GStrv harmless_flags(GStrv flags)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (; flags && *flags; flags++)
        if (!hinders_tracing(*flags))
            g_strv_builder_add(kept, *flags);
    return g_strv_builder_end(kept);
}

typedef struct {
    const Program *program;
    bool follows_returns;
    GStrv files; /* each unit's assembly, and then its object */
    GError **errors;
} Probing;

/* The build cache names a file by what it was made from, and probes change only with this program. */
static char *probed_recipe(const Probing *probing, size_t unit)
{
    GStatBuf self = {0};
    g_stat("/proc/self/exe", &self);
    g_autoptr(GChecksum) digest = digest_new();
    digest_bytes(digest, &self.st_mtim, sizeof self.st_mtim);
    digest_bytes(digest, &self.st_size, sizeof self.st_size);
    digest_text(digest, probing->follows_returns ? "probes and returns" : "probes");
    digest_text(digest, probing->files[unit]);
    return digest_finish(digest);
}

static char *probed_object(const Probing *probing, size_t unit, GError **error)
{
    const ProgramUnit *source = &probing->program->units[unit];
    if (g_strv_contains(words_of(source->flags), "-masm=intel")) {
        fail_input(error, "%s: assembly in Intel's syntax cannot be traced; leave out -masm=intel", source->name);
        return NULL;
    }
    g_autofree char *recipe = probed_recipe(probing, unit);
    char *found = store_find(recipe);
    if (found)
        return found;
    const Isa isa = source->toolchain->is_aarch64 ? ISA_AARCH64 : ISA_X86_64;
    g_autofree char *text = assembly_file_text(probing->files[unit], error);
    g_autofree char *probed = text ? probe_insert(text, isa, probing->follows_returns, error) : NULL;
    g_autofree char *object = probed ? scratch_path("probed.o", error) : NULL;
    if (!object || !program_assemble(probing->program, (unsigned)unit, probed, object, error))
        return NULL;
    char *stored = store_add(recipe, (char *[]){NULL}, g_get_real_time(), object, error);
    g_unlink(object);
    return stored;
}

static void probe_job(size_t unit, void *data)
{
    Probing *probing = data;
    char *object = program_unit_is_compiled(&probing->program->units[unit])
                       ? probed_object(probing, unit, &probing->errors[unit])
                       : NULL;
    if (object) {
        g_free(probing->files[unit]);
        probing->files[unit] = object;
    }
}

/* The user's flags, such as -ffreestanding or -pg, are not for it. `wrappers` follows its C file. */
static bool add_runtime(const Program *program, bool is_heap_only, const char *wrappers, GStrvBuilder *objects,
                        GError **error)
{
    g_autofree char *command = words_quote(words_of(program->toolchain->cc));
    const Toolchain *known = program->compilers ? g_hash_table_lookup(program->compilers, command) : NULL;
    g_autoptr(Toolchain) own = known ? NULL : toolchain_from_words(words_of(program->toolchain->cc), NULL, NULL, error);
    const Toolchain *plain = known ? known : own;
    if (!plain)
        return false;
    g_autofree char *tracer = driver_runtime_text(is_heap_only ? "runtime/heap_log.c" : "runtime/tracer.c"),
                    *text = g_strconcat(tracer, wrappers, NULL);
    const BuildRequest requests[] = {
        {.kind = BUILD_OBJECT,
         .text = text,
         .flags = (const char *[]){"-x", "c", "-std=gnu11", "-O2", "-w", "-fPIE", "-fno-builtin", "-mgeneral-regs-only",
                                   "-fasynchronous-unwind-tables", "-fno-stack-protector", "-U_FORTIFY_SOURCE",
                                   /* Without vector registers, gcc 10 refuses the atof that <stdlib.h> would inline. */
                                   "-D__NO_INLINE__", NULL}},
        {.kind = BUILD_OBJECT,
         .text =
             resource_text(plain->is_aarch64 ? "harness/runtime/tracer_aarch64.s" : "harness/runtime/tracer_x86_64.s"),
         .language = LANGUAGE_ASSEMBLY},
    };
    for (size_t i = 0; i < (is_heap_only ? 1 : G_N_ELEMENTS(requests)); i++) {
        g_autofree char *object = toolchain_build(plain, &requests[i], error);
        if (!object)
            return false;
        g_strv_builder_add(objects, object);
    }
    return true;
}

static char *link_runtime(const Program *program, GStrv files, bool is_heap_only, GError **error)
{
    g_autoptr(GString) wrappers = g_string_new(NULL);
    g_autoptr(GStrvBuilder) linking = g_strv_builder_new(), inputs = g_strv_builder_new();
    g_strv_builder_add_many(linking, "-pthread", "-ldl", is_heap_only ? NULL : "-Wl,--wrap=__libc_start_main", NULL);
    wrappers_choose(words_of(files), is_heap_only, wrappers, linking);
    words_add(inputs, words_of(files));
    if (!add_runtime(program, is_heap_only, wrappers->str, inputs, error))
        return NULL;

    Toolchain toolchain = *program->toolchain;
    g_auto(GStrv) cflags = harmless_flags(toolchain.cflags), libs = harmless_flags(toolchain.libs);
    toolchain.cflags = cflags;
    toolchain.libs = libs;
    const Program linker = {.toolchain = &toolchain, .directory = program->directory};
    g_auto(GStrv) objects = g_strv_builder_end(inputs), flags = g_strv_builder_end(linking);
    g_autofree char *executable = scratch_path("traced", error);
    return executable && program_link(&linker, words_of(objects), words_of(flags), executable, error)
               ? g_steal_pointer(&executable)
               : NULL;
}

static Traced *link_traced(const Program *program, GStrv files, GError **error)
{
    g_autofree char *executable = link_runtime(program, files, false, error);
    return executable ? traced_number(executable, error) : NULL;
}

char *traced_heap_only(const Program *program, Progress *progress, GError **error)
{
    /* The calls to wrap are found in the objects' symbols, which under -flto have none. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    words_add(builder, DEBUG_INFORMATION.flags);
    g_strv_builder_add(builder, "-fno-lto");
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    const ProgramExtras extras = {.flags = words_of(flags), .gcc_flags = DEBUG_INFORMATION.gcc_flags};
    g_auto(GStrv) objects = program_compile(program, BUILD_OBJECT, &extras, progress, error);
    return objects ? link_runtime(program, objects, true, error) : NULL;
}

static bool probe_all(const Program *program, GStrv files, bool follows_returns, Progress *progress, GError **error)
{
    g_autofree GError **errors = g_new0(GError *, program->unit_count);
    process_parallel(program->unit_count, probe_job, &(Probing){program, follows_returns, files, errors}, progress,
                     "adding probes");
    bool ok = true;
    for (unsigned i = 0; i < program->unit_count; i++) {
        if (errors[i])
            g_propagate_error(ok ? error : NULL, errors[i]);
        ok &= !errors[i];
    }
    return ok;
}

Traced *traced_from_program(const Program *program, bool follows_returns, Progress *progress, GError **error)
{
    g_auto(GStrv) files = program_compile(program, BUILD_ASSEMBLY, &DEBUG_INFORMATION, progress, error);
    return files && probe_all(program, files, follows_returns, progress, error) ? link_traced(program, files, error)
                                                                                : NULL;
}

/* The path of an object in the build cache. */
static char *build_caller(const Kernel *kernel, GError **error)
{
    g_autofree Plan *plan = plan_new(kernel, &(Counters){0}, error);
    if (!plan)
        return NULL;
    if (kernel->may_index_by_data)
        plan_tame_inputs(plan, kernel);
    g_autofree char *caller = driver_runtime_text("runtime/traced_kernel.h");
    g_autoptr(GString) text = g_string_new(caller);
    g_string_append_printf(text, "CALLS_KERNEL(%u", plan->slot_count);
    for (size_t i = 0; i < MAX(plan->slot_count, 1) * sizeof(Slot); i++)
        g_string_append_printf(text, ",%u", ((const guint8 *)plan->slots)[i]);
    g_string_append(text, ")\n");
    const BuildRequest request = {.kind = BUILD_OBJECT,
                                  .text = text->str,
                                  .flags =
                                      (const char *[]){"-std=gnu11", "-O2", "-fno-lto", "-fno-builtin", "-w", NULL}};
    return toolchain_build(kernel->toolchain, &request, error);
}

Traced *traced_from_kernel(const Kernel *kernel, GError **error)
{
    /* Debug information names the current folder, so the seed keeps a copy elsewhere from sharing its build. */
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *flags =
        g_strdup_printf("-g -gno-split-dwarf -Wl,--gc-sections -frandom-seed=%u", g_str_hash(directory));
    g_autoptr(Toolchain) toolchain = toolchain_with(kernel->toolchain, flags, error);
    if (!toolchain)
        return NULL;
    Kernel debugged = *kernel;
    debugged.toolchain = toolchain;
    g_auto(GStrv) files = g_new0(char *, 3);
    ProgramUnit unit = {.name = kernel->function->path,
                        .language = LANGUAGE_C,
                        .toolchain = toolchain,
                        .flags = toolchain->cflags,
                        .directory = directory};
    const Program program = {.units = &unit, .unit_count = 1, .toolchain = toolchain, .directory = directory};
    return (files[0] = driver_compile(&debugged, error)) && (files[1] = build_caller(kernel, error)) &&
                   probe_all(&program, files, false, NULL, error)
               ? link_traced(&program, files, error)
               : NULL;
}
