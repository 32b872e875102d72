#include "workload/program.h"

typedef struct {
    const Program *program;
    GStrv *includes; /* of each unit */
} Listing;

static void list_includes(size_t index, void *data)
{
    const Listing *listing = data;
    const ProgramUnit *unit = &listing->program->units[index];
    const BuildRequest request = {.path = unit->name, .flags = words_of(unit->flags), .directory = unit->directory};
    if (unit->language == LANGUAGE_C || unit->language == LANGUAGE_CXX)
        listing->includes[index] = toolchain_includes(unit->toolchain, &request);
}

static void add_under(GStrvBuilder *paths, const char *directory, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, directory);
    g_strv_builder_add(paths, path);
}

/* The compiler names a missing header as it was included, and most often it will appear beside the source. */
static void add_includes(GStrvBuilder *paths, const ProgramUnit *unit, GStrv includes)
{
    g_autofree char *beside = g_path_get_dirname(unit->path);
    for (; includes && *includes; includes++) {
        g_strv_builder_add(paths, *includes);
        if (!g_file_test(*includes, G_FILE_TEST_EXISTS) && g_str_has_prefix(*includes, unit->directory)) {
            const char *name = *includes + strlen(unit->directory);
            add_under(paths, beside, name + strspn(name, "/"));
        }
    }
}

GStrv program_inputs(const Program *program)
{
    g_autofree GStrv *includes = g_new0(GStrv, program->unit_count);
    process_parallel(program->unit_count, list_includes, &(Listing){program, includes}, NULL, NULL);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (unsigned i = 0; i < program->unit_count; i++) {
        g_strv_builder_add(paths, program->units[i].path);
        words_add(paths, words_of(program->units[i].reads));
        add_includes(paths, &program->units[i], includes[i]);
        g_strfreev(includes[i]);
    }
    for (GStrv library = program->toolchain->libs; *library; library++)
        if (**library != '-')
            add_under(paths, program->directory, *library);
    if (program->stdin_path)
        add_under(paths, program->directory, program->stdin_path);
    return g_strv_builder_end(paths);
}
