#include "toolchain/toolchain.h"

#include "platform/topology.h"
#include "toolchain/compiler.h"
#include "toolchain/digest.h"

#include <string.h>

bool toolchain_split(const char *flag, const char *text, GStrv *words, GError **error)
{
    g_autofree char *stripped = g_strstrip(g_strdup(text));
    if (!*stripped) {
        *words = g_new0(char *, 1);
        return true;
    }
    g_autoptr(GError) cause = NULL;
    return g_shell_parse_argv(stripped, NULL, words, &cause) ||
           fail_input(error, "%s %s: cannot be split into words; close its quotes", flag, text);
}

/* What the compiler prints when given its flags and `question`. */
static char *ask(const Toolchain *toolchain, const char *const *question, GError **error)
{
    g_autoptr(GStrvBuilder) command = compiler_command(toolchain);
    words_add(command, question);
    g_auto(ProcessResult) result = {0};
    g_autofree char *program = g_find_program_in_path(toolchain->cc[0]);
    if (!program) {
        fail_input(error, "%s: no such program; install that compiler, or name another with --cc", toolchain->cc[0]);
        return NULL;
    }
    if (!compiler_run(command, &(CompilerPlace){0}, &result, error))
        return NULL;
    if (!process_succeeded(&result)) {
        g_autofree char *complaint = compiler_complaint(&result);
        fail_input(error, "%s does not run with these flags: %s; check --cc and --cflags", toolchain->cc[0], complaint);
        return NULL;
    }
    return g_strdup(result.out->str);
}

/* -1 if it is not defined. */
static long macro_value(const char *macros, const char *name)
{
    g_autofree char *definition = g_strdup_printf("#define %s ", name);
    const char *found = strstr(macros, definition);
    return found ? (long)g_ascii_strtoll(found + strlen(definition), NULL, 10) : -1;
}

static bool read_target(Toolchain *toolchain, const char *macros, GError **error)
{
    if (macro_value(macros, "__GNUC__") < 0)
        return fail_input(error, "%s is neither gcc nor clang; name one of them with --cc", toolchain->cc[0]);
    bool is_clang = macro_value(macros, "__clang__") > 0;
    toolchain->is_clang = is_clang;
    toolchain->version = g_strdup_printf(
        "%s %ld.%ld.%ld", is_clang ? "clang" : "gcc", macro_value(macros, is_clang ? "__clang_major__" : "__GNUC__"),
        macro_value(macros, is_clang ? "__clang_minor__" : "__GNUC_MINOR__"),
        macro_value(macros, is_clang ? "__clang_patchlevel__" : "__GNUC_PATCHLEVEL__"));

    bool has_avx512 = macro_value(macros, "__AVX512F__") > 0;
    bool has_avx = macro_value(macros, "__AVX__") > 0;
    toolchain->vector_bytes = has_avx512 ? 64 : has_avx ? 32 : 16;
    toolchain->is_aarch64 = macro_value(macros, "__aarch64__") > 0;
    toolchain->vector_registers = has_avx512 || toolchain->is_aarch64 ? 32 : 16;
    return true;
}

/* The user's own objects and archives end up inside a product, so their contents count. */
static void digest_libraries(GChecksum *digest, GStrv libs)
{
    for (GStrv word = libs; *word; word++) {
        digest_file(digest, *word);
        if (!g_str_has_prefix(*word, "-l"))
            continue;
        for (GStrv folder = libs; *folder; folder++) {
            if (!g_str_has_prefix(*folder, "-L"))
                continue;
            const char *place = (*folder)[2] || !folder[1] ? *folder + 2 : folder[1];
            g_autofree char *archive = g_strdup_printf("%s/lib%s.a", place, *word + 2);
            digest_file(digest, archive);
        }
    }
}

static char *identify(const Toolchain *toolchain, const char *macros, const char *banner, const Topology *topology)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_words(digest, words_of(toolchain->cc));
    digest_words(digest, words_of(toolchain->cflags));
    digest_words(digest, words_of(toolchain->libs));
    digest_libraries(digest, toolchain->libs);
    digest_text(digest, macros);
    digest_text(digest, banner);
    /* The macros name the instruction set, but -march=native also tunes for the model. */
    g_autofree char *model = topology_cpu_model(topology);
    digest_text(digest, model);
    digest_text(digest, g_getenv("CPATH"));
    digest_text(digest, g_getenv("C_INCLUDE_PATH"));
    digest_text(digest, g_getenv("CPLUS_INCLUDE_PATH"));
    digest_text(digest, g_getenv("LIBRARY_PATH"));
    return digest_finish(digest);
}

Toolchain *toolchain_from_words(const char *const *cc, const char *const *cflags, const char *const *libs,
                                GError **error)
{
    g_autoptr(Toolchain) toolchain = g_new0(Toolchain, 1);
    toolchain->cc = words_copy(cc);
    toolchain->cflags = words_copy(cflags);
    toolchain->libs = words_copy(libs);
    if (!toolchain->cc[0]) {
        fail_input(error, "--cc is empty; name a C compiler, such as gcc");
        return NULL;
    }

    /* It may be run in another folder. */
    if (strchr(cc[0], '/')) {
        g_free(toolchain->cc[0]);
        toolchain->cc[0] = g_canonicalize_filename(cc[0], NULL);
    }

    g_autofree char *macros = ask(toolchain, (const char *[]){"-E", "-dM", "-x", "c", "/dev/null", NULL}, error);
    if (!macros || !read_target(toolchain, macros, error))
        return NULL;
    g_autofree char *banner = ask(toolchain, (const char *[]){"--version", NULL}, error);
    g_autoptr(Topology) topology = banner ? topology_load(error) : NULL;
    if (!topology)
        return NULL;
    toolchain->identity = identify(toolchain, macros, banner, topology);
    return g_steal_pointer(&toolchain);
}

Toolchain *toolchain_with(const Toolchain *toolchain, const char *more_cflags, GError **error)
{
    g_autofree char *own = words_quote(words_of(toolchain->cflags));
    g_autofree char *all = g_strjoin(" ", own, more_cflags, NULL);
    g_auto(GStrv) flags = NULL;
    if (!toolchain_split("--cflags", all, &flags, error))
        return NULL;
    return toolchain_from_words(words_of(toolchain->cc), words_of(flags), words_of(toolchain->libs), error);
}

Toolchain *toolchain_new(const char *cc, const char *cflags, const char *libs, GError **error)
{
    g_auto(GStrv) command = NULL, flags = NULL, libraries = NULL;
    if (!toolchain_split("--cc", cc ? cc : DEFAULT_CC, &command, error) ||
        !toolchain_split("--cflags", cflags ? cflags : DEFAULT_CFLAGS, &flags, error) ||
        !toolchain_split("--libs", libs ? libs : "", &libraries, error))
        return NULL;
    return toolchain_from_words(words_of(command), words_of(flags), words_of(libraries), error);
}

void toolchain_free(Toolchain *toolchain)
{
    if (!toolchain)
        return;
    g_strfreev(toolchain->cc);
    g_strfreev(toolchain->cflags);
    g_strfreev(toolchain->libs);
    g_free(toolchain->version);
    g_free(toolchain->identity);
    g_free(toolchain);
}
