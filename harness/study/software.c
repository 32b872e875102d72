#include "study/software.h"

#include "base/process.h"
#include "base/words.h"
#include "platform/host_libc.h"
#include "study/suite.h"
#include "toolchain/digest.h"
#include "workload/cachegrind.h"

#include <llvm-c/Core.h>

/* What is linked into a program, and what links it. */
static const char *const RUNTIME_PACKAGES[] = {"binutils", "libc6", "libgcc-s1", "libgfortran5", "libstdc++6", NULL};

/* "name version, name version" of those that are installed; empty without dpkg. */
static char *package_versions(const char *const *names)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "dpkg-query", "--show", "--showformat=${Package} ${Version}\\n", "--", NULL);
    words_add(command, names);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_auto(ProcessResult) result = {0};
    if (!*names || !process_run(&(ProcessRequest){.argv = words_of(argv)}, &result, NULL))
        return g_strdup("");
    g_auto(GStrv) lines = g_strsplit(result.out->str, "\n", -1);
    GString *versions = g_string_new(NULL);
    /* A package has a line for each architecture. */
    for (GStrv line = lines; *line; line++)
        if (**line && !g_str_has_suffix(*line, " ") && !g_strv_contains(words_of(line + 1), *line))
            g_string_append_printf(versions, "%s%s", versions->len ? ", " : "", *line);
    return g_string_free(versions, false);
}

static char *source_versions(const GPtrArray *suites)
{
    g_autoptr(GHashTable) packages = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < suites->len; i++) {
        const GArray *workloads = ((const Suite *)suites->pdata[i])->workloads;
        for (guint w = 0; w < workloads->len; w++) {
            GHashTable *given = g_array_index(workloads, Workload, w).given;
            char *package = given ? g_hash_table_lookup(given, "package") : NULL;
            if (package)
                g_hash_table_add(packages, package);
        }
    }
    g_autofree char **names = (char **)g_hash_table_get_keys_as_array(packages, NULL);
    return package_versions(words_of(names));
}

/* Its folders are the user's business, so only their digest is kept. */
static char *library_path(void)
{
    const char *path = g_getenv("LD_LIBRARY_PATH");
    if (!path || !*path)
        return g_strdup("");
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, path);
    g_autofree char *digits = digest_finish(digest);
    return g_strdup_printf("digest %.8s", digits);
}

void software_record(Manifest *manifest, const GPtrArray *suites)
{
    unsigned major, minor, patch;
    LLVMGetVersion(&major, &minor, &patch);
    g_autofree char *libc = host_libc_version(), *path = library_path(), *packages = package_versions(RUNTIME_PACKAGES),
                    *sources = source_versions(suites), *llvm = g_strdup_printf("%u.%u.%u", major, minor, patch),
                    *valgrind = cachegrind_version();
    manifest_add(manifest, "libc", libc, false);
    manifest_add(manifest, "library_path", path, false);
    manifest_add(manifest, "packages", packages, false);
    manifest_add(manifest, "sources", sources, false);
    manifest_add(manifest, "llvm", llvm, false);
    manifest_add(manifest, "valgrind", valgrind, false);
}
