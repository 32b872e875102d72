#include "study/stream/study.h"

#include "study/stream/growth.h"
#include "study/stream/measures.h"
#include "study/stream/versions.h"

enum { MOST_SIZES = 200, MOST_REACH = 1000 };

bool words_contain(const char *words, const char *word)
{
    g_auto(GStrv) list = g_strsplit(words ? words : "", " ", -1);
    return g_strv_contains((const char *const *)list, word);
}

static bool are_among(const char *value, const char *choices, GError **error)
{
    g_auto(GStrv) words = g_strsplit(value, " ", -1);
    bool are_known = *words != NULL;
    for (GStrv word = words; *word; word++)
        are_known &= words_contain(choices, *word);
    return are_known || g_str_equal(value, "none") ||
           fail_input(error, "give none, or some of these with commas between them: %s", choices);
}

static bool are_forms(const char *value, GError **error)
{
    return are_among(value, FORMS, error);
}

static bool are_experiments(const char *value, GError **error)
{
    return are_among(value, FURTHER_EXPERIMENTS, error);
}

static bool is_size_count(const char *value, GError **error)
{
    return g_ascii_string_to_unsigned(value, 10, 2, MOST_SIZES, NULL, NULL) ||
           fail_input(error, "give a whole number from 2 to %d", MOST_SIZES);
}

static bool is_reach(const char *value, GError **error)
{
    const double reach = key_number(value);
    return (reach > 0 && reach <= (double)MOST_REACH) ||
           fail_input(error, "give a multiple of the caches' size such as 4 or 0.5, up to %d", MOST_REACH);
}

static bool is_positive_share(const char *value, GError **error)
{
    return key_is_share(value, error) && (key_number(value) > 0 || fail_input(error, "give more than 0"));
}

static bool accepts(const Suite *suite, const Workload *workload, GError **error)
{
    return versions_accept(suite, workload, error) && growth_accepts(workload, error);
}

static const StudyKey keys[] = {
    {"sizes", "14", is_size_count},
    {"reach", "4", is_reach},
    {"tolerance", "3%", key_is_share},
    {"working_set", "25%", is_positive_share},
    {0},
};

static const StudyKey flags[] = {
    {.name = "intrinsics"},
    {.name = "streams"},
    {"forms", "none", are_forms},
    {"experiments", FURTHER_EXPERIMENTS, are_experiments},
    {.name = "grow"},
    {.name = "figure"},
    {0},
};

static Table *derive_times(const Results *results, size_t suite, G_GNUC_UNUSED const char *workload, GError **error)
{
    g_autoptr(Agenda) agenda = agenda_read(results, suite, error);
    return agenda ? agenda_times(agenda) : NULL;
}

static const StudyTable tables[] = {
    {.file = "SUITE-stores.csv",
     .keys = "workload,strategy,array,line,bytes",
     .simulated = "decision,streams,distance_bytes,threshold_bytes",
     .basis = BASIS_CACHES ",architecture,machine,compiler,cflags,cores"},
    {.file = "SUITE-times.csv", .keys = "workload,experiment,label,version", .derive = derive_times},
    {0},
};

const Study stream_study = {
    .name = "stream",
    .keys = keys,
    .flags = flags,
    .measures = STREAM_MEASURES,
    .accepts = accepts,
    .tables = tables,
    .run = stream_study_run,
    .report = stream_study_report,
};
