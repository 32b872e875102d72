/* A claim's rule, and the lists of counts in a suite. */
#include "fuzz/fuzz.h"
#include "study/keys.h"
#include "study/rule.h"

static const Measure MEASURES[] = {
    {.name = "speedup", .parameters = "workload, strategy", .unit = UNIT_RATIO},
    {.name = "reached", .parameters = "strategy", .unit = UNIT_SHARE},
    {.name = "points", .parameters = "", .unit = UNIT_NUMBER},
    {0},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GHashTable) values = keys_fallbacks(NULL);
    key_set(values, &(StudyKey){.name = "tiles", .check = key_is_counts}, text, NULL);

    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) conditions = rule_parse(text, MEASURES, &error);
    if (!fuzz_check(conditions != NULL, error))
        return 0;
    for (unsigned i = 0; i < conditions->len; i++) {
        const Condition *condition = &g_array_index(conditions, Condition, i);
        g_autoptr(GArray) alone = rule_parse(condition->text, MEASURES, NULL);
        g_assert_true(alone && alone->len == 1 && condition->least <= condition->most);
    }
    return 0;
}
