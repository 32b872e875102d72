/* The state of one simulation, which the files of this folder share. */
#pragma once

#include "vliw/simulator.h"
#include "vliw/simulator/caches.h"
#include "vliw/simulator/steps.h"

/* Data and the heap rise from DATA_ADDRESS to at most HEAP_LIMIT. The gap under the stack catches its overflow. */
enum {
    MEMORY_BYTES = 1 << 30,
    STACK_BYTES = 8 << 20,
    STACK_ADDRESS = MEMORY_BYTES - STACK_BYTES,
    HEAP_LIMIT = STACK_ADDRESS - STACK_BYTES,
    HEAP_ALIGNMENT = 32,
};

enum { REMEMBERED_CALLS = 64, OPEN_FILES = 64 };

typedef struct {
    SiteProfile profile;
    uint64_t last_cycle; /* static, of its last access */
    uint64_t votes;      /* for profile.stride */
    uint32_t last_address;
    bool is_frame;
} SiteState;

/* A result that no bundle has read yet. */
typedef struct {
    uint64_t ready;   /* the static cycle from which it can be read */
    uint64_t arrival; /* and the clock cycle, if it is late; or else 0 */
    SiteState *site;  /* NULL unless it is a load's, as is the rest */
    uint64_t issue;   /* on the clock */
    uint64_t closed;  /* Processor.closed at that time */
} Flight;

typedef struct {
    GString *bytes; /* NULL if closed */
    size_t position;
    unsigned mode;
} OpenFile;

typedef struct {
    uint32_t registers[STEP_REGISTERS];
    Flight flights[VLIW_MOST_REGISTERS];
    uint64_t further_unfinished; /* the second word of the registers that have one; the inner loop keeps the first */
    uint32_t code_line;          /* that was fetched last */

    /* Bundle b issues in the static cycle origin + b, until the next stall or taken branch. The clock is ahead of that
     * by the caches' stalls. */
    uint64_t origin, stalled;
    uint64_t next_poll;      /* a static cycle */
    uint64_t stores;         /* of the source, so far */
    uint64_t opened, closed; /* load-use intervals so far */

    uint8_t *memory;
    uint32_t heap_end;
    ModelCaches caches;
    AccessObserver *observer; /* the request's, while counting */
    Steps steps;
    const Image *image;
    VliwMachine machine;

    /* Counts since `first_cycle`. */
    bool is_counting;
    uint64_t first_cycle;
    uint64_t *entries, *exits; /* by bundle: taken branches to it and from it */
    CycleParts *stalls;        /* by function */
    SiteState *sites;
    SiteState uncounted; /* takes over the loads that were in flight at the start */
    uint64_t static_distances[DISTANCE_BINS], dynamic_distances[DISTANCE_BINS];

    uint32_t calls[REMEMBERED_CALLS]; /* a ring of the bundles of those that have not returned */
    uint32_t call_depth;

    const SimulationRequest *request;
    double deadline;
    OpenFile files[OPEN_FILES];
    GHashTable *read_files; /* like Simulation.files, with NULL for one that was removed */
    GPtrArray *removed;     /* their bytes, which may still be open */
    size_t file_bytes;      /* in all of them */
    Simulation *simulation;
    GError *error;
} Processor;

static inline uint64_t processor_clock(const Processor *cpu, uint32_t bundle)
{
    return cpu->origin + bundle + cpu->stalled;
}

static inline bool processor_has_address(const Processor *cpu, uint32_t address)
{
    return (address - DATA_ADDRESS < cpu->heap_end - DATA_ADDRESS) | (address - STACK_ADDRESS < STACK_BYTES);
}

/* Runs from the image's entry until the program exits, is cut short, or fails with `error` set. */
void processor_execute(Processor *cpu);

/* Each of these returns false if the run is over. */
bool processor_serve(Processor *cpu, uint32_t bundle);
bool processor_poll(Processor *cpu, uint32_t bundle);
bool processor_fail(Processor *cpu, uint32_t bundle, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool processor_fail_access(Processor *cpu, uint32_t bundle, const char *verb, uint32_t address);

/* The counts start after the bundle, or end with it and go into `simulation`. */
void processor_start_counting(Processor *cpu, uint32_t bundle);
void processor_stop_counting(Processor *cpu, uint32_t bundle);
