#include "toolchain/build.h"

#include "base/files.h"
#include "toolchain/compiler.h"
#include "toolchain/digest.h"
#include "toolchain/store.h"

#include <string.h>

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
    job->source = g_build_filename(job->folder, "cachetrial-unit.c", NULL);
    job->object = g_build_filename(job->folder, "cachetrial-unit.o", NULL);
    job->rule = g_build_filename(job->folder, "cachetrial-unit.d", NULL);
    job->linked = g_build_filename(job->folder, "cachetrial-unit", NULL);

    const char *text = job->request->text;
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        text += 3;
    g_autofree char *name = g_strescape(job->name, NULL);
    g_autofree char *unit = g_strdup_printf("#line 1 \"%s\"\n%s\n", name, text);
    return g_file_set_contents_full(job->source, unit, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static bool run(const Job *job, GStrvBuilder *command, GError **error)
{
    g_auto(ProcessResult) result = {0};
    return compiler_run(command, job->folder, &result, error) &&
           (process_succeeded(&result) || compiler_fail(&result, job->name, error));
}

static bool compile(const Job *job, GError **error)
{
    g_autoptr(GStrvBuilder) command = compiler_command(job->toolchain);
    compiler_add(command, job->request->flags);
    if (job->request->kind == BUILD_SHARED)
        g_strv_builder_add(command, "-fPIC");
    if (job->request->path) {
        g_autofree char *folder = g_path_get_dirname(job->request->path);
        g_strv_builder_add_many(command, "-iquote", folder, NULL);
    }
    g_strv_builder_add_many(command, "-pipe", "-fdiagnostics-color=never", "-MD", "-MT", "unit", "-MF", job->rule, "-c",
                            job->source, "-o", job->object, NULL);
    return run(job, command, error);
}

static bool link_object(const Job *job, GError **error)
{
    g_autoptr(GStrvBuilder) command = compiler_command(job->toolchain);
    compiler_add(command, job->request->flags);
    if (job->request->kind == BUILD_SHARED)
        g_strv_builder_add(command, "-shared");
    /* Dropping unreached sections also drops their references to files that we were not given. */
    g_strv_builder_add_many(command, "-Wl,--gc-sections", job->object, "-o", job->linked, NULL);
    compiler_add(command, job->request->inputs);
    compiler_add(command, (const char *const *)job->toolchain->libs);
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

static GStrv headers_read(const Job *job, GError **error)
{
    g_autofree char *rule = NULL;
    if (!g_file_get_contents(job->rule, &rule, NULL, error))
        return NULL;
    g_autoptr(GStrvBuilder) headers = g_strv_builder_new();
    const char *cursor = rule + strcspn(rule, " ");
    for (char *word; (word = next_prerequisite(&cursor)); g_free(word))
        if (!g_str_has_suffix(word, "/cachetrial-unit.c"))
            g_strv_builder_add(headers, word);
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
    for (const char *const *input = request->inputs; input && *input; input++)
        if (!digest_file(digest, *input))
            digest_text(digest, *input);
    return digest_finish(digest);
}

char *toolchain_build(const Toolchain *toolchain, const BuildRequest *request, GError **error)
{
    g_autofree char *recipe = recipe_key(toolchain, request);
    char *found = store_find(recipe);
    if (found)
        return found;

    gint64 started = g_get_real_time();
    bool is_linked = request->kind != BUILD_OBJECT;
    g_auto(Job) job = {
        .toolchain = toolchain, .request = request, .name = request->path ? request->path : "generated.c"};
    if (!job_start(&job, error) || !compile(&job, error) || (is_linked && !link_object(&job, error)))
        return NULL;
    g_auto(GStrv) headers = headers_read(&job, error);
    return headers ? store_add(recipe, headers, started, is_linked ? job.linked : job.object, error) : NULL;
}
