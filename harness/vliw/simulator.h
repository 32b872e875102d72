/* Runs an Image bundle by bundle, and accounts for every cycle. docs/preload.md has the rules of timing.
 *
 * The pipeline stands still while it waits for a cache. So calc, interlock and branch follow from the code and the
 * input alone; together they are the static cycles, which a run would take if every access hit.
 *
 * Counts repeat exactly. They cover the whole run, unless the program marks a stretch with SERVICE_MEASURE. Threads may
 * simulate at the same time, and share an image. */
#pragma once

#include "vliw/code.h"
#include "vliw/machine.h"

typedef struct {
    uint64_t calc;      /* one for each bundle */
    uint64_t dcache;    /* waiting for data that missed, for room in the queue, or for the write buffer */
    uint64_t icache;    /* waiting for code */
    uint64_t interlock; /* waiting for a result that was read before its latency had passed */
    uint64_t branch;    /* after taken branches */
} CycleParts;

static inline uint64_t cycle_parts_sum(const CycleParts *parts)
{
    return parts->calc + parts->dcache + parts->icache + parts->interlock + parts->branch;
}

/* Sums over loads, each from its issue to that of the first bundle that reads its result. */
typedef struct {
    uint64_t uses;
    uint64_t static_cycles, dynamic_cycles;
    uint64_t overlap; /* loads whose intervals overlapped its own, itself included */
} LoadUses;

/* Of one Site. A store has only accesses, misses and queue_cycles, and a frame site has no uses. */
typedef struct {
    uint64_t accesses;
    uint64_t misses;         /* that went to memory */
    uint64_t prefetches;     /* not among the accesses */
    uint64_t prefetch_fills; /* those of them that went to memory */
    uint64_t wait_cycles;    /* of dcache: waiting for its data */
    uint64_t queue_cycles;   /* of dcache: waiting to issue, because the queue or the write buffer was full */

    LoadUses all;
    LoadUses late;              /* those that missed, or found their line still on its way */
    uint64_t normalised_cycles; /* the sum over the late ones of ceil(dynamic cycles / overlap) */

    /* The commonest step between its successive addresses, if any makes up most of them. `strided` accesses were seen
     * to take that step, in `strided_cycles` static cycles together. */
    int32_t stride;
    uint64_t strided, strided_cycles;
} SiteProfile;

typedef struct {
    CycleParts parts; /* a stall belongs to the function whose bundle waits */
    uint64_t operations;
    uint64_t spills; /* operations with is_spill that ran */
} FunctionProfile;

enum { DISTANCE_BINS = 512 }; /* a bin for each distance in cycles; the last takes all longer ones too */

typedef struct {
    uint64_t cycles; /* on the clock, which is kept apart from the parts */
    FunctionProfile total;
    FunctionProfile *functions; /* by Image.functions */
    SiteProfile *sites;         /* by Image.sites */
    uint64_t *executions;       /* by Image.bundles */
    uint64_t static_distances[DISTANCE_BINS], dynamic_distances[DISTANCE_BINS];
    bool has_filled_queue; /* if no miss had to wait for room, a longer queue would give the same counts */

    /* How many of the source's stores the program had made when counting started and stopped. That is the same under
     * every schedule, and so measures its progress. */
    uint64_t first_store, last_store;

    bool is_cut_short; /* by store_limit, so that everything here is of a part of the run */
    int status;        /* of exit */
    GString *out, *err;
    GHashTable *files; /* that it wrote, which reach no disk: the path, from `directory` if it is there -> GString */
} Simulation;

/* Is told of every load and store while cycles are counted. */
typedef struct AccessObserver AccessObserver;
struct AccessObserver {
    void (*see)(AccessObserver *self, uint32_t site, uint32_t address, uint64_t static_cycle, bool has_missed);
    void (*forget)(AccessObserver *self); /* counting starts again */
};

/* All zero is a run with no arguments, no input and no limits. */
typedef struct {
    const char *const *arguments; /* after the program's name, ended by NULL */
    const char *input;            /* its stdin */
    size_t input_bytes;
    const char *directory;  /* from which it opens files; NULL for ours */
    double timeout_seconds; /* on our clock; passing it is an error */
    uint64_t store_limit;   /* when Simulation.last_store reaches it the run is cut short, which is no error */
    AccessObserver *observer;
} SimulationRequest;

/* The queue's size is machine->pending_loads. Fails with ERROR_FAILED, naming the source line, if the program accesses
 * what is not its memory, jumps astray, traps, aborts or runs out of time, and with ERROR_INPUT if it comes to floating
 * point. Any exit status is a success. */
Simulation *vliw_simulate(const Image *image, const VliwMachine *machine, const SimulationRequest *request,
                          GError **error);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* Whether two whole runs have the same stdout, status and files. */
bool simulation_same_output(const Simulation *one, const Simulation *other);
