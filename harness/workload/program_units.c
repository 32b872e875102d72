/* From what the user named, and their build's database, to units. */
#include "toolchain/database.h"
#include "toolchain/flags.h"
#include "workload/program_parts.h"

#include <string.h>

typedef struct {
    Program *program;
    GArray *units;
    const char *const *cc; /* NULL for the database's */
    const char *const *cflags;
} Finder;

static const Toolchain *compiler_for(Program *program, const char *const *cc, GError **error)
{
    g_autofree char *command = words_quote(cc);
    Toolchain *toolchain = g_hash_table_lookup(program->compilers, command);
    if (!toolchain && (toolchain = toolchain_from_words(cc, NULL, NULL, error)))
        g_hash_table_insert(program->compilers, g_steal_pointer(&command), toolchain);
    return toolchain;
}

static bool add_unit(Finder *finder, const CompileCommand *command, Language language, GError **error)
{
    for (unsigned i = 0; i < finder->units->len; i++)
        if (language != LANGUAGE_OBJECT &&
            g_str_equal(g_array_index(finder->units, ProgramUnit, i).path, command->path))
            return true;
    if (!g_file_test(command->path, G_FILE_TEST_IS_REGULAR))
        return fail_input(error, "%s: there is no such file; %s", command->name,
                          command->cc ? "build the project first, or make its database again" : "check the name");
    ProgramUnit unit = {.language = language};
    if (language != LANGUAGE_OBJECT) {
        g_auto(GStrv) cc = finder->cc ? language_compiler(language, finder->cc) : g_strdupv(command->cc);
        if (!(unit.toolchain = compiler_for(finder->program, words_of(cc), error))) {
            g_prefix_error(error, "%s: ", command->name);
            return false;
        }
    }
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    words_add(all, words_of(command->flags));
    words_add(all, finder->cflags);
    g_auto(GStrv) flags = g_strv_builder_end(all);
    unit.flags = flags_for_compiling(words_of(flags), language, command->directory);
    unit.name = g_strconcat(strchr("-@", *command->name) ? "./" : "", command->name, NULL);
    unit.path = g_strdup(command->path);
    unit.directory = g_strdup(command->directory);
    g_array_append_val(finder->units, unit);
    return true;
}

static bool add_named(Finder *finder, const char *name, GError **error)
{
    Language language;
    char *directory = finder->program->directory;
    g_autofree char *typed = g_strdup(name), *path = database_resolve(name, directory);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail_input(error, "%s is a folder; name the sources in it, or give the build's folder with -p", name);
    if (!language_of_path(name, &language))
        return fail_input(error,
                          "%s: is not named like C, C++, Fortran, assembly, an object or a library; name only what "
                          "is compiled or linked, and put the program's arguments in --run",
                          name);
    return add_unit(finder, &(CompileCommand){.name = typed, .path = path, .directory = directory}, language, error);
}

/* A database also lists precompiled headers, and sources in languages that we do not build. */
static bool is_buildable(const CompileCommand *command, Language *language)
{
    for (GStrv flag = command->flags; *flag; flag++)
        if (g_regex_match_simple("^(-x)?c(\\+\\+)?-header$", *flag, G_REGEX_RAW, 0))
            return false;
    return language_of_path(command->path, language);
}

/* Adds the database's sources that are, or lie under, `name`; all of them if it is NULL. */
static bool add_picked(Finder *finder, const GPtrArray *commands, const char *name, GError **error)
{
    g_autofree char *path = database_resolve(name ? name : "/", finder->program->directory);
    g_autofree char *folder = g_strconcat(path, g_str_has_suffix(path, "/") ? "" : "/", NULL);
    bool is_listed = false;
    Language language;
    for (unsigned i = 0; i < commands->len; i++) {
        const CompileCommand *command = g_ptr_array_index(commands, i);
        if (!(g_str_equal(command->path, path) || g_str_has_prefix(command->path, folder)) ||
            !is_buildable(command, &language))
            continue;
        if (!add_unit(finder, command, language, error))
            return false;
        is_listed = true;
    }
    if (is_listed)
        return true;
    if (!name)
        return fail_input(error, "the database of -p lists no C, C++ or Fortran source; check that it is the build's");
    if (language_of_path(name, &language) && language == LANGUAGE_OBJECT)
        return add_named(finder, name, error);
    return fail_input(error, "%s: is not in the database of -p; check the name, or make the database again", name);
}

static bool add_all(Finder *finder, const ProgramRequest *request, GError **error)
{
    g_autoptr(GPtrArray) commands = NULL;
    g_autofree char *database = program_path(request, request->database);
    if (database && !(commands = database_read(database, error)))
        return false;
    if (!request->sources || !*request->sources)
        return commands
                   ? add_picked(finder, commands, NULL, error)
                   : fail_input(error, "there is nothing to build; name the program's sources, or its build with -p");
    for (const char *const *name = request->sources; *name; name++)
        if (!(commands ? add_picked(finder, commands, *name, error) : add_named(finder, *name, error)))
            return false;
    return true;
}

bool program_find_units(Program *program, const ProgramRequest *request, const char *const *cc,
                        const char *const *cflags, GError **error)
{
    Finder finder = {program, g_array_new(FALSE, FALSE, sizeof(ProgramUnit)),
                     request->database && !request->cc ? NULL : cc, cflags};
    const bool ok = add_all(&finder, request, error);
    program->unit_count = finder.units->len;
    program->units = (void *)g_array_free(finder.units, FALSE);
    return ok;
}
