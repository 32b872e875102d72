#include "strategy/stream_plan.h"

#include "nest/emit/emit.h"
#include "nest/read/stores.h"
#include "nest/streaming.h"
#include "strategy/members.h"
#include "strategy/stream_rule.h"

#include <math.h>

/* With more, a proposal's one line only counts them; the decisions name each. */
enum { MAX_LISTED_LOOPS = 3 };

typedef struct {
    NestPlan *plan;
    Transform *transforms; /* by band */
} PlannedFunction;

typedef struct {
    StreamPlan *plan;
    StreamSetting setting;
    unsigned line_bytes, vector_bytes;
} Planner;

static void decision_clear(void *item)
{
    g_free(((StoreDecision *)item)->array);
    g_free(((StoreDecision *)item)->reason);
}

static void planned_function_clear(void *item)
{
    nest_plan_free(((PlannedFunction *)item)->plan);
    g_free(((PlannedFunction *)item)->transforms);
}

/* Decides on the last store to an operand. Earlier ones in the iteration only change the value that it stores. */
static void decide_operand(Planner *planner, const ReuseAnalysis *analysis, StreamStore store, const Operand *operand,
                           Transform *transform)
{
    GArray *decisions = planner->plan->decisions;
    StoreDecision last = {0};
    for (unsigned s = store.band->statements->len; s-- > 0;) {
        const Statement *statement = band_statement(store.band, s);
        store.reuse = reuse_of(analysis, statement);
        if (!store.reuse || band_operand(store.band, statement->target) != operand)
            continue;
        StoreDecision decision = last;
        if (last.array) {
            decision.line = statement->line;
            decision.array = g_strdup(last.array);
            decision.reason = g_strdup_printf("it goes with the store at line %u: %s", last.line, last.reason);
        } else {
            char *condition = NULL;
            decision = last = stream_decide(&planner->setting, &store, &condition);
            g_hash_table_insert(planner->plan->conditions, GSIZE_TO_POINTER((gsize)operand), condition);
        }
        g_array_append_val(decisions, decision);
    }
    if (last.decision != DECISION_KEEP)
        transform->streamed |= streaming_bit(store.band, operand);
}

static Transform plan_band(Planner *planner, const ReuseAnalysis *analysis, const Band *band, const GArray *dependences)
{
    Transform transform = streaming_start(band);
    for (unsigned o = 0; o < band->operands->len; o++) {
        const StreamStore store = {NULL, band, dependences, (unsigned)__builtin_popcountll(transform.streamed)};
        decide_operand(planner, analysis, store, g_ptr_array_index(band->operands, o), &transform);
    }
    if (transform.streamed)
        streaming_apply(band, &transform, transform.streamed, planner->vector_bytes);
    return transform;
}

static void explain_unread_stores(GArray *decisions, const Function *function)
{
    g_autoptr(GArray) stores = function_unread_stores(function);
    for (unsigned s = 0; s < stores->len; s++) {
        const UnreadStore *store = &g_array_index(stores, UnreadStore, s);
        const StoreDecision decision = {
            store->line,
            g_strdup(store->array),
            DECISION_KEEP,
            g_strdup_printf("its loop cannot be analysed: line %u: %s", store->refusal->line, store->refusal->reason),
            NAN,
            false};
        g_array_append_val(decisions, decision);
    }
}

static void plan_function(Planner *planner, const ReuseAnalysis *analysis, const Function *function)
{
    PlannedFunction planned = {.plan = nest_plan_as_written(function)};
    const GPtrArray *bands = planned.plan->bands;
    planned.transforms = g_new(Transform, bands->len);
    for (unsigned r = 0; r < function->regions->len; r++) {
        const GArray *dependences = ((const Part *)planned.plan->roots->pdata[r])->dependences;
        for (unsigned b = 0; b < bands->len; b++)
            if (((const Band *)bands->pdata[b])->region == function->regions->pdata[r])
                planned.transforms[b] = plan_band(planner, analysis, bands->pdata[b], dependences);
    }
    g_array_append_val(planner->plan->functions, planned);
    explain_unread_stores(planner->plan->decisions, function);
}

static void plan_from(Planner *planner, const Function *function, bool with_callees)
{
    ReuseAnalysis *analysis = reuse_analyse(function, planner->setting.sizes, planner->line_bytes);
    g_ptr_array_add(planner->plan->analyses, analysis);
    planner->plan->text = function->text;
    planner->setting.function = function;
    for (unsigned f = 0; f < (with_callees ? analysis->functions->len : 1); f++)
        plan_function(planner, analysis, analysis->functions->pdata[f]);
}

static bool planner_start(Planner *planner, StreamRule rule, const Caches *caches, GError **error)
{
    Core core = {0};
    if (!caches && !topology_host_core(-1, &core, error))
        return false;
    caches = caches ? caches : &core.caches;
    if (caches->levels == 0) {
        fail_input(error, "this machine does not tell its caches' sizes; give them with --cache");
        return false;
    }
    planner->setting.rule = rule;
    planner->setting.threshold_bytes = stream_threshold_bytes(rule, caches);
    planner->line_bytes = caches->data[caches->levels - 1].line_bytes;
    StreamPlan *plan = planner->plan = g_new(StreamPlan, 1);
    *plan = (StreamPlan){.decisions = g_array_new(false, false, sizeof(StoreDecision)),
                         .functions = g_array_new(false, false, sizeof(PlannedFunction)),
                         .conditions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .analyses = g_ptr_array_new_with_free_func((GDestroyNotify)reuse_analysis_free)};
    g_array_set_clear_func(plan->decisions, decision_clear);
    g_array_set_clear_func(plan->functions, planned_function_clear);
    return true;
}

static int by_line(const void *left, const void *right)
{
    return (int)((const StoreDecision *)left)->line - (int)((const StoreDecision *)right)->line;
}

static int by_place(const void *left, const void *right)
{
    return (int)((const PlannedFunction *)left)->plan->function->begin -
           (int)((const PlannedFunction *)right)->plan->function->begin;
}

static StreamPlan *planner_finish(const Planner *planner)
{
    g_array_sort(planner->plan->decisions, by_line);
    g_array_sort(planner->plan->functions, by_place);
    return planner->plan;
}

StreamPlan *stream_plan_kernel(const Kernel *kernel, StreamRule rule, const Caches *caches, GError **error)
{
    Planner planner = {.setting.sizes = kernel->integers, .vector_bytes = kernel->toolchain->vector_bytes};
    if (!planner_start(&planner, rule, caches, error))
        return NULL;
    plan_from(&planner, kernel->function, true);
    return planner_finish(&planner);
}

StreamPlan *stream_plan_file(const ReadRequest *request, unsigned vector_bytes, StreamRule rule, const Caches *caches,
                             GError **error)
{
    Planner planner = {.vector_bytes = vector_bytes};
    g_autoptr(GPtrArray) functions = functions_read(request, error);
    if (!functions || !planner_start(&planner, rule, caches, error))
        return NULL;
    for (unsigned f = 0; f < functions->len; f++)
        plan_from(&planner, functions->pdata[f], request->function != NULL);
    planner.plan->read_functions = g_steal_pointer(&functions);
    return planner_finish(&planner);
}

void stream_plan_free(StreamPlan *plan)
{
    if (!plan)
        return;
    g_array_unref(plan->decisions);
    g_array_unref(plan->functions);
    g_hash_table_unref(plan->conditions);
    g_ptr_array_unref(plan->analyses);
    g_clear_pointer(&plan->read_functions, g_ptr_array_unref);
    g_free(plan);
}

bool stream_plan_streams(const StreamPlan *plan)
{
    for (unsigned d = 0; d < plan->decisions->len; d++)
        if (g_array_index(plan->decisions, StoreDecision, d).streams)
            return true;
    return false;
}

static Transform with_extras(const Band *band, const Transform *transform, StreamExtras extras)
{
    Transform options[STREAM_MAX_OPTIONS];
    const unsigned count = streaming_options(band, transform, options);
    for (unsigned o = 0; o < count; o++)
        if (options[o].interleave == extras.interleave && options[o].prefetch == extras.prefetch)
            return options[o];
    return *transform;
}

/* The caller frees the transformations. */
static Transform *describe_function(GString *detail, const PlannedFunction *function, StreamExtras extras)
{
    const GPtrArray *bands = function->plan->bands;
    Transform *transforms = g_new(Transform, bands->len);
    for (unsigned b = 0; b < bands->len; b++) {
        transforms[b] = with_extras(bands->pdata[b], &function->transforms[b], extras);
        if (!transforms[b].streamed)
            continue;
        streaming_describe(detail, bands->pdata[b], &transforms[b]);
        g_string_append_printf(detail, " at line %u", band_statement(bands->pdata[b], 0)->line);
    }
    return transforms;
}

static bool has_runtime_choice(const StreamPlan *plan)
{
    for (unsigned d = 0; d < plan->decisions->len; d++)
        if (g_array_index(plan->decisions, StoreDecision, d).decision == DECISION_RUNTIME)
            return true;
    return false;
}

static unsigned count_streamed_loops(const StreamPlan *plan)
{
    unsigned count = 0;
    for (unsigned f = 0; f < plan->functions->len; f++) {
        const PlannedFunction *function = &g_array_index(plan->functions, PlannedFunction, f);
        for (unsigned b = 0; b < function->plan->bands->len; b++)
            count += function->transforms[b].streamed != 0;
    }
    return count;
}

static void decline(const StreamPlan *plan, Proposal *proposal)
{
    const GArray *decisions = plan->decisions;
    const StoreDecision *first = (const StoreDecision *)(void *)decisions->data;
    if (decisions->len == 0)
        propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL, g_strdup("no loop stores to an array"));
    else if (decisions->len == 1)
        propose(proposal, PROPOSAL_UNCHANGED, NULL,
                g_strdup_printf("%s is not streamed: %s", first->array, first->reason));
    else
        propose(proposal, PROPOSAL_UNCHANGED, NULL,
                g_strdup_printf("none of its %u stores is streamed", decisions->len));
}

void stream_plan_propose(const StreamPlan *plan, StreamExtras extras, Proposal *proposal)
{
    const unsigned count = plan->functions->len;
    g_autofree const NestPlan **plans = g_new(const NestPlan *, count);
    g_autofree EmitRequest *requests = g_new(EmitRequest, count);
    g_autoptr(GPtrArray) transforms = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) detail = g_string_new(NULL);
    for (unsigned f = 0; f < count; f++) {
        const PlannedFunction *function = &g_array_index(plan->functions, PlannedFunction, f);
        g_ptr_array_add(transforms, describe_function(detail, function, extras));
        plans[f] = function->plan;
        requests[f] = (EmitRequest){.transforms = transforms->pdata[f], .stream_conditions = plan->conditions};
    }
    if (detail->len == 0) {
        decline(plan, proposal);
        return;
    }
    const unsigned loops = count_streamed_loops(plan);
    if (loops > MAX_LISTED_LOOPS && extras.interleave <= 1 && !extras.prefetch)
        g_string_printf(detail, "stores streamed in %u loops", loops);
    g_string_append(detail, has_runtime_choice(plan) ? "; chosen at run time by the sizes" : "");
    propose(proposal, PROPOSAL_VARIANT, nest_plans_emit(plans, requests, count), g_strdup(detail->str));
}
