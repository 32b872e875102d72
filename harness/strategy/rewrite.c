#include "strategy/rewrite.h"

#include "model/forms.h"
#include "nest/affine.h"
#include "strategy/members.h"

/* For a loop whose length depends on data or on a loop that was not understood. */
static const double UNKNOWN_EXTENT = 500;

/* Some skewed and jammed nests would keep isl busy for hours. */
enum { MAX_EMIT_OPERATIONS = 4000000 };

static void measure_band(Rewrite *rewrite, unsigned b)
{
    const Band *band = g_ptr_array_index(rewrite->plan->bands, b);
    g_autoptr(isl_set) sizes = kernel_sizes(rewrite->kernel, band->region);
    const bool holds = isl_set_is_disjoint(sizes, band->region->assumption) != isl_bool_true;
    if (!holds && !rewrite->obstacle)
        rewrite->obstacle = g_strdup_printf("%s:%u: at these sizes a subscript runs past the end of its row, or a "
                                            "count could wrap round; check the values in --set",
                                            rewrite->kernel->function->path, band->region->line);
    double blocks = 1, extents[MAX_DEPTH];
    g_autoptr(isl_set) block =
        band->reshaping ? form_typical_block(band->reshaping, isl_set_copy(sizes), &blocks) : NULL;
    band_extents(band, block ? block : sizes, UNKNOWN_EXTENT, extents);
    rewrite->iterations[b] = holds && band->loops > 0 ? blocks : 0;
    for (unsigned depth = 0; depth < band->depth + band->loops; depth++)
        rewrite->iterations[b] *= extents[depth];
    rewrite->settings[b] = rewrite->core;
    rewrite->settings[b].band = band;
    for (unsigned loop = 0; loop < band->loops; loop++)
        rewrite->settings[b].extents[loop] = MAX(1, extents[band->depth + loop]);
}

/* Takes the plan. */
static void start(Rewrite *rewrite, const Rewrite *base, NestPlan *plan)
{
    const unsigned bands = plan->bands->len;
    *rewrite = (Rewrite){base->kernel,
                         base->core,
                         base->shortening,
                         plan,
                         g_new(Transform, bands),
                         g_new(Setting, bands),
                         g_new(double, bands),
                         nest_plan_obstacle(plan),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (unsigned b = 0; b < bands; b++) {
        rewrite->transforms[b] = transform_identity();
        measure_band(rewrite, b);
    }
}

void rewrite_reshape(const Rewrite *base, const GPtrArray *reshapings, Rewrite *rewrite)
{
    start(rewrite, base, nest_plan_reshaped(base->kernel->function, reshapings));
}

bool rewrite_init(Rewrite *rewrite, const StrategyRequest *request, GError **error)
{
    return rewrite_init_with(rewrite, nest_plan_new, request, error);
}

bool rewrite_init_with(Rewrite *rewrite, NestPlan *(*planner)(const Function *), const StrategyRequest *request,
                       GError **error)
{
    Core core = {0};
    if (!request->caches && !topology_host_core(-1, &core, error))
        return false;
    const Toolchain *toolchain = request->kernel->toolchain;
    const Setting shared = {.caches = request->caches ? *request->caches : core.caches,
                            .vector_bytes = toolchain->vector_bytes,
                            .vector_registers = toolchain->vector_registers,
                            .threads = request->threads,
                            .reassociates = request->reassociates};
    start(rewrite, &(Rewrite){request->kernel, .core = shared}, planner(request->kernel->function));
    return true;
}

void rewrite_clear(Rewrite *rewrite)
{
    nest_plan_free(rewrite->plan);
    g_free(rewrite->transforms);
    g_free(rewrite->settings);
    g_free(rewrite->iterations);
    g_free(rewrite->obstacle);
    g_clear_pointer(&rewrite->texts, g_hash_table_unref);
}

double rewrite_iterations(const Rewrite *rewrite)
{
    double iterations = 0;
    for (unsigned b = 0; b < rewrite->plan->bands->len; b++)
        iterations += rewrite->iterations[b];
    return iterations;
}

const Band *rewrite_main_band(const Rewrite *rewrite)
{
    const Band *heaviest = NULL;
    for (unsigned b = 0; b < rewrite->plan->bands->len; b++) {
        const Band *band = rewrite->settings[b].band;
        if (rewrite->iterations[b] > 0 && (!heaviest || rewrite->iterations[b] > rewrite->iterations[heaviest->number]))
            heaviest = band;
    }
    return heaviest;
}

const char *rewrite_obstacle(const Rewrite *rewrite)
{
    return rewrite->obstacle ? rewrite->obstacle : "no loop that can be transformed runs at these sizes";
}

bool rewrite_decline(const Rewrite *rewrite, Proposal *proposal)
{
    return propose(proposal, PROPOSAL_NOT_APPLICABLE, NULL, g_strdup(rewrite_obstacle(rewrite)));
}

/* All that the text depends on, which is everything but the sizes of the blocks and tiles that have knobs. */
static char *build_key(const Rewrite *rewrite)
{
    GString *key = g_string_new(NULL);
    unsigned knobs = 0;
    for (unsigned r = 0; r < rewrite->plan->reshapings->len; r++) {
        const Reshaping *reshaping = rewrite->plan->reshapings->pdata[r];
        for (unsigned axis = 0; axis < reshaping->axis_count; axis++)
            g_string_append_printf(key, "%u ", knobs++ < MAX_KNOBS ? 0 : reshaping->sizes[axis]);
    }
    for (unsigned b = 0; b < rewrite->plan->bands->len; b++) {
        Transform transform = rewrite->transforms[b];
        for (unsigned loop = 0; loop < MAX_DEPTH; loop++)
            if (transform.tiles[loop] > 0 && knobs++ < MAX_KNOBS)
                transform.tiles[loop] = 1;
        g_autofree char *description = transform_describe(&transform, rewrite->settings[b].band);
        g_string_append_printf(key, "%s, %u outside\n", description, transform.outside);
    }
    return g_string_free(key, false);
}

Variant rewrite_variant(const Rewrite *rewrite)
{
    const EmitRequest request = {rewrite->transforms, KNOBS_SYMBOL, .knob_count = MAX_KNOBS,
                                 .shortening = rewrite->shortening};
    g_autofree char *key = build_key(rewrite);
    char *text = g_hash_table_lookup(rewrite->texts, key);
    if (!text) {
        quota_begin(rewrite->plan->function->isl, MAX_EMIT_OPERATIONS);
        text = nest_plan_emit(rewrite->plan, &request);
        if (!quota_end(rewrite->plan->function->isl)) {
            g_free(text);
            text = g_strdup("#error \"its bounds have too many cases\"\n");
        }
        g_hash_table_insert(rewrite->texts, g_steal_pointer(&key), text);
    }
    Variant variant = {.name = "candidate", .path = rewrite->plan->function->path, .text = text, .is_exact = true};
    for (unsigned b = 0; b < rewrite->plan->bands->len; b++)
        variant.is_exact &= !rewrite->transforms[b].reassociates;
    nest_plan_knobs(rewrite->plan, &request, variant.knobs);
    return variant;
}

bool rewrite_propose(const Rewrite *rewrite, const char *if_unchanged, Proposal *proposal)
{
    const unsigned bands = rewrite->plan->bands->len;
    g_autoptr(GString) detail = g_string_new(NULL);
    for (unsigned r = 0; r < rewrite->plan->reshapings->len; r++) {
        g_autofree char *description = reshaping_describe(rewrite->plan->reshapings->pdata[r]);
        g_string_append_printf(detail, "%s%s", detail->len > 0 ? ". At " : "At ", description);
    }
    for (unsigned b = 0; b < bands; b++) {
        const Band *band = rewrite->settings[b].band;
        if (transform_is_identity(&rewrite->transforms[b], band))
            continue;
        g_autofree char *description = transform_describe(&rewrite->transforms[b], band);
        if (bands > 1 || rewrite->plan->reshapings->len > 0)
            g_string_append_printf(detail, "%sline %u: ", detail->len > 0 ? ". At " : "At ",
                                   band_statement(band, 0)->line);
        g_string_append(detail, description);
    }
    if (detail->len == 0)
        return propose(proposal, PROPOSAL_UNCHANGED, NULL, g_strdup(if_unchanged));
    char *text = nest_plan_emit(rewrite->plan, &(EmitRequest){.transforms = rewrite->transforms});
    return propose(proposal, PROPOSAL_VARIANT, text, g_strdup(detail->str));
}
