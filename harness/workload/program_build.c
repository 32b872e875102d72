/* Compiling, assembling and linking a program. */
#include "base/files.h"
#include "toolchain/digest.h"
#include "workload/program_parts.h"

static const ProgramExtras NO_EXTRAS = {0};

static void add_extras(GStrvBuilder *flags, const ProgramExtras *extras, const Toolchain *toolchain)
{
    words_add(flags, extras->flags);
    words_add(flags, toolchain->is_clang ? extras->clang_flags : extras->gcc_flags);
}

/* What we add may draw warnings that the user's -Werror was not meant for. */
static GStrvBuilder *unit_flags(const ProgramUnit *unit)
{
    GStrvBuilder *flags = g_strv_builder_new();
    words_add(flags, words_of(unit->flags));
    g_strv_builder_add(flags, "-w");
    return flags;
}

static bool call(const Toolchain *toolchain, GStrvBuilder *command, CompilerCall how, GError **error)
{
    g_auto(GStrv) words = g_strv_builder_end(command);
    how.words = words_of(words);
    g_autofree char *printed = toolchain_call(toolchain, &how, error);
    return printed != NULL;
}

/* The assembler does not report what .include and .incbin read, so this is never cached. */
static char *assemble_file(const ProgramUnit *unit, GError **error)
{
    g_autofree char *object = scratch_path("unit.o", error);
    if (!object)
        return NULL;
    g_autoptr(GStrvBuilder) command = unit_flags(unit);
    g_strv_builder_add_many(command, "-c", unit->name, "-o", object, NULL);
    const CompilerCall how = {.name = unit->name, .directory = unit->directory};
    return call(unit->toolchain, command, how, error) ? g_steal_pointer(&object) : NULL;
}

char *program_compile_unit(const Program *program, unsigned index, BuildKind kind, const ProgramExtras *extras,
                           ProgramCounters counters, GError **error)
{
    const ProgramUnit *unit = &program->units[index];
    if (!program_unit_is_compiled(unit))
        return unit->language == LANGUAGE_OBJECT ? g_strdup(unit->path) : assemble_file(unit, error);

    g_autoptr(GStrvBuilder) lasting = unit_flags(unit), passing = g_strv_builder_new();
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, unit->directory);
    add_extras(lasting, extras, unit->toolchain);
    if (kind == BUILD_ASSEMBLY)
        g_strv_builder_add(lasting, "-fno-lto");
    if (counters == COUNTERS_ON || extras->profile)
        profile_add_flags(program, index, extras->profile, passing, digest);
    const bool is_fortran = unit->language == LANGUAGE_FORTRAN;
    if (is_fortran) {
        g_autofree char *map = g_strdup_printf("-fdebug-prefix-map=%s=%s", program->modules, unit->directory);
        g_strv_builder_add(passing, map);
        digest_text(digest, program->modules_key);
    }
    g_auto(GStrv) flags = g_strv_builder_end(lasting), scratch_flags = g_strv_builder_end(passing);
    g_autofree char *key = digest_finish(digest);
    const BuildRequest request = {
        .kind = kind,
        .path = is_fortran ? unit->path : unit->name,
        .flags = words_of(flags),
        .language = unit->language,
        .directory = is_fortran ? program->modules : unit->directory,
        .reads = words_of(unit->reads),
        .scratch_flags = words_of(scratch_flags),
        .scratch_key = key,
        .deadline = extras->deadline,
    };
    return toolchain_build(unit->toolchain, &request, error);
}

typedef struct {
    const Program *program;
    BuildKind kind;
    const ProgramExtras *extras;
    ProgramCounters counters;
    GStrv files;
    GError *error; /* the first; once it is set, no further unit is started */
} Compilation;

static void compile_job(size_t index, void *data)
{
    Compilation *all = data;
    GError *error = NULL;
    if (!g_atomic_pointer_get(&all->error))
        all->files[index] =
            program_compile_unit(all->program, (unsigned)index, all->kind, all->extras, all->counters, &error);
    if (error && !g_atomic_pointer_compare_and_exchange(&all->error, NULL, error))
        g_error_free(error);
}

static GStrv compile_all(Compilation all, Progress *progress, GError **error)
{
    const unsigned count = all.program->unit_count;
    all.files = g_new0(char *, count + 1);
    process_parallel(count, compile_job, &all, progress, "compiling");
    if (!all.error)
        return all.files;
    for (unsigned i = 0; i < count; i++)
        g_free(all.files[i]);
    g_free(all.files);
    g_propagate_error(error, all.error);
    return NULL;
}

GStrv program_compile(const Program *program, BuildKind kind, const ProgramExtras *extras, Progress *progress,
                      GError **error)
{
    g_assert(kind == BUILD_ASSEMBLY || kind == BUILD_OBJECT);
    return compile_all((Compilation){.program = program, .kind = kind, .extras = extras ? extras : &NO_EXTRAS},
                       progress, error);
}

/* For a compiler that runs in another folder. */
static void add_absolute(GStrvBuilder *command, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_strv_builder_add(command, absolute);
}

bool program_assemble(const Program *program, unsigned unit, const char *text, const char *object, GError **error)
{
    const ProgramUnit *source = &program->units[unit];
    g_autofree char *name = g_strconcat("the assembly of ", source->name, NULL);
    g_autoptr(GStrvBuilder) command = unit_flags(source);
    g_strv_builder_add_many(command, "-c", "-x", "assembler", "-", "-o", NULL);
    add_absolute(command, object);
    return call(source->toolchain, command, (CompilerCall){.name = name, .directory = source->directory, .input = text},
                error);
}

bool program_link(const Program *program, const char *const *objects, const char *const *flags, const char *executable,
                  GError **error)
{
    return program_link_until(program, objects, flags, executable, 0, error);
}

bool program_link_until(const Program *program, const char *const *objects, const char *const *flags,
                        const char *executable, double deadline, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "-w", "-o", NULL);
    add_absolute(command, executable);
    for (; *objects; objects++)
        add_absolute(command, *objects);
    words_add(command, words_of(program->toolchain->libs));
    g_strv_builder_add(command, "-lm");
    words_add(command, flags);
    const CompilerCall how = {
        .name = "linking", .directory = program->directory, .is_link = true, .deadline = deadline};
    return call(program->toolchain, command, how, error);
}

char *program_build_counting(const Program *program, const ProgramExtras *extras, ProgramCounters counters,
                             Progress *progress, GError **error)
{
    const Compilation all = {
        .program = program, .kind = BUILD_OBJECT, .extras = extras ? extras : &NO_EXTRAS, .counters = counters};
    g_auto(GStrv) objects = compile_all(all, progress, error);
    g_autofree char *folder = objects ? scratch_path("built", error) : NULL;
    if (!folder || !folder_create(folder, error))
        return NULL;
    g_autoptr(GStrvBuilder) linking = g_strv_builder_new();
    add_extras(linking, all.extras, program->toolchain);
    if (counters == COUNTERS_ON)
        g_strv_builder_add(linking, "-fprofile-generate");
    g_auto(GStrv) flags = g_strv_builder_end(linking);
    g_autofree char *executable = g_build_filename(folder, "program", NULL);
    return program_link_until(program, words_of(objects), words_of(flags), executable, all.extras->deadline, error)
               ? g_steal_pointer(&executable)
               : NULL;
}

char *program_build(const Program *program, const ProgramExtras *extras, Progress *progress, GError **error)
{
    return program_build_counting(program, extras, COUNTERS_OFF, progress, error);
}

static void digest_libraries(GChecksum *digest, const Program *program)
{
    for (GStrv library = program->toolchain->libs; *library; library++) {
        g_autofree char *path = g_canonicalize_filename(*library, program->directory);
        digest_file(digest, path);
    }
}

char *program_fingerprint(const Program *program, const char *const *files)
{
    g_autoptr(GChecksum) digest = digest_new();
    for (; *files; files++)
        digest_file(digest, *files);
    digest_text(digest, program->toolchain->version);
    digest_words(digest, words_of(program->toolchain->cflags));
    digest_words(digest, words_of(program->toolchain->libs));
    digest_libraries(digest, program);
    return digest_finish(digest);
}

static bool digest_unit(GChecksum *digest, const ProgramUnit *unit, GError **error)
{
    digest_text(digest, unit->toolchain ? unit->toolchain->version : NULL);
    /* Fortran's folders, one of which is always the working one, count by what is read from them. */
    for (GStrv flag = unit->flags; *flag; flag++)
        if (unit->language != LANGUAGE_FORTRAN || !g_str_has_prefix(*flag, "-I"))
            digest_text(digest, *flag);
    digest_text(digest, NULL);
    digest_file(digest, unit->path);
    for (GStrv path = unit->reads; path && *path; path++)
        digest_file(digest, *path);
    if (unit->language != LANGUAGE_C && unit->language != LANGUAGE_CXX)
        return true;
    g_autoptr(GStrvBuilder) command = unit_flags(unit);
    g_strv_builder_add_many(command, "-E", "-P", unit->name, NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    const CompilerCall how = {.name = unit->name, .words = words_of(words), .directory = unit->directory};
    g_autofree char *expanded = toolchain_call(unit->toolchain, &how, error);
    digest_text(digest, expanded);
    return expanded != NULL;
}

char *program_checksum(const Program *program, GError **error)
{
    g_autoptr(GChecksum) digest = digest_new();
    for (unsigned i = 0; i < program->unit_count; i++)
        if (!digest_unit(digest, &program->units[i], error))
            return NULL;
    digest_libraries(digest, program);
    if (program->stdin_path)
        digest_file(digest, program->stdin_path);
    return digest_finish(digest);
}
