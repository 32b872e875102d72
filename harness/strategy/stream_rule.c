#include "strategy/stream_rule.h"

#include "base/units.h"
#include "nest/read/stores.h"
#include "nest/streaming.h"

#include <math.h>

/* Real caches keep part of what is a little too large for them. */
static const double CACHE_MARGIN = 1.25;

/* A row that ends in the middle of a line costs a partial write, and a lone loop a fence. On Zen 3, streaming gained in
 * full from rows of 1 KiB, and half as much with a fence every 4 KiB. */
static const double LONG_ROW_BYTES = 1024, LONG_LOOP_BYTES = 8192;

double stream_threshold_bytes(StreamRule rule, const Caches *caches)
{
    return floor(caches_total_bytes(caches) * (rule == STREAM_RULE_AUTO ? CACHE_MARGIN : 1));
}

const char *decision_name(Decision decision)
{
    return (const char *[]){"keep", "stream", "runtime"}[decision];
}

static const Operand *operand_of(const StreamStore *store)
{
    return band_operand(store->band, store->reuse->statement->target);
}

static bool goes_by_lines(const StreamStore *store)
{
    Transform transform = streaming_start(store->band);
    transform.streamed = streaming_bit(store->band, operand_of(store));
    transform.by_lines = true;
    return transform_check(&transform, store->band, "", NULL);
}

static bool moves_with(const Access *access, const Loop *loop)
{
    for (unsigned s = 0; s < access->array->variable->rank; s++)
        if (polynomial_uses(&access->source_subscripts[s], loop->counter))
            return true;
    return false;
}

/* The line of an access that comes to the element earlier in the same sweep over the array, such as in the loop before
 * on the same row; or 0. */
static unsigned earlier_access_line(const StreamStore *store)
{
    const Statement *statement = store->reuse->statement;
    unsigned sweep = 0;
    while (sweep < statement->depth && !moves_with(statement->target, statement->loops[sweep]))
        sweep++;
    for (unsigned d = 0; d < store->dependences->len; d++) {
        const Dependence *dependence = &g_array_index(store->dependences, Dependence, d);
        const unsigned shared = statements_shared_depth(dependence->source, statement);
        const bool is_own_store = shared == statement->depth &&
                                  dependence->source_access == dependence->source->target &&
                                  accesses_match(dependence->source_access, statement->target);
        if (dependence->sink_access != statement->target || shared <= sweep || is_own_store)
            continue;
        isl_map *within = dependence_within(dependence, sweep);
        const bool is_empty = isl_map_is_empty(within) == isl_bool_true;
        isl_map_free(within);
        if (!is_empty)
            return dependence->source_access->line;
    }
    return 0;
}

/* The system clears a page when it is first touched, which leaves its lines in the cache. */
static bool touches_new_pages(const StoreReuse *reuse)
{
    const Statement *statement = reuse->statement;
    for (unsigned s = 0; s < statement->number; s++)
        if (((const Statement *)reuse->region->statements->pdata[s])->target->array == statement->target->array)
            return false;
    return moves_with(statement->target, statement->loops[0]) &&
           array_is_fresh(reuse->function, reuse->region, statement->target->array);
}

/* Why the store cannot stream, or under stream/auto would lose at any size; NULL if there is no such reason. */
static char *find_obstacle(StreamRule rule, const StreamStore *store)
{
    const StoreReuse *reuse = store->reuse;
    if (!reuse->is_innermost || store->band->loops == 0)
        return g_strdup("it is not in an innermost loop");
    if (!streaming_bit(store->band, operand_of(store)))
        return g_strdup("its loop has too many stores");
    double run = 0;
    if (amount_evaluate(reuse->run, NULL, &run) && run <= 0 && reuse->next.kind == NEXT_UNKNOWN)
        return g_strdup("the analysis never reaches it");
    if (rule == STREAM_RULE_PAPER)
        return operand_of(store)->bytes < STREAM_LEAST_BYTES && !goes_by_lines(store)
                   ? g_strdup("no instruction streams so narrow an element alone")
                   : NULL;
    if (reuse->is_line_loaded)
        return g_strdup("its loop has just loaded the line, so streaming would save no read");
    if (!reuse->is_contiguous)
        return g_strdup("it is strided or stays in place, so it would stream partial lines");
    if (!reuse->fills_lines)
        return g_strdup("its loop does not write whole lines in one go, so it would stream partial lines");
    if (!goes_by_lines(store))
        return g_strdup(
            "its loop also uses other elements of the array, or may skip the store, so its values cannot be "
            "gathered into whole lines");
    const unsigned line = earlier_access_line(store);
    if (line > 0)
        return g_strdup_printf("line %u has just brought the data into the cache", line);
    if (touches_new_pages(reuse))
        return g_strdup("it is the first to touch new memory, which the system has just cleared in the cache");
    if (store->rivals >= STREAM_MAX_OPEN_LINES)
        return g_strdup_printf("its loop streams %u arrays already, and more would overrun the write-combining buffers",
                               store->rivals);
    return NULL;
}

/* A condition on the sizes. */
typedef struct {
    char *code;
    bool is_fixed; /* it is the same at all sizes */
    bool holds;    /* at the given ones */
} Test;

static void test_clear(Test *test)
{
    g_free(test->code);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Test, test_clear)

/* Sizes that the generated code cannot name count as 1 there, so they must here. */
static Test test_reaches(const Amount *amount, GHashTable *sizes, double bound)
{
    double least = 0;
    double bytes = 0;
    const bool is_known = amount_evaluate(amount, NULL, &least);
    amount_evaluate(amount, amount_is_constant(amount) ? NULL : sizes, &bytes);
    return (Test){g_strdup_printf("%s >= %.0f", amount_code(amount), bound),
                  is_known || amount_is_constant(amount) || least >= bound, bytes >= bound};
}

/* How far the next row starts from this one, if that is a simple product: as C, and in bytes or NaN. */
static char *row_pitch(const Valuation *valuation, const StoreReuse *reuse, double *bytes)
{
    const Statement *statement = reuse->statement;
    const Array *array = statement->target->array;
    const unsigned rank = array->variable->rank;
    Polynomial stride = {0};
    unsigned subscript = 0;
    while (subscript < rank && (stride = polynomial_stride(&statement->target->source_subscripts[subscript],
                                                           statement->loops[statement->depth - 2]->counter))
                                       .count == 0)
        subscript++;
    const Term *term = &stride.terms[0];
    if (stride.count != 1 || subscript + 2 < rank || term->degree > 1 ||
        (term->degree > 0 && term->factors[0]->storage == STORAGE_COUNTER))
        return NULL;
    const Range one = {true, 1, 1};
    const Range factor = term->degree > 0 ? range_of_size(valuation, reuse->region, term->factors[0]) : one;
    const Range row = subscript + 1 < rank ? array_row_length(valuation, reuse->region, array) : one;
    const double times = fabs((double)term->coefficient);
    *bytes = range_is_exact(factor) && range_is_exact(row)
                 ? times * (double)factor.low * (double)row.low * value_type_bytes(array->variable->type)
                 : NAN;
    GString *code = g_string_new(NULL);
    g_string_printf(code, "sizeof %s", array->variable->name);
    for (unsigned s = 0; s <= subscript; s++)
        g_string_append(code, "[0]");
    if (term->degree > 0)
        g_string_append_printf(code, " * (__SIZE_TYPE__)%s", term->factors[0]->text);
    if (times != 1)
        g_string_append_printf(code, " * %.0f", times);
    return g_string_free(code, false);
}

/* Short rows will do if they leave no gaps and no tails, since they then join into whole lines wherever they start. */
static Test test_rows(const StreamSetting *setting, const StreamStore *store)
{
    const StoreReuse *reuse = store->reuse;
    const bool is_lone = reuse->statement->depth == 1;
    Test test = test_reaches(reuse->run, setting->sizes, is_lone ? LONG_LOOP_BYTES : LONG_ROW_BYTES);
    if (is_lone || (test.is_fixed && test.holds) || operand_of(store)->bytes < STREAM_LEAST_BYTES)
        return test;
    g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
    Valuation valuation = {reuse->function, none, false};
    double pitch = NAN;
    g_autofree char *code = row_pitch(&valuation, reuse, &pitch);
    if (!code)
        return test;
    test.is_fixed &= !isnan(pitch);
    if (setting->sizes && reuse->function == setting->function) {
        valuation.parameters = setting->sizes;
        g_free(row_pitch(&valuation, reuse, &pitch));
    }
    g_auto(Test) gapless = test_reaches(reuse->run, setting->sizes, isnan(pitch) ? LONG_ROW_BYTES : pitch);
    g_autofree char *is_long = test.code;
    test.code = g_strdup_printf("(%s || (%s >= (double)(%s) && %s %% %u == 0))", is_long, amount_code(reuse->run), code,
                                code, STREAM_LINE_BYTES);
    test.holds |= gapless.holds && fmod(pitch, STREAM_LINE_BYTES) == 0;
    return test;
}

/* Decides, and returns the reason. */
static char *weigh_auto(const StreamSetting *setting, const StreamStore *store, StoreDecision *decision,
                        char **condition)
{
    const Amount *distance = store->reuse->distance;
    g_autofree char *threshold = units_bytes(setting->threshold_bytes);
    g_auto(Test) far = test_reaches(distance, setting->sizes, setting->threshold_bytes + 1);
    g_auto(Test) rows = test_rows(setting, store);
    double least = 0;
    if (far.is_fixed && !far.holds)
        return amount_evaluate(distance, NULL, &least)
                   ? g_strdup_printf("it is reused within %s, so the caches can keep it", threshold)
                   : g_strdup("its distance depends on sizes that its function cannot see");
    if (rows.is_fixed && !rows.holds)
        return g_strdup("its loop is too short, so it would stream partial lines");
    decision->decision = far.is_fixed && rows.is_fixed ? DECISION_STREAM : DECISION_RUNTIME;
    decision->streams = far.holds && rows.holds;
    /* A test that only a macro could change is kept, and the compiler folds it. */
    const char *far_code = amount_is_constant(distance) ? "" : far.code;
    const char *rows_code = rows.is_fixed && amount_is_constant(store->reuse->run) ? "" : rows.code;
    if (*far_code || *rows_code)
        *condition = g_strconcat(far_code, *far_code && *rows_code ? " &&\n    " : "", rows_code, NULL);
    if (decision->decision == DECISION_STREAM)
        return g_strdup_printf("it fills lines that are not reused within %s", threshold);
    const char *now = decision->streams ? ", as at these sizes" : ", but not at these sizes";
    if (amount_is_partial(distance))
        now = ", counting only the sizes that its function can see";
    else if (!setting->sizes || isnan(decision->distance_bytes))
        now = "";
    return far.is_fixed ? g_strdup_printf("it streams where its loop is long enough%s", now)
                        : g_strdup_printf("it streams where its distance passes %s%s%s", threshold,
                                          rows.is_fixed ? "" : " and its loop is long enough", now);
}

static char *weigh_paper(const StreamSetting *setting, const StreamStore *store, StoreDecision *decision)
{
    g_autofree char *threshold = units_bytes(setting->threshold_bytes);
    decision->streams = reuse_paper_streams(store->reuse, setting->sizes, setting->threshold_bytes);
    decision->decision = decision->streams ? DECISION_STREAM : DECISION_KEEP;
    if (!decision->streams && isnan(decision->distance_bytes))
        return g_strdup("the paper's rule needs sizes to know its distance, such as --set gives");
    return g_strdup_printf("its distance is %s the caches' %s", decision->streams ? "beyond" : "within", threshold);
}

static char *explain(const char *why, const StoreReuse *reuse, double bytes)
{
    static const char *const verbs[] = {
        [NEXT_READ] = "read", [NEXT_WRITE] = "written", [NEXT_UNKNOWN] = "perhaps used"};
    GString *text = g_string_new(why);
    g_string_append_printf(text, "; next %s at line %u%s, after %s bytes", verbs[reuse->next.kind], reuse->next.line,
                           reuse->is_last_use ? " of the next call" : "", amount_text(reuse->distance));
    if (bytes >= 1024) {
        g_autofree char *size = units_bytes(bytes);
        g_string_append_printf(text, " (%s)", size);
    }
    if (reuse->caveat)
        g_string_append_printf(text, " or more: %s", reuse->caveat);
    return g_string_free(text, false);
}

StoreDecision stream_decide(const StreamSetting *setting, const StreamStore *store, char **condition)
{
    const StoreReuse *reuse = store->reuse;
    StoreDecision decision = {reuse->statement->line, g_strdup(reuse->statement->target->array->variable->name),
                              .decision = DECISION_KEEP};
    if (!amount_evaluate(reuse->distance, setting->sizes, &decision.distance_bytes))
        decision.distance_bytes = NAN;
    *condition = NULL;
    g_autofree char *why = find_obstacle(setting->rule, store);
    if (!why)
        why = setting->rule == STREAM_RULE_PAPER ? weigh_paper(setting, store, &decision)
                                                 : weigh_auto(setting, store, &decision, condition);
    decision.reason = explain(why, reuse, decision.distance_bytes);
    return decision;
}
