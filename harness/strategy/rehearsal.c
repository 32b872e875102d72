#include "strategy/rehearsal.h"

#include "nest/affine.h"

#include <isl/ilp.h>

enum { LONGEST_TIME_TILE = 32, FEW_SWEEPS = 8, LEAST_SAVING = 3 };

static const double SLOW_SECONDS = 0.2, LEAST_SHARE = 0.9;

static bool is_under(const Statement *statement, const Loop *loop)
{
    return statement->depth > 0 && statement->loops[0] == loop;
}

/* Each iteration overwrites the same elements, and needs results of the last other than running sums. */
static bool repeats_sweeps(const Part *root, const Loop *loop)
{
    for (unsigned s = 0; s < root->statements->len; s++) {
        const Statement *statement = root->statements->pdata[s];
        for (unsigned d = 0; d < statement->target->array->rank && is_under(statement, loop); d++)
            if (polynomial_uses(&statement->target->subscripts[d], loop->counter))
                return false;
    }
    for (unsigned d = 0; d < root->dependences->len; d++) {
        const Dependence *dependence = &g_array_index(root->dependences, Dependence, d);
        if (!is_under(dependence->source, loop) || !is_under(dependence->sink, loop) ||
            dependence_is_running_sum(dependence))
            continue;
        isl_map *within = dependence_within(dependence, 1);
        const bool is_carried = isl_map_is_equal(within, dependence->relation) == isl_bool_false;
        isl_map_free(within);
        if (is_carried)
            return true;
    }
    return false;
}

static Shortening shortening_of(const Rewrite *base, int sweeps)
{
    const Band *band = rewrite_main_band(base);
    const Loop *loop = band_statement(band, 0)->loops[0];
    double iterations = 0;
    for (unsigned b = 0; b < base->plan->bands->len; b++)
        iterations += is_under(band_statement(base->settings[b].band, 0), loop) ? base->iterations[b] : 0;
    unsigned r = 0;
    g_ptr_array_find(base->plan->function->regions, band->region, &r);
    if (iterations < LEAST_SHARE * rewrite_iterations(base) || !repeats_sweeps(base->plan->roots->pdata[r], loop))
        return (Shortening){0};
    isl_set *sizes = kernel_sizes(base->kernel, band->region);
    isl_set *domain = isl_set_project_out_all_params(isl_set_intersect_params(band_domain(band), sizes));
    g_autoptr(isl_val) first = isl_set_dim_min_val(isl_set_copy(domain), 0);
    g_autoptr(isl_val) last = isl_set_dim_max_val(domain, 0);
    if (isl_val_is_int(first) != isl_bool_true || isl_val_is_int(last) != isl_bool_true ||
        ABS(isl_val_get_d(first)) > G_MAXINT / 2.0 ||
        isl_val_get_d(last) - isl_val_get_d(first) < (double)LEAST_SAVING * sweeps)
        return (Shortening){0};
    return (Shortening){loop, (int)isl_val_get_num_si(first) + sweeps - 1};
}

bool rehearsal_open(Rehearsal *rehearsal, Rewrite *base, bool tiles_time, const StrategyRequest *request,
                    GError **error)
{
    const int sweeps = tiles_time ? LONGEST_TIME_TILE : FEW_SWEEPS;
    const Shortening shortening =
        trials_first_seconds(request->trials) > SLOW_SECONDS ? shortening_of(base, sweeps) : (Shortening){0};
    if (!shortening.loop)
        return true;
    *rehearsal = (Rehearsal){*request->kernel->function, *request->kernel, NULL};
    rehearsal->function.text = nest_plan_emit(base->plan, &(EmitRequest){base->transforms, .shortening = shortening});
    rehearsal->kernel.function = &rehearsal->function;
    rehearsal->trials = trials_open_kernel(&rehearsal->kernel, trials_settings(request->trials), NULL, error);
    if (!rehearsal->trials)
        return false;
    base->shortening = shortening;
    progress_note(request->progress, "searching on the first %d iterations of loop %s; the winner is confirmed on all",
                  sweeps, shortening.loop->counter->name);
    return true;
}

void rehearsal_clear(Rehearsal *rehearsal)
{
    trials_free(rehearsal->trials);
    g_free(rehearsal->function.text);
}
