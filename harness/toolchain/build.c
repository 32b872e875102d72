#include "toolchain/build.h"

#include "base/files.h"
#include "toolchain/compiler.h"
#include "toolchain/digest.h"
#include "toolchain/store.h"

#include <string.h>
#include <unistd.h>

/* One build's files, in a scratch folder of their own so that #include "..." finds nothing beside the source. */
typedef struct {
    const Toolchain *toolchain;
    const BuildRequest *request;
    const char *name;
    char *folder, *source, *object, *rule, *linked;
} Job;

static void job_clear(Job *job)
{
    if (job->folder)
        folder_remove(job->folder);
    g_free(job->folder);
    g_free(job->source);
    g_free(job->object);
    g_free(job->rule);
    g_free(job->linked);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_clear)

static bool job_start(Job *job, GError **error)
{
    job->folder = scratch_path("build", error);
    if (!job->folder || !folder_create(job->folder, error))
        return false;
    const bool is_assembly = job->request->language == LANGUAGE_ASSEMBLY;
    job->source = g_build_filename(job->folder, is_assembly ? "cachetrial-unit.s" : "cachetrial-unit.c", NULL);
    job->object = g_build_filename(job->folder, "cachetrial-unit.o", NULL);
    job->rule = g_build_filename(job->folder, "cachetrial-unit.d", NULL);
    job->linked = g_build_filename(job->folder, "cachetrial-unit", NULL);

    const char *text = job->request->text;
    if (!text)
        return true;
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        text += 3;
    g_autofree char *name = g_strescape(job->name, NULL);
    g_autofree char *unit = is_assembly ? g_strdup(text) : g_strdup_printf("#line 1 \"%s\"\n%s\n", name, text);
    return scratch_write(job->source, unit, -1, error);
}

static char *run_in(const CompilerPlace *place, GStrvBuilder *command, const char *name, GError **error)
{
    g_auto(ProcessResult) result = {0};
    const bool ok = compiler_run(command, place, &result, error) &&
                    (process_succeeded(&result) || compiler_fail(&result, name, error));
    return ok ? g_strdup(result.out->str) : NULL;
}

static bool run(const Job *job, GStrvBuilder *command, GError **error)
{
    const CompilerPlace place = {.temporaries = job->folder,
                                 .directory = job->request->directory,
                                 .may_be_long = !job->request->text,
                                 .deadline = job->request->deadline};
    g_autofree char *printed = run_in(&place, command, job->name, error);
    return printed != NULL;
}

static bool compile(const Job *job, GError **error)
{
    g_autoptr(GStrvBuilder) command = compiler_command(job->toolchain);
    words_add(command, job->request->flags);
    words_add(command, job->request->scratch_flags);
    if (job->request->kind == BUILD_SHARED)
        g_strv_builder_add(command, "-fPIC");
    if (job->request->text && job->request->path) {
        g_autofree char *folder = g_path_get_dirname(job->request->path);
        g_strv_builder_add_many(command, "-iquote", folder, NULL);
    }
    /* gfortran lists what it reads only if it preprocesses, which changes the meaning of some sources. */
    if (job->request->language == LANGUAGE_FORTRAN)
        g_strv_builder_add_many(command, "-J", job->folder, NULL);
    else
        g_strv_builder_add_many(command, "-MD", "-MT", "unit", "-MF", job->rule, NULL);
    g_strv_builder_add_many(command, "-pipe", "-fdiagnostics-color=never",
                            job->request->kind == BUILD_ASSEMBLY ? "-S" : "-c",
                            job->request->text ? job->source : job->request->path, "-o", job->object, NULL);
    return run(job, command, error);
}

static bool link_object(const Job *job, GError **error)
{
    g_autoptr(GStrvBuilder) command = compiler_command(job->toolchain);
    words_add(command, job->request->flags);
    if (job->request->kind == BUILD_SHARED)
        g_strv_builder_add(command, "-shared");
    /* Dropping unreached sections also drops their references to files that we were not given. */
    g_strv_builder_add_many(command, "-Wl,--gc-sections", job->object, "-o", job->linked, NULL);
    words_add(command, job->request->inputs);
    words_add(command, words_of(job->toolchain->libs));
    g_strv_builder_add(command, "-lm");
    return run(job, command, error);
}

/* The next file name of a make rule, or NULL at its end. */
static char *next_prerequisite(const char **cursor)
{
    const char *c = *cursor;
    while (*c == ' ' || g_str_has_prefix(c, "\\\n"))
        c += *c == ' ' ? 1 : 2;
    GString *word = g_string_new(NULL);
    for (; *c && *c != ' ' && *c != '\n'; c++) {
        if ((c[0] == '\\' && c[1] && strchr(" \t#", c[1])) || g_str_has_prefix(c, "$$"))
            c++;
        g_string_append_c(word, *c);
    }
    *cursor = c;
    return g_string_free(word, word->len == 0);
}

static void add_header(GStrvBuilder *headers, const char *directory, const char *name)
{
    g_autofree char *path = directory && !g_path_is_absolute(name) ? g_build_filename(directory, name, NULL) : NULL;
    g_strv_builder_add(headers, path ? path : name);
}

static void add_prerequisites(GStrvBuilder *headers, const char *directory, const char *rule)
{
    const char *cursor = rule + strcspn(rule, " ");
    for (char *word; (word = next_prerequisite(&cursor)); g_free(word))
        if (!g_str_has_suffix(word, "/cachetrial-unit.c"))
            add_header(headers, directory, word);
}

static GStrv headers_read(const Job *job, GError **error)
{
    const BuildRequest *request = job->request;
    g_autoptr(GStrvBuilder) headers = g_strv_builder_new();
    words_add(headers, request->reads);
    if (!request->text)
        add_header(headers, request->directory, request->path);
    g_autofree char *rule = NULL;
    if ((!request->text || request->language != LANGUAGE_C) && !g_file_test(job->rule, G_FILE_TEST_EXISTS))
        return g_strv_builder_end(headers);
    if (!g_file_get_contents(job->rule, &rule, NULL, error))
        return NULL;
    add_prerequisites(headers, request->directory, rule);
    return g_strv_builder_end(headers);
}

static char *recipe_key(const Toolchain *toolchain, const BuildRequest *request)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, toolchain->identity);
    digest_bytes(digest, &request->kind, sizeof request->kind);
    digest_text(digest, request->text);
    digest_text(digest, request->path);
    digest_words(digest, request->flags);
    digest_words(digest, request->reads);
    digest_text(digest, request->scratch_key ? request->scratch_key : request->directory);
    for (const char *const *input = request->inputs; input && *input; input++)
        if (!digest_file(digest, *input))
            digest_text(digest, *input);
    return digest_finish(digest);
}

static bool is_linked(const BuildRequest *request)
{
    return request->kind == BUILD_EXECUTABLE || request->kind == BUILD_SHARED;
}

static char *find_or_build(const Toolchain *toolchain, const BuildRequest *request, GError **error)
{
    g_autofree char *recipe = recipe_key(toolchain, request);
    char *found = store_find(recipe);
    if (found)
        return found;

    gint64 started = g_get_real_time();
    g_auto(Job) job = {
        .toolchain = toolchain, .request = request, .name = request->path ? request->path : "generated.c"};
    if (!job_start(&job, error) || !compile(&job, error) || (is_linked(request) && !link_object(&job, error)))
        return NULL;
    g_auto(GStrv) headers = headers_read(&job, error);
    return headers ? store_add(recipe, headers, started, is_linked(request) ? job.linked : job.object, error) : NULL;
}

char *toolchain_build(const Toolchain *toolchain, const BuildRequest *request, GError **error)
{
    g_autofree char *product = find_or_build(toolchain, request, error);
    /* Home folders, and so the build cache, may be mounted noexec. */
    if (product && is_linked(request) && access(product, X_OK) != 0)
        return store_copy_out(product, error);
    return g_steal_pointer(&product);
}

char *toolchain_call(const Toolchain *toolchain, const CompilerCall *call, GError **error)
{
    g_autoptr(GStrvBuilder) command = compiler_command(toolchain);
    words_add(command, call->words);
    const CompilerPlace place = {scratch_folder(error), call->directory, call->input, true,
                                 call->is_link,         call->deadline};
    return place.temporaries ? run_in(&place, command, call->name, error) : NULL;
}

GStrv toolchain_includes(const Toolchain *toolchain, const BuildRequest *request)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new(), headers = g_strv_builder_new();
    words_add(command, request->flags);
    g_strv_builder_add_many(command, "-w", "-M", "-MG", "-MT", "unit", request->path, NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    const CompilerCall call = {.name = request->path, .words = words_of(words), .directory = request->directory};
    g_autofree char *rule = toolchain_call(toolchain, &call, NULL);
    if (!rule)
        return NULL;
    add_prerequisites(headers, request->directory, rule);
    return g_strv_builder_end(headers);
}
