/* Fortran modules. Fortran is compiled in their folder, because gfortran looks there first, and beside a source there
 * may be stale ones from the user's own build. */
#include "base/files.h"
#include "toolchain/digest.h"
#include "toolchain/fortran.h"
#include "workload/program_parts.h"

#include <string.h>

typedef struct {
    Program *program;
    FortranNeeds *needs; /* by unit */
    GHashTable *owners;  /* from a module to its unit's entry in `needs` */
    bool *is_visited;
} Modules;

static bool scan_unit(Modules *modules, unsigned index, GError **error)
{
    const ProgramUnit *unit = &modules->program->units[index];
    g_autoptr(GStrvBuilder) search = g_strv_builder_new();
    for (GStrv flag = unit->flags; *flag; flag++)
        if (g_str_has_prefix(*flag, "-I"))
            g_strv_builder_add(search, *flag + strlen("-I"));
    g_auto(GStrv) folders = g_strv_builder_end(search);
    FortranNeeds *needs = &modules->needs[index];
    if (!fortran_scan(unit->path, words_of(folders), needs, error))
        return false;
    for (GStrv module = needs->defines; *module; module++)
        g_hash_table_insert(modules->owners, *module, needs);
    return true;
}

/* A cycle may be only on the two sides of an #if, so it is left for the compiler to complain of. */
static bool visit(Modules *modules, unsigned index, GError **error)
{
    if (modules->is_visited[index])
        return true;
    modules->is_visited[index] = true;
    const FortranNeeds *needs = &modules->needs[index];
    for (GStrv module = needs->uses; *module; module++) {
        const FortranNeeds *owner = g_hash_table_lookup(modules->owners, *module);
        if (owner && !visit(modules, (unsigned)(owner - modules->needs), error))
            return false;
    }
    ProgramUnit *unit = &modules->program->units[index];
    unit->reads = g_strdupv(needs->reads);
    if (!*needs->defines)
        return true;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    words_add(command, words_of(unit->flags));
    g_strv_builder_add_many(command, "-w", "-fdiagnostics-color=never", "-fsyntax-only", unit->path, NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    const CompilerCall call = {.name = unit->name, .words = words_of(words), .directory = modules->program->modules};
    g_autofree char *printed = toolchain_call(unit->toolchain, &call, error);
    return printed != NULL;
}

static char *digest_modules(const Modules *modules)
{
    g_autoptr(GChecksum) digest = digest_new();
    for (unsigned i = 0; i < modules->program->unit_count; i++) {
        for (GStrv module = modules->needs[i].defines; module && *module; module++) {
            g_autofree char *interface = g_strdup_printf("%s/%s.mod", modules->program->modules, *module);
            g_autofree char *for_submodules = g_strdup_printf("%s/%s.smod", modules->program->modules, *module);
            digest_file(digest, interface);
            digest_file(digest, for_submodules);
        }
    }
    return digest_finish(digest);
}

bool program_make_modules(Program *program, GError **error)
{
    g_autofree FortranNeeds *needs = g_new0(FortranNeeds, program->unit_count);
    g_autofree bool *is_visited = g_new0(bool, program->unit_count);
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    Modules modules = {program, needs, owners, is_visited};
    bool ok = (program->modules = scratch_path("modules", error)) && folder_create(program->modules, error);
    for (unsigned i = 0; ok && i < program->unit_count; i++)
        ok = program->units[i].language != LANGUAGE_FORTRAN || scan_unit(&modules, i, error);
    for (unsigned i = 0; ok && i < program->unit_count; i++)
        ok = program->units[i].language != LANGUAGE_FORTRAN || visit(&modules, i, error);
    if (ok)
        program->modules_key = digest_modules(&modules);
    for (unsigned i = 0; i < program->unit_count; i++)
        fortran_needs_clear(&needs[i]);
    return ok;
}
