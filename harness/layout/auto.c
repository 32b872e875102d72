/* Our own method. One race chooses how the code is compiled, with the likeliest placement on each; a second chooses the
 * placement for that code. */
#include "layout/methods.h"
#include "layout/plan.h"
#include "layout/race.h"
#include "stats/summary.h"

#include <math.h>

/* A race that nothing else limits takes so many rounds, or more while it is within so many seconds. */
static const double LEAST_ROUNDS = 30, MOST_ROUNDS = 100, EASY_SECONDS = 20;

/* The share of the time that compiling may take, and of the progress that each step ends at. */
static const double COMPILING_SHARE = 0.7, TRAINED = 0.15, COMPILED = 0.4, CODE_CHOSEN = 0.65;

/* A compiler that is slower than foreseen is stopped while this share is left to race in. */
static const double LEAST_RACING_SHARE = 0.15;

/* The code may have come from the build cache, which says nothing of how long it takes to compile. */
static const double COMPILED_BYTES_PER_SECOND = 50000;

/* A build that counts takes this many times as long to compile and run. */
static const double TRAINING_COST = 2;

typedef struct {
    Code *code;
    const Recipe *recipe; /* NULL for the user's own code */
    const Style *style;   /* NULL to leave it as compiled */
    Layout *layout;
    Executable *executable;
    GError *error;
} Candidate;

typedef struct {
    Race race;
    const LayoutRequest *request;
    Spending spending;
    GPtrArray *codes; /* of recipes */
    char *profile;    /* the compiler's */
    double compiling_deadline;
    GArray *candidates;
    GArray *original_seconds;

    double race_start, race_first_share, race_last_share;
    ProgressPart race_progress;
} Auto;

static void candidate_clear(void *data)
{
    Candidate *candidate = data;
    layout_free(candidate->layout);
    executable_free(candidate->executable);
    g_clear_error(&candidate->error);
}

static void auto_clear(Auto *self)
{
    g_array_unref(self->candidates);
    g_array_unref(self->original_seconds);
    g_ptr_array_unref(self->codes);
    scratch_file_free(self->profile);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Auto, auto_clear)

static Candidate *candidate_at(const Auto *self, unsigned index)
{
    return &g_array_index(self->candidates, Candidate, index);
}

static void enter(Auto *self, Code *code, const Recipe *recipe, const Style *style)
{
    g_array_append_vals(self->candidates, &(Candidate){.code = code, .recipe = recipe, .style = style}, 1);
}

static void enter_likeliest(Auto *self, Code *code, const Recipe *recipe)
{
    if (code->profile->ran->len > 0)
        enter(self, code, recipe, &STYLES[0]);
}

static char *describe(const Candidate *candidate)
{
    const char *style = candidate->style ? candidate->style->summary : NULL;
    if (!candidate->recipe)
        return g_strdup(style ? style : "the original");
    return g_strjoin(", with ", candidate->recipe->summary, style, NULL);
}

static void build_candidate(size_t index, void *data)
{
    Candidate *candidate = candidate_at(data, (unsigned)index);
    if (!candidate->style || candidate->layout)
        return;
    candidate->layout = plan_layout(candidate->code, candidate->code->profile, candidate->style);
    candidate->executable = layout_build(candidate->layout, candidate->code, &candidate->error);
}

static bool run_candidate(Race *race, unsigned entrant, double *seconds, GError **error)
{
    Auto *self = (Auto *)race;
    const Candidate *candidate = candidate_at(self, entrant);
    Probe probe = {.seconds = INFINITY, .detail = candidate->error ? candidate->error->message : ""};
    if (!candidate->error) {
        const Variant variant =
            entrant == 0 ? trials_original(self->request->trials)
                         : executable_variant(candidate->style ? candidate->executable : candidate->code->original, "");
        if (!trials_probe(self->request->trials, &variant, 0, &probe, error))
            return false;
    }
    self->spending.executions++;
    if (entrant == 0)
        g_array_append_val(self->original_seconds, probe.seconds);
    g_autofree char *summary = isfinite(probe.seconds) ? NULL : describe(candidate);
    if (summary)
        progress_note(self->request->progress, "leaving out %s: %s", summary, probe.detail);
    *seconds = probe.seconds;
    return true;
}

static double race_spent(Race *race, unsigned rounds)
{
    Auto *self = (Auto *)race;
    const double allowed = self->race_last_share - self->race_first_share;
    const double of_budget = allowed > 0 ? (spending_share(&self->spending) - self->race_first_share) / allowed : 1;
    const double of_need = MAX((double)rounds / MOST_ROUNDS,
                               MIN((double)rounds / LEAST_ROUNDS, (clock_seconds() - self->race_start) / EASY_SECONDS));
    const double spent = MAX(of_budget, of_need);
    progress_update(&self->race_progress.progress, "racing", MIN(spent, 1));
    return spent;
}

/* Builds the candidates and races them for a share of what is left. Only the original and the winner stay. */
static bool hold_race(Auto *self, double share, ProgressPart progress, LayoutResult *result, GError **error)
{
    const double start = clock_seconds();
    process_parallel(self->candidates->len, build_candidate, self, NULL, NULL);
    self->race_start = clock_seconds();
    self->race_first_share = spending_share(&self->spending);
    /* The winner is built twice more. */
    const double finishing = self->request->seconds > 0 ? (self->race_start - start) / self->request->seconds : 0;
    self->race_last_share = self->race_first_share + share * (1 - finishing - self->race_first_share);
    self->race_progress = progress;
    self->race = (Race){run_candidate, race_spent, self->candidates->len, self->request->seed};
    RaceOutcome outcome;
    if (!race_run(&self->race, &outcome, error))
        return false;
    for (unsigned i = self->candidates->len; i-- > 1;)
        if (i != outcome.winner)
            g_array_remove_index(self->candidates, i);
    result->believed_speedup = outcome.speedup;
    result->rounds_needed = outcome.rounds_needed;
    return true;
}

/* Whether compiling may go on for so much longer. */
static bool affords(const Auto *self, double seconds)
{
    return spending_seconds_left(&self->spending) - seconds > (1 - COMPILING_SHARE) * self->request->seconds;
}

static bool is_overdue(const Auto *self)
{
    return clock_seconds() >= self->compiling_deadline;
}

/* A recipe that cannot be built, or whose build is wrong, only costs its chance. */
static void enter_recipe(Auto *self, const Recipe *recipe, Progress *progress)
{
    const LayoutRequest *request = self->request;
    g_autoptr(GError) failure = NULL;
    Code *code =
        code_from_recipe(request->code->program, recipe, self->profile, self->compiling_deadline, progress, &failure);
    if (code)
        g_ptr_array_add(self->codes, code);
    if (code && profile_take(code, request->trials, &failure)) {
        enter(self, code, recipe, NULL);
        enter_likeliest(self, code, recipe);
    } else if (code || !is_overdue(self)) {
        progress_note(request->progress, "leaving out %s: %s", recipe->summary, failure->message);
    }
}

static void train(Auto *self, double run_seconds)
{
    const LayoutRequest *request = self->request;
    g_autoptr(GError) failure = NULL;
    ProgressPart part = progress_part(request->progress, "training", 0, TRAINED);
    self->profile = program_train(request->code->program, &(ProgramExtras){.deadline = self->compiling_deadline},
                                  &(ProgramRun){.timeout_seconds = 5 + 100 * run_seconds}, &part.progress, &failure);
    if (!self->profile && !is_overdue(self))
        progress_note(request->progress, "leaving out profile-guided builds: %s", failure->message);
}

/* A compiler that is stopped leaves nothing, so each step starts only if it should end in time. */
static void enter_recipes(Auto *self, double run_seconds)
{
    const LayoutRequest *request = self->request;
    const Code *code = request->code;
    const double by_size = (double)code_size(code).function_bytes / COMPILED_BYTES_PER_SECOND;
    double seconds = run_seconds + MAX(code->compile_seconds, by_size);
    const double wanted = (TRAINING_COST + RECIPE_COUNT) * seconds;
    self->compiling_deadline =
        clock_seconds() + spending_seconds_left(&self->spending) - LEAST_RACING_SHARE * request->seconds;
    bool is_cut = !affords(self, (TRAINING_COST + 1) * seconds);
    if (!is_cut)
        train(self, run_seconds);
    for (unsigned i = 0; i < RECIPE_COUNT; i++) {
        if (RECIPES[i].uses_profile && !self->profile)
            continue;
        if (!affords(self, seconds)) {
            is_cut = true;
            break;
        }
        const double start = clock_seconds(), step = (COMPILED - TRAINED) / RECIPE_COUNT;
        ProgressPart part = progress_part(request->progress, NULL, TRAINED + i * step, TRAINED + (i + 1) * step);
        enter_recipe(self, &RECIPES[i], &part.progress);
        seconds = clock_seconds() - start;
    }
    if (is_cut || (is_overdue(self) && self->codes->len < RECIPE_COUNT))
        progress_note(request->progress, "there was no time for %s; a time budget of about %.0f s would allow all",
                      self->codes->len > 0 ? "some ways of compiling again" : "compiling again",
                      10 * ceil(0.2 * MAX(wanted, request->seconds) / COMPILING_SHARE));
}

static bool adopt_winner(Auto *self, LayoutResult *result, GError **error)
{
    if (self->candidates->len < 2)
        return result_describe(result, "no candidate beat it in the race");
    Candidate *winner = candidate_at(self, 1);
    g_autoptr(Layout) layout = winner->layout ? g_steal_pointer(&winner->layout) : layout_new(winner->code);
    result->detail = describe(winner);
    return (!winner->recipe ||
            layout_set_recipe(layout, self->request->code, winner->code, winner->recipe, self->profile, error)) &&
           result_adopt(result, g_steal_pointer(&layout), winner->code, error);
}

/* Only a function that can move is counted, so a profile without any means that all that ran are fixed. */
static bool describe_fixed(const Code *code, LayoutResult *result)
{
    for (unsigned r = 0; r < code->routine_count; r++) {
        const AsmFunction *function = code->routines[r].function;
        if (function->fixed)
            return result_describe(result, "no function that ran can be moved (%s: %s)", function->name,
                                   function->fixed);
    }
    return result_describe(result, "none of the sources' functions ran");
}

bool find_by_auto(const LayoutRequest *request, LayoutResult *result, GError **error)
{
    g_auto(Auto) self = {.request = request,
                         .spending = spending_start(request),
                         .codes = g_ptr_array_new_with_free_func((GDestroyNotify)code_free),
                         .candidates = g_array_new(false, false, sizeof(Candidate)),
                         .original_seconds = g_array_new(false, false, sizeof(double))};
    g_array_set_clear_func(self.candidates, candidate_clear);
    progress_update(request->progress, "profiling", 0);
    if (!profile_take(request->code, request->trials, error))
        return false;
    enter(&self, request->code, NULL, NULL);
    if (request->code->program && !request->placement_only)
        enter_recipes(&self, clock_seconds() - self.spending.start_seconds);

    double done = 0;
    if (self.candidates->len > 1) {
        enter_likeliest(&self, request->code, NULL);
        if (!hold_race(&self, 0.5, progress_part(request->progress, NULL, COMPILED, done = CODE_CHOSEN), result, error))
            return false;
    }
    const Candidate leader = *candidate_at(&self, self.candidates->len - 1);
    if (leader.code->profile->ran->len == 0)
        return leader.recipe ? adopt_winner(&self, result, error) : describe_fixed(leader.code, result);
    for (const Style *style = STYLES; style < STYLES + STYLE_COUNT; style++)
        if (style != leader.style)
            enter(&self, leader.code, leader.recipe, style);
    if (!hold_race(&self, 1, progress_part(request->progress, NULL, done, 1), result, error))
        return false;
    result->original_seconds = stats_median((double *)self.original_seconds->data, self.original_seconds->len);
    return adopt_winner(&self, result, error);
}
