/* Holds the VLIW compiler to a native build. The tests and bench/bench_random_programs.c share it. */
#pragma once

#include "base/files.h"
#include "strategy/preload.h"
#include "vliw/check.h"
#include "vliw/native.h"

typedef struct {
    const VliwProgram *program;
    const NativeBuild *native;
    const ProcessResult *expected;
    unsigned runs;
} Agreement;

static const SimulationRequest AGREEMENT_RUN = {.timeout_seconds = 300};

static inline bool run_agrees(Agreement *agreement, const Image *image, const VliwMachine *machine, GError **error)
{
    g_autoptr(Simulation) run = vliw_simulate(image, machine, &AGREEMENT_RUN, error);
    agreement->runs++;
    return run && native_agrees(agreement->native, &AGREEMENT_RUN, agreement->expected, run, error);
}

static inline bool queues_agree(Agreement *agreement, const Image *image, VliwMachine machine, GError **error)
{
    static const unsigned queues[] = {0, 1, 8, 16, 32};
    bool ok = vliw_check(image, &machine, error);
    for (size_t q = 0; ok && q < G_N_ELEMENTS(queues); q++) {
        machine.pending_loads = queues[q];
        ok = run_agrees(agreement, image, &machine, error);
    }
    return ok;
}

/* The strategies leave a program with few misses alone, so this asks for every kind of distance everywhere. */
static inline Image *compile_at_random(const VliwProgram *program, const VliwMachine *machine, uint32_t site_count,
                                       GRand *random)
{
    g_autofree SiteDistance *distances = g_new(SiteDistance, site_count);
    for (uint32_t s = 0; s < site_count; s++) {
        const guint32 bits = g_rand_int(random);
        distances[s] = (SiteDistance){.extra_cycles = bits & 1 ? bits >> 25 : 0,
                                      .overlapped_trips = bits >> 1 & 3,
                                      .passes_stores = bits & 8,
                                      .prefetches = bits & 16,
                                      .ahead_bytes = (int32_t)g_rand_int(random) >> (bits >> 8 & 31),
                                      .follows_index = bits & 32,
                                      .later_bytes = bits & 64 ? (int32_t)g_rand_int(random) >> (bits >> 16 & 31) : 0};
    }
    return vliw_compile(program, machine, &(LoadPlan){distances, g_rand_boolean(random)});
}

static inline bool schedules_agree(Agreement *agreement, guint32 seed, GError **error)
{
    VliwMachine machines[] = {vliw_machine_default(), vliw_machine_default(), vliw_machine_default()};
    machines[1].registers = VLIW_LEAST_REGISTERS;
    machines[1].issue_width = machines[1].alu_latency = 2;
    machines[2].registers = VLIW_MOST_REGISTERS;
    machines[2].issue_width = 8;
    machines[2].memory_units = machines[2].branch_units = 2;

    g_autoptr(Image) original = vliw_compile(agreement->program, machines, NULL);
    bool ok = queues_agree(agreement, original, machines[0], error);
    for (PreloadStrategy strategy = 0; ok && strategy < PRELOAD_STRATEGY_COUNT; strategy++) {
        g_auto(Preloaded) preloaded = {0};
        const PreloadRequest request = {agreement->program, machines, original, &AGREEMENT_RUN, NULL};
        ok = preload_schedule(strategy, &request, &preloaded, error) &&
             queues_agree(agreement, preloaded.image, machines[0], error);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t m = 0; ok && m < G_N_ELEMENTS(machines); m++) {
        g_autoptr(Image) image = compile_at_random(agreement->program, &machines[m], original->site_count, random);
        ok = vliw_check(image, &machines[m], error) && run_agrees(agreement, image, &machines[m], error);
    }
    return ok;
}

/* Adds to `runs` the simulations that matched the native build: none if that does not end within `seconds`. */
static inline bool sources_agree(const VliwSources *sources, const Toolchain *toolchain, double seconds, guint32 seed,
                                 unsigned *runs, GError **error)
{
    NativeBuild native = {0};
    if (!native_build(sources, toolchain, &native, error))
        return false;
    g_autofree G_GNUC_UNUSED char *executable = native.executable;
    g_auto(ProcessResult) expected = {0};
    if (!native_run(&native, NULL, &(SimulationRequest){.timeout_seconds = seconds}, &expected, error))
        return false;
    if (expected.end == PROCESS_TIMED_OUT)
        return true;
    g_autoptr(VliwProgram) program = vliw_program_load(sources, error);
    Agreement agreement = {program, &native, &expected, 0};
    const bool ok = program && schedules_agree(&agreement, seed, error);
    *runs += agreement.runs;
    return ok;
}

/* Likewise for csmith's program of that seed. About one in ten of those never ends. */
static inline bool random_program_agrees(guint32 seed, const Toolchain *toolchain, unsigned *runs, GError **error)
{
    g_autofree char *folder = scratch_path("csmith", error), *number = g_strdup_printf("%u", seed);
    const ProcessRequest request = {.argv = (const char *[]){"csmith", "--seed", number, NULL}, .directory = folder};
    g_autofree char *text = folder && folder_create(folder, error) ? process_output(&request, error) : NULL;
    if (!text)
        return false;
    /* Its only longs are constants. As ints they mean the same on the model, and on a host without a 32-bit mode. */
    g_autoptr(GRegex) suffix = g_regex_new("(?<=[0-9A-FU])L\\b", 0, 0, NULL);
    g_autofree char *portable = g_regex_replace_literal(suffix, text, -1, 0, "", 0, NULL);
    g_autofree char *path = g_build_filename(folder, "random.c", NULL);
    const VliwSources sources = {.sources = (const char *[]){path, NULL},
                                 .flags = (const char *[]){"-w", "-I/usr/include/csmith", NULL}};
    if (file_write(path, portable, -1, error) && sources_agree(&sources, toolchain, 1, seed, runs, error))
        return true;
    g_prefix_error(error, "csmith --seed %u: ", seed);
    return false;
}
