#include "strategy/rewrite.h"

#include "strategy/members.h"

/* For a loop whose length depends on data or on a loop that was not understood. */
static const double UNKNOWN_EXTENT = 500;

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
    const Kernel *kernel = request->kernel;
    NestPlan *plan = planner(kernel->function);
    const unsigned bands = plan->bands->len;
    *rewrite = (Rewrite){plan,
                         g_new(Transform, bands),
                         g_new(Setting, bands),
                         g_new(double, bands),
                         nest_plan_obstacle(plan),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (unsigned b = 0; b < bands; b++) {
        const Band *band = g_ptr_array_index(plan->bands, b);
        rewrite->transforms[b] = transform_identity();
        Setting *setting = &rewrite->settings[b];
        *setting = (Setting){.band = band,
                             .caches = request->caches ? *request->caches : core.caches,
                             .vector_bytes = kernel->toolchain->vector_bytes,
                             .vector_registers = kernel->toolchain->vector_registers};
        isl_set *sizes = kernel_sizes(kernel, band->region);
        double extents[MAX_DEPTH];
        band_extents(band, sizes, UNKNOWN_EXTENT, extents);
        const bool holds = isl_set_is_disjoint(sizes, band->region->assumption) != isl_bool_true;
        isl_set_free(sizes);
        if (!holds && !rewrite->obstacle)
            rewrite->obstacle = g_strdup_printf("%s:%u: at these sizes a subscript runs past the end of its row, or a "
                                                "count could wrap round; check the values in --set",
                                                kernel->function->path, band->region->line);
        rewrite->iterations[b] = holds && band->loops > 0;
        for (unsigned depth = 0; depth < band->depth + band->loops; depth++)
            rewrite->iterations[b] *= extents[depth];
        for (unsigned loop = 0; loop < band->loops; loop++)
            setting->extents[loop] = MAX(1, extents[band->depth + loop]);
    }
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

/* All that the text depends on, which is everything but the sizes of the tiles that have knobs. */
static char *build_key(const Rewrite *rewrite)
{
    GString *key = g_string_new(NULL);
    unsigned knobs = 0;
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
    const EmitRequest request = {rewrite->transforms, KNOBS_SYMBOL, .knob_count = MAX_KNOBS};
    g_autofree char *key = build_key(rewrite);
    char *text = g_hash_table_lookup(rewrite->texts, key);
    if (!text) {
        text = nest_plan_emit(rewrite->plan, &request);
        g_hash_table_insert(rewrite->texts, g_steal_pointer(&key), text);
    }
    Variant variant = {.name = "candidate", .path = rewrite->plan->function->path, .text = text};
    nest_plan_knobs(rewrite->plan, &request, variant.knobs);
    return variant;
}

bool rewrite_propose(const Rewrite *rewrite, const char *if_unchanged, Proposal *proposal)
{
    const unsigned bands = rewrite->plan->bands->len;
    g_autoptr(GString) detail = g_string_new(NULL);
    for (unsigned b = 0; b < bands; b++) {
        const Band *band = rewrite->settings[b].band;
        if (transform_is_identity(&rewrite->transforms[b], band))
            continue;
        g_autofree char *description = transform_describe(&rewrite->transforms[b], band);
        if (bands > 1)
            g_string_append_printf(detail, "%sline %u: ", detail->len > 0 ? ". At " : "At ",
                                   band_statement(band, 0)->line);
        g_string_append(detail, description);
    }
    if (detail->len == 0)
        return propose(proposal, PROPOSAL_UNCHANGED, NULL, g_strdup(if_unchanged));
    char *text = nest_plan_emit(rewrite->plan, &(EmitRequest){.transforms = rewrite->transforms});
    return propose(proposal, PROPOSAL_VARIANT, text, g_strdup(detail->str));
}
