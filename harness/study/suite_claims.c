#include "study/suite_claims.h"

#include "study/study.h"

#define SECTION "claim"

/* inih cuts a section's name off at 49 bytes. */
enum { MOST_NAME_BYTES = 40 };

bool section_is_claim(const char *section)
{
    return g_str_has_prefix(section, SECTION) && strchr(" \t", section[strlen(SECTION)]);
}

void claim_clear(void *claim)
{
    Claim *self = claim;
    g_free(self->name);
    g_free(self->says);
    g_free(self->paper);
    g_free(self->rule);
}

static bool check_condition(const Suite *suite, const Condition *condition, GError **error)
{
    g_auto(GStrv) parameters = g_strsplit(condition->measure->parameters, ", ", -1);
    for (size_t i = 0; parameters[i]; i++) {
        if (suite->study->check_argument &&
            !suite->study->check_argument(parameters[i], condition->arguments[i], error)) {
            g_prefix_error(error, "the %s is '%s'; ", parameters[i], condition->arguments[i]);
            return false;
        }
        if (g_str_equal(parameters[i], "workload") &&
            !g_hash_table_contains(suite->workload_names, condition->arguments[i]))
            return fail_input(error, "there is no workload '%s'; name one of [workloads]", condition->arguments[i]);
    }
    return !condition->measure->check ||
           condition->measure->check(suite, (const char *const *)condition->arguments, error);
}

static bool check_rule(const Suite *suite, const IniEntry *entry, GError **error)
{
    g_autoptr(GArray) conditions = rule_parse(entry->value, suite->study->measures, error);
    bool is_sound = conditions != NULL;
    for (guint i = 0; is_sound && i < conditions->len; i++)
        is_sound = check_condition(suite, &g_array_index(conditions, Condition, i), error);
    if (!is_sound)
        g_prefix_error(error, "%s:%u: ", suite->path, entry->line);
    return is_sound;
}

/* The claim that the entry belongs to, which is new if it is the first of its section. */
static Claim *claim_of(Suite *suite, const IniEntry *entry, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(entry->section + strlen(SECTION)));
    for (guint i = 0; i < suite->claims->len; i++) {
        Claim *claim = &g_array_index(suite->claims, Claim, i);
        if (claim->line == entry->section_line)
            return claim;
        if (g_str_equal(claim->name, name)) {
            fail_at(error, suite->path, entry->section_line, "the claim %s is already on line %u; rename one", name,
                    claim->line);
            return NULL;
        }
    }
    g_autofree char *safe = name_for_file(name);
    if (!g_str_equal(name, safe) || strlen(name) > MOST_NAME_BYTES) {
        fail_at(error, suite->path, entry->section_line,
                "'%s' cannot name a claim; write [claim NAME], with at most %d letters, digits and _ . + -", name,
                MOST_NAME_BYTES);
        return NULL;
    }
    const Claim claim = {.name = g_steal_pointer(&name), .line = entry->section_line};
    g_array_append_val(suite->claims, claim);
    return &g_array_index(suite->claims, Claim, suite->claims->len - 1);
}

static bool apply_entry(Suite *suite, const IniEntry *entry, GError **error)
{
    Claim *claim = claim_of(suite, entry, error);
    if (!claim)
        return false;
    char **field = g_ascii_strcasecmp(entry->key, "says") == 0    ? &claim->says
                   : g_ascii_strcasecmp(entry->key, "paper") == 0 ? &claim->paper
                   : g_ascii_strcasecmp(entry->key, "rule") == 0  ? &claim->rule
                                                                  : NULL;
    if (!field)
        return fail_at(error, suite->path, entry->line, "a claim has no key '%s'; use says, paper and rule",
                       entry->key);
    *field = g_utf8_make_valid(entry->value, -1);
    return field != &claim->rule || check_rule(suite, entry, error);
}

bool suite_read_claims(Suite *suite, const GArray *entries, GError **error)
{
    for (guint i = 0; i < entries->len; i++) {
        const IniEntry *entry = &g_array_index(entries, IniEntry, i);
        if (section_is_claim(entry->section) && !apply_entry(suite, entry, error))
            return false;
    }
    for (guint i = 0; i < suite->claims->len; i++) {
        const Claim *claim = &g_array_index(suite->claims, Claim, i);
        if (!claim->rule || !claim->says || !*claim->says)
            return fail_at(error, suite->path, claim->line, "the claim %s has no %s", claim->name,
                           claim->rule ? "statement; add says = and a sentence" : "rule; add rule = and a condition");
    }
    return true;
}
