#include "toolchain/database.h"

#include "base/files.h"
#include "base/words.h"
#include "toolchain/flags.h"

#include <clang-c/CXCompilationDatabase.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FILE_NAME "compile_commands.json"
#define REMEDY "make it with `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`, or with `bear -- make` after `make clean`"

enum { DATABASE_LIMIT_BYTES = 256 << 20 };

static void compile_command_free(void *data)
{
    CompileCommand *command = data;
    g_free(command->name);
    g_free(command->path);
    g_free(command->directory);
    g_strfreev(command->cc);
    g_strfreev(command->flags);
    g_free(command);
}

char *database_resolve(const char *path, const char *directory)
{
    g_autofree char *joined = g_build_filename(directory && !g_path_is_absolute(path) ? directory : "", path, NULL);
    char *real = realpath(joined, NULL);
    return real ? real : g_canonicalize_filename(joined, NULL);
}

static char *take_string(CXString string)
{
    char *text = g_strdup(clang_getCString(string));
    clang_disposeString(string);
    return text;
}

/* libclang adds flags that tell clang what the compiler's name implies, which gcc would refuse. */
static bool is_implied(const char *compiler, const char *word)
{
    return g_str_has_prefix(word, "--driver-mode=") ||
           (g_str_has_prefix(word, "--target=") && !strstr(compiler, "clang"));
}

static CompileCommand *read_command(CXCompileCommand entry, const char *folder)
{
    CompileCommand *command = g_new0(CompileCommand, 1);
    g_autofree char *directory = take_string(clang_CompileCommand_getDirectory(entry));
    g_autofree char *file = take_string(clang_CompileCommand_getFilename(entry));
    command->directory = database_resolve(directory, folder);
    command->path = database_resolve(file, command->directory);

    const unsigned count = clang_CompileCommand_getNumArgs(entry);
    g_autofree char *typed = count > 0 ? take_string(clang_CompileCommand_getArg(entry, 0)) : g_strdup("");
    g_autofree char *compiler =
        strchr(typed, '/') ? g_canonicalize_filename(typed, command->directory) : g_strdup(typed);
    command->cc = words_copy((const char *[]){compiler, NULL});
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (unsigned i = 1; i < count; i++) {
        g_autofree char *word = take_string(clang_CompileCommand_getArg(entry, i));
        g_autofree char *path = *word == '-' || command->name ? NULL : database_resolve(word, command->directory);
        if (g_strcmp0(path, command->path) == 0)
            command->name = g_steal_pointer(&word);
        else if (!is_implied(compiler, word))
            g_strv_builder_add(flags, word);
    }
    command->flags = g_strv_builder_end(flags);
    if (!command->name)
        command->name = g_steal_pointer(&file);
    return command;
}

/* libclang takes only a folder, falls back on other files in it, and prints its complaints: so it gets a folder with
 * nothing else, and a file for stderr. */
static CXCompilationDatabase parse(const char *path, const char *text, GError **error)
{
    g_autofree char *folder = scratch_path("database", error);
    g_autofree char *copy = g_build_filename(folder, FILE_NAME, NULL);
    if (!folder || !folder_create(folder, error) || !file_write(copy, text, -1, error))
        return NULL;
    g_autofree char *log = g_build_filename(folder, "stderr", NULL);
    const int ours = dup(STDERR_FILENO), theirs = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (ours >= 0 && theirs >= 0)
        dup2(theirs, STDERR_FILENO);
    CXCompilationDatabase database = clang_CompilationDatabase_fromDirectory(folder, NULL);
    if (ours >= 0) {
        dup2(ours, STDERR_FILENO);
        close(ours);
    }
    if (theirs >= 0)
        close(theirs);

    /* After a syntax error it may still return the entries before it. */
    g_autofree char *said = file_read(log, DATABASE_LIMIT_BYTES, NULL, NULL);
    folder_remove(folder);
    if (database && (!said || !*said))
        return database;
    clang_CompilationDatabase_dispose(database);
    g_auto(GStrv) syntax = g_regex_split_simple(":(\\d+):\\d+: error: (.*)", said ? said : "", G_REGEX_RAW, 0);
    if (g_strv_length(syntax) > 2)
        fail_input(error, "%s:%s: %s; " REMEDY, path, syntax[1], syntax[2]);
    else
        fail_input(error, "%s: is not a list of entries, each with a directory, a file and a command; " REMEDY, path);
    return NULL;
}

GPtrArray *database_read(const char *path, GError **error)
{
    g_autofree char *file = g_build_filename(path, g_file_test(path, G_FILE_TEST_IS_DIR) ? FILE_NAME : NULL, NULL);
    if (!g_file_test(file, G_FILE_TEST_EXISTS)) {
        fail_input(error, "%s: there is no such file; " REMEDY, file);
        return NULL;
    }
    g_autofree char *text = file_read_text(file, DATABASE_LIMIT_BYTES, error);
    CXCompilationDatabase database = text ? parse(file, text, error) : NULL;
    if (!database)
        return NULL;

    g_autofree char *folder = g_path_get_dirname(file);
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(compile_command_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    CXCompileCommands entries = clang_CompilationDatabase_getAllCompileCommands(database);
    for (unsigned i = 0; i < clang_CompileCommands_getSize(entries); i++) {
        CompileCommand *command = read_command(clang_CompileCommands_getCommand(entries, i), folder);
        if (g_hash_table_add(seen, g_strdup(command->path)))
            g_ptr_array_add(commands, command);
        else
            compile_command_free(command);
    }
    clang_CompileCommands_dispose(entries);
    clang_CompilationDatabase_dispose(database);
    if (commands->len == 0) {
        fail_input(error, "%s: lists no sources; " REMEDY, file);
        return NULL;
    }
    return g_steal_pointer(&commands);
}

Toolchain *database_toolchain(const char *path, const char *source, const char *cc, const char *cflags,
                              const char *libs, GError **error)
{
    g_autoptr(GPtrArray) commands = database_read(path, error);
    g_autofree char *wanted = database_resolve(source, NULL);
    for (unsigned c = 0; commands && c < commands->len; c++) {
        const CompileCommand *command = commands->pdata[c];
        if (!g_str_equal(command->path, wanted))
            continue;
        g_auto(GStrv) kept = flags_for_compiling(words_of(command->flags), LANGUAGE_C, command->directory);
        g_auto(GStrv) moved = flags_from_anywhere(words_of(kept), command->directory);
        g_autofree char *own = words_quote(words_of(moved));
        g_autofree char *all = g_strjoin(" ", own, cflags, NULL);
        g_autofree char *compiler = words_quote(words_of(command->cc));
        return toolchain_new(cc ? cc : compiler, all, libs, error);
    }
    if (commands)
        fail_input(error, "%s: the build in %s does not compile this file; give its flags with --cflags", source, path);
    return NULL;
}
