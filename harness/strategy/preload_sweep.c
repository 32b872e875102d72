#include "strategy/preload_sweep.h"

#include "vliw/check.h"

enum { MOST_QUEUES = 64, LATER_RUN_FACTOR = 10 };

static int compare_queues(const void *left, const void *right)
{
    return (*(const unsigned *)left > *(const unsigned *)right) - (*(const unsigned *)left < *(const unsigned *)right);
}

static bool is_listed(GArray *queues, unsigned queue)
{
    return g_array_binary_search(queues, &queue, compare_queues, NULL);
}

GArray *queues_parse(const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, ", ", -1);
    g_autoptr(GArray) queues = g_array_new(false, false, sizeof(unsigned));
    bool is_sound = true;
    for (GStrv word = words; is_sound && *word; word++) {
        guint64 size = 0;
        is_sound = !**word || g_ascii_string_to_unsigned(*word, 10, 0, VLIW_MOST_PENDING_LOADS, &size, NULL);
        const unsigned queue = (unsigned)size;
        if (**word && !is_listed(queues, queue))
            g_array_sort(g_array_append_val(queues, queue), compare_queues);
        is_sound &= queues->len <= MOST_QUEUES;
    }
    if (is_sound && queues->len > 0)
        return g_steal_pointer(&queues);
    fail_input(error, "give up to %d sizes from 0 to %d, such as 0,1,8", MOST_QUEUES, VLIW_MOST_PENDING_LOADS);
    return NULL;
}

unsigned queues_choose(const GArray *queues, const VliwMachine *machine)
{
    guint q = 0;
    while (q + 1 < queues->len && g_array_index(queues, unsigned, q) != machine->pending_loads)
        q++;
    return g_array_index(queues, unsigned, q);
}

void sweep_free(Sweep *sweep)
{
    for (unsigned s = 0; sweep && s < sweep->count; s++) {
        preloaded_clear(&sweep->schedules[s].made);
        g_free(sweep->schedules[s].runs);
        g_ptr_array_unref(sweep->schedules[s].simulations);
    }
    g_free(sweep);
}

typedef struct {
    const SweepRequest *request;
    Sweep *sweep;
    VliwMachine machine; /* with the chosen queue */
    SimulationRequest run;
    GError *errors[1 + PRELOAD_STRATEGY_COUNT];
} Sweeping;

static bool simulate_queues(const Sweeping *sweeping, SweptSchedule *schedule, GError **error)
{
    const Sweep *sweep = sweeping->sweep;
    VliwMachine machine = sweeping->machine;
    for (guint q = 0; q < sweep->queues->len; q++) {
        machine.pending_loads = g_array_index(sweep->queues, unsigned, q);
        if (machine.pending_loads == sweep->queue) {
            schedule->runs[q] = schedule->made.simulation;
        } else if (q > 0 && !schedule->runs[q - 1]->has_filled_queue) {
            schedule->runs[q] = schedule->runs[q - 1];
        } else {
            Simulation *simulation = vliw_simulate(schedule->made.image, &machine, &sweeping->run, error);
            if (!simulation)
                return false;
            g_ptr_array_add(schedule->simulations, simulation);
            schedule->runs[q] = simulation;
        }
        if (!simulation_same_output(schedule->runs[q], sweep->schedules[0].made.simulation))
            return fail_step(error, "the output of the schedule %s with a queue of %u is not the original's",
                             schedule->name, machine.pending_loads);
    }
    return true;
}

/* The original has least to do, so it goes last. */
static void sweep_schedule(size_t job, void *data)
{
    Sweeping *sweeping = data;
    const size_t index = (job + 1) % sweeping->sweep->count;
    SweptSchedule *schedule = &sweeping->sweep->schedules[index];
    const Preloaded *original = &sweeping->sweep->schedules[0].made;
    const PreloadRequest request = {.program = sweeping->request->subject->program,
                                    .machine = &sweeping->machine,
                                    .original = original->image,
                                    .run = &sweeping->run,
                                    .baseline = original->simulation};
    GError **error = &sweeping->errors[index];
    if (index == 0 || (preload_schedule(sweeping->request->strategies[index - 1], &request, &schedule->made, error) &&
                       vliw_check(schedule->made.image, &sweeping->machine, error)))
        simulate_queues(sweeping, schedule, error);
}

static bool run_original(Sweeping *sweeping, GError **error)
{
    Preloaded *original = &sweeping->sweep->schedules[0].made;
    original->image = vliw_compile(sweeping->request->subject->program, &sweeping->machine, NULL);
    if (!vliw_check(original->image, &sweeping->machine, error) ||
        !(original->simulation = vliw_simulate(original->image, &sweeping->machine, &sweeping->run, error)))
        return false;
    g_autofree char *said = g_strchomp(g_utf8_make_valid(original->simulation->err->str, -1));
    return original->simulation->status == 0 ||
           fail_step(error, "on the model the program exits with status %d; check --run and --stdin%s%.1000s",
                     original->simulation->status, *said ? ". It said:\n" : ", and that main returns 0", said);
}

/* Last, because it may change the files that the simulations read. */
static bool check_natively(const Sweeping *sweeping, GError **error)
{
    const NativeBuild *build = &sweeping->request->subject->native;
    g_auto(ProcessResult) result = {0};
    return native_run(build, NULL, &sweeping->run, &result, error) &&
           native_agrees(build, &sweeping->run, &result, sweeping->sweep->schedules[0].made.simulation, error);
}

static void keep_only_gains(const SweepRequest *request, Sweep *sweep)
{
    for (unsigned s = 1; s < sweep->count; s++)
        for (guint q = 0; request->strategies[s - 1] == PRELOAD_AUTO && q < sweep->queues->len; q++)
            if (sweep->schedules[s].runs[q]->cycles > sweep->schedules[0].runs[q]->cycles)
                sweep->schedules[s].runs[q] = sweep->schedules[0].runs[q];
}

static void free_simulation(void *simulation)
{
    simulation_free(simulation);
}

Sweep *sweep_run(const SweepRequest *request, GError **error)
{
    g_autoptr(Sweep) sweep = g_new(Sweep, 1);
    *sweep = (Sweep){.queues = request->queues,
                     .queue = queues_choose(request->queues, request->machine),
                     .count = 1 + request->strategy_count};
    for (unsigned s = 0; s < sweep->count; s++)
        sweep->schedules[s] =
            (SweptSchedule){.name = s == 0 ? ORIGINAL_SCHEDULE : preload_strategy_name(request->strategies[s - 1]),
                            .runs = g_new0(const Simulation *, request->queues->len),
                            .simulations = g_ptr_array_new_with_free_func(free_simulation)};
    Sweeping sweeping = {request, sweep, *request->machine, request->subject->run, {0}};
    sweeping.machine.pending_loads = sweep->queue;
    sweeping.run.timeout_seconds = request->timeout_seconds;
    progress_update(request->progress, "simulating the original", 0);
    if (!run_original(&sweeping, error))
        return NULL;

    sweeping.run.timeout_seconds *= (double)LATER_RUN_FACTOR;
    ProgressPart rest = progress_part(request->progress, NULL, 0.1, 1);
    process_parallel(sweep->count, sweep_schedule, &sweeping, &rest.progress, "preloading");
    bool is_sound = true;
    for (unsigned s = 0; s < sweep->count; s++) {
        if (sweeping.errors[s] && is_sound)
            g_propagate_error(error, g_error_copy(sweeping.errors[s]));
        is_sound &= !sweeping.errors[s];
        g_clear_error(&sweeping.errors[s]);
    }
    if (!is_sound || !check_natively(&sweeping, error))
        return NULL;
    keep_only_gains(request, sweep);
    return g_steal_pointer(&sweep);
}
