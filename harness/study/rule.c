#include "study/rule.h"

#include "study/keys.h"

#include <math.h>

#define NUMBER "[-+]?[0-9.]+(?:e[-+]?[0-9]+)?(?: ?%|×|x)?"
#define CONDITION                                                                                                      \
    "\\s*(?<text>(?<call>(?<name>[\\w-]+)(?:\\s*\\((?<arguments>[^()]*)\\))?)"                                         \
    "(?:\\s*(?<relation><=|>=|<|>|=)\\s*(?<bound>" NUMBER ")|"                                                         \
    "\\s+between\\s+(?<least>" NUMBER ")\\s+and\\s+(?<most>" NUMBER ")))(?:\\s+and\\s+(?=\\S)|\\s*$)"

static void condition_clear(void *data)
{
    Condition *condition = data;
    g_free(condition->text);
    g_free(condition->call);
    g_strfreev(condition->arguments);
}

Estimate estimate_missing(const char *remark)
{
    return (Estimate){.value = NAN, .low = NAN, .high = NAN, .remark = remark};
}

static const Measure *find_measure(const Measure *measures, const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (; measures && measures->name; measures++) {
        if (g_ascii_strcasecmp(measures->name, name) == 0)
            return measures;
        g_string_append_printf(known, "%s%s(%s)", known->len ? ", " : "", measures->name, measures->parameters);
    }
    fail_input(error, "this study has no measure '%s'; %s%s", name, known->len ? "choose from " : "remove the claim",
               known->str);
    return NULL;
}

static bool read_call(const GMatchInfo *match, const Measure *measures, Condition *condition, GError **error)
{
    g_autofree char *name = g_match_info_fetch_named(match, "name");
    g_autofree char *arguments = g_match_info_fetch_named(match, "arguments");
    const Measure *measure = condition->measure = find_measure(measures, name, error);
    if (!measure)
        return false;
    condition->arguments = g_strsplit(g_strstrip(arguments), ",", -1);
    for (GStrv argument = condition->arguments; *argument; argument++)
        g_strstrip(*argument);
    g_auto(GStrv) parameters = g_strsplit(measure->parameters, ",", -1);
    return g_strv_length(parameters) == g_strv_length(condition->arguments) ||
           fail_input(error, "%s has the wrong number of arguments; write %s(%s)", condition->call, measure->name,
                      measure->parameters);
}

static bool read_bound(const GMatchInfo *match, const char *group, const Measure *measure, double *bound,
                       GError **error)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    *bound = key_number(text);
    if (isnan(*bound))
        return fail_input(error, "'%s' is not a number; correct it", text);
    const bool is_percentage = g_str_has_suffix(text, "%");
    if (measure->unit == UNIT_SHARE && !is_percentage && *bound != 0)
        return fail_input(error, "%s is a percentage, and '%s' is not; write it with %%", measure->name, text);
    return measure->unit == UNIT_SHARE || !is_percentage ||
           fail_input(error, "%s is not a percentage, and '%s' is; write a plain number", measure->name, text);
}

static bool read_bounds(const GMatchInfo *match, Condition *condition, GError **error)
{
    g_autofree char *relation = g_match_info_fetch_named(match, "relation");
    if (!read_bound(match, *relation ? "bound" : "least", condition->measure, &condition->least, error) ||
        !read_bound(match, *relation ? "bound" : "most", condition->measure, &condition->most, error))
        return false;
    if (*relation == '<')
        condition->least = -INFINITY;
    if (*relation == '>')
        condition->most = INFINITY;
    condition->is_strict = g_str_equal(relation, "<") || g_str_equal(relation, ">");
    return condition->least <= condition->most ||
           fail_input(error, "nothing can meet '%s'; put the smaller number first", condition->text);
}

GArray *rule_parse(const char *rule, const Measure *measures, GError **error)
{
    g_autoptr(GRegex) pattern = g_regex_new(CONDITION, G_REGEX_ANCHORED | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GArray) conditions = g_array_new(false, true, sizeof(Condition));
    g_array_set_clear_func(conditions, condition_clear);
    g_autofree char *valid = g_utf8_make_valid(rule, -1);
    for (int at = 0; at == 0 || valid[at];) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match_full(pattern, valid, -1, at, 0, &match, NULL)) {
            fail_input(error,
                       "'%s' is not a condition; write MEASURE(ARGUMENTS), then <, <=, =, >= or > and a number, or "
                       "between A and B, and join conditions with and",
                       valid + at);
            return NULL;
        }
        g_array_set_size(conditions, conditions->len + 1);
        Condition *condition = &g_array_index(conditions, Condition, conditions->len - 1);
        condition->text = g_match_info_fetch_named(match, "text");
        condition->call = g_match_info_fetch_named(match, "call");
        if (!read_call(match, measures, condition, error) || !read_bounds(match, condition, error))
            return NULL;
        g_match_info_fetch_pos(match, 0, NULL, &at);
    }
    return g_steal_pointer(&conditions);
}

const char *claim_verdict_name(ClaimVerdict verdict)
{
    static const char *const names[CLAIM_VERDICTS] = {"not-reproduced", "inconclusive", "reproduced"};
    return names[verdict];
}

ClaimVerdict condition_decide(const Condition *condition, const Estimate *estimate)
{
    if (isnan(estimate->value))
        return CLAIM_INCONCLUSIVE;
    const double low = isnan(estimate->low) ? -INFINITY : estimate->low;
    const double high = isnan(estimate->high) ? INFINITY : estimate->high;
    double least = condition->least, most = condition->most;
    if (condition->is_strict && isfinite(least))
        least = nextafter(least, INFINITY);
    if (condition->is_strict && isfinite(most))
        most = nextafter(most, -INFINITY);
    if (low >= least && high <= most)
        return CLAIM_REPRODUCED;
    return high < least || low > most ? CLAIM_NOT_REPRODUCED : CLAIM_INCONCLUSIVE;
}
