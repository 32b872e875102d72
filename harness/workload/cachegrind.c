#include "workload/cachegrind.h"

#include "base/files.h"
#include "base/words.h"
#include "platform/host_libc.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { COUNTS_LIMIT_BYTES = 1 << 30, FOLDER_PATH_BYTES = 192 };

bool cachegrind_is_installed(void)
{
    g_autofree char *path = g_find_program_in_path("valgrind");
    return path != NULL;
}

char *cachegrind_version(void)
{
    g_autofree char *banner =
        process_output(&(ProcessRequest){.argv = (const char *[]){"valgrind", "--version", NULL}}, NULL);
    const char *hyphen = banner ? strchr(banner, '-') : NULL;
    return g_strstrip(g_strdup(hyphen ? hyphen + 1 : ""));
}

static bool round_sets(CacheLevel *level)
{
    const size_t set_bytes = (size_t)level->ways * level->line_bytes;
    if (set_bytes == 0 || level->bytes < set_bytes)
        return false;
    const size_t way_bytes = (size_t)level->line_bytes << (g_bit_storage(level->bytes / set_bytes) - 1);
    level->ways = (unsigned)((level->bytes + way_bytes / 2) / way_bytes);
    level->bytes = level->ways * way_bytes;
    return true;
}

bool cachegrind_caches(const Caches *wanted, Caches *simulated, GError **error)
{
    *simulated = (Caches){{wanted->data[0], wanted->data[1]}, 2, wanted->instruction};
    return (wanted->levels >= 2 && round_sets(&simulated->instruction) && round_sets(&simulated->data[0]) &&
            round_sets(&simulated->data[1])) ||
           fail_input(error,
                      "the geometry of L1I, L1D or L2 is unknown; give it as in --cache I=32K:8:64,32K:8:64,1M:16:64");
}

static char *cache_flag(const char *name, const CacheLevel *level)
{
    return g_strdup_printf("--%s=%zu,%u,%u", name, level->bytes, level->ways, level->line_bytes);
}

static bool read_counts(const char *path, FetchCounts *counts, GError **error)
{
    g_autofree char *text = file_read(path, COUNTS_LIMIT_BYTES, NULL, NULL);
    char *cursor = text && strstr(text, "\nevents: Ir I1mr ILmr ") ? g_strrstr(text, "\nsummary:") : NULL;
    if (!cursor)
        return fail_step(error,
                         "Cachegrind left no counts; a program that replaces itself with exec cannot be simulated");
    counts->instructions = g_ascii_strtoull(cursor + strlen("\nsummary:"), &cursor, 10);
    counts->l1_misses = g_ascii_strtoull(cursor, &cursor, 10);
    counts->l2_misses = g_ascii_strtoull(cursor, &cursor, 10);
    return true;
}

/* Naming the C library's folder keeps the loader out of ld.so.cache, whose search depends on all that is installed. */
static void add_bare_environment(GStrvBuilder *command, const char *folder)
{
    g_autofree char *system = host_libc_folder();
    const char *own = g_getenv("LD_LIBRARY_PATH"), *tools = g_getenv("VALGRIND_LIB");
    g_autofree char *libraries = g_strconcat("LD_LIBRARY_PATH=", own && *own ? own : system, NULL),
                    *temporaries = g_strconcat("TMPDIR=", folder, NULL),
                    *tool_folder = tools ? g_strconcat("VALGRIND_LIB=", tools, NULL) : NULL;
    g_strv_builder_add_many(command, "env", "-i", libraries, temporaries, tool_folder, NULL);
}

static bool simulate(const Program *program, const char *folder, const char *executable, const Caches *caches,
                     bool is_self_contained, FetchCounts *counts, GError **error)
{
    g_autofree char *link = g_build_filename(folder, "program", NULL),
                    *target = g_canonicalize_filename(executable, NULL);
    if (symlink(target, link) != 0)
        return fail_file(error, link, "create", errno);
    g_autofree char *path = g_build_filename(folder, "counts", NULL);
    g_autoptr(GString) out = g_string_new("--cachegrind-out-file=");
    g_string_replace(g_string_append(out, path), "%", "%%", 0);
    g_autofree char *fetches = cache_flag("I1", &caches->instruction), *data = cache_flag("D1", &caches->data[0]),
                    *last = cache_flag("LL", &caches->data[1]);
    g_autofree char *valgrind = g_find_program_in_path("valgrind"), *root = g_strdup("/");
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    Program placed = *program;
    if (is_self_contained) {
        add_bare_environment(command, folder);
        placed.directory = root;
    }
    g_strv_builder_add_many(command, valgrind ? valgrind : "valgrind", "--tool=cachegrind", "--cache-sim=yes",
                            "--quiet", "--vgdb=no", fetches, data, last, out->str, NULL);
    g_auto(GStrv) wrapper = g_strv_builder_end(command);
    const ProgramRun run = {.executable = link, .wrapper = words_of(wrapper)};
    g_auto(ProcessResult) result = {0};
    if (program_run(&placed, &run, &result, error))
        return read_counts(path, counts, error);
    if (result.end != PROCESS_SIGNALLED || result.status != SIGILL)
        return false;
    g_clear_error(error);
    return fail_step(
        error,
        "Valgrind does not know one of its instructions, as happens with AVX-512; build it without -march=native");
}

bool cachegrind_fetches(const Program *program, const char *executable, const Caches *caches, bool is_self_contained,
                        FetchCounts *counts, GError **error)
{
    /* The length of a program's path moves its stack, and with it the counts, so every such folder's is the same. */
    g_autofree char *unique = scratch_path("", error);
    if (!unique)
        return false;
    g_autofree char *padding = g_strnfill(FOLDER_PATH_BYTES - strlen(unique) % FOLDER_PATH_BYTES, 'x');
    g_autofree char *folder = g_strconcat(unique, padding, NULL);
    const bool ok =
        folder_create(folder, error) && simulate(program, folder, executable, caches, is_self_contained, counts, error);
    folder_remove(folder);
    return ok;
}
