#include "toolchain/compiler.h"

#include <string.h>

enum { COMPILER_TIMEOUT_SECONDS = 120, LONG_TIMEOUT_SECONDS = 1800 };

GStrvBuilder *compiler_command(const Toolchain *toolchain)
{
    GStrvBuilder *command = g_strv_builder_new();
    words_add(command, words_of(toolchain->cc));
    words_add(command, words_of(toolchain->cflags));
    return command;
}

static double seconds_allowed(const CompilerPlace *place)
{
    const double usual = place->may_be_long ? LONG_TIMEOUT_SECONDS : COMPILER_TIMEOUT_SECONDS;
    return place->deadline > 0 ? CLAMP(place->deadline - clock_seconds(), G_MINDOUBLE, usual) : usual;
}

bool compiler_run(GStrvBuilder *command, const CompilerPlace *place, ProcessResult *result, GError **error)
{
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *temporaries = place->temporaries ? g_strconcat("TMPDIR=", place->temporaries, NULL) : NULL;
    /* A short link spends a fifth of its time faulting in its heap, which huge pages save. */
    const char *heap = place->is_link && !g_getenv("GLIBC_TUNABLES")
                           ? "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432"
                           : NULL;
    const ProcessRequest request = {
        .argv = words_of(argv),
        .environment = (const char *[]){"LC_ALL=C", temporaries ? temporaries : heap, heap, NULL},
        .directory = place->directory,
        .input = place->input,
        .timeout_seconds = seconds_allowed(place),
    };
    return process_run(&request, result, error);
}

/* The groups of the first match, joined; NULL if there is none. */
static char *extract(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return NULL;
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    return g_strjoinv("", groups + 1);
}

/* An #error that a system header leads to, as "main.c:3: pthread.h: text", from clang's list of includers. */
static char *refused_header(const char *said)
{
    return extract("^In file included from (.+:\\d+:)\\n"
                   "In file included from( )/usr/include/(.+:)\\d+:\\n(?:In file included from .*\\n)*"
                   ".+: error:( )\"(.*)\"$",
                   said);
}

static char *located_error(const ProcessResult *result)
{
    char *located = refused_header(result->err->str);
    if (!located)
        located = extract("^(.+?:\\d+:)(?:\\d+:)? (?:fatal )?[Ee]rror:( .*)", result->err->str);
    /* gfortran quotes the source between the place and the message. */
    return located ? located
                   : extract("^(.+?:\\d+:)[\\d-]+:\\n(?:[ \\d].*\\n|\\n)*(?:Fatal )?Error:( .*)", result->err->str);
}

char *compiler_complaint(const ProcessResult *result)
{
    static const char *const patterns[] = {"(undefined (?:reference|symbol).*)",
                                           "(cannot find .*)",
                                           "(multiple definition of [^;\\n]*)",
                                           "^\\S*\\bld(?:\\.\\w+)?: (?!.*(?:warning|in function))(?:error: )?(.*)",
                                           "[Ee]rror: (.*)",
                                           "(\\S.*)"};
    char *complaint = located_error(result);
    for (size_t i = 0; !complaint && i < G_N_ELEMENTS(patterns); i++)
        complaint = extract(patterns[i], result->err->str);
    return complaint ? complaint : process_describe(result);
}

bool compiler_fail(const ProcessResult *result, const char *name, GError **error)
{
    if (result->end != PROCESS_EXITED) {
        g_autofree char *how = process_describe(result);
        return fail_step(error, "%s: the compiler %s; try other --cflags or another --cc", name, how);
    }
    g_autofree char *shortage = extract(
        "(No space left on device|File size limit exceeded|File too large|Disk quota exceeded)", result->err->str);
    if (shortage)
        return fail_step(error, "%s: cannot compile: %s; make room in %s", name, shortage, g_get_tmp_dir());
    if (strchr(g_get_tmp_dir(), '%') && strstr(result->err->str, "unable to make temporary file"))
        return fail_input(error, "%s: clang takes the %% in this name for a pattern; set TMPDIR to another folder",
                          g_get_tmp_dir());
    g_autofree char *wide =
        extract("^(.+?):1:1: error: stray '\\\\37[67]'|UTF-16 .* detected in '(.+)', but", result->err->str);
    if (wide)
        return fail_at(error, wide, 1, "the file is in UTF-16; save it as UTF-8 text");

    g_autofree char *located = located_error(result);
    if (located)
        return fail_input(error, "%s; correct the source, or give the flags it needs with --cflags", located);
    g_autofree char *complaint = compiler_complaint(result);
    return fail_input(error, "%s: %s; check --cflags, and name what it links with in --libs", name, complaint);
}
