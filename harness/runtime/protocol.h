/* What the harness and a trial's worker say to each other. They share a file in memory, so nothing that a kernel prints
 * can get in the way. It starts with an Exchange, and has room at Slot.position for a copy of each slot's data. */
#ifndef CACHETRIAL_PROTOCOL_H
#define CACHETRIAL_PROTOCOL_H

#include <stdint.h>

enum { WORKER_SLOTS = 128, WORKER_KNOBS = 16, WORKER_EVENTS = 16, WORKER_CHECKSUMS = 32, WORKER_ATTR_BYTES = 256 };

/* Round every array parameter, and a multiple of every page size. */
enum { GUARD_BYTES = 1 << 20 };

typedef enum {
    FILL_KEEP,    /* as the program starts */
    FILL_VALUE,   /* Slot.value */
    FILL_RANDOM,  /* seeded */
    FILL_IF_ZERO, /* seeded, unless the source gives it other contents than zeros */
} Fill;

/* A parameter, a global or the return value. */
typedef struct {
    uint64_t bytes;
    uint64_t origin_bytes; /* where in the data the kernel's pointer points */
    uint64_t position;
    uint64_t matrix_columns; /* if not 0, random values on the diagonal of such rows outweigh the rest of their row */
    unsigned char value[8];
    uint32_t element_bytes;
    uint32_t integer_limit; /* random integers are below this */
    uint32_t page_offset;   /* of the data, a multiple of the line size */
    uint8_t fill;           /* Fill */
    uint8_t has_signs;      /* random values are of both */
    uint8_t is_floating;
    uint8_t is_global; /* the program holds its data */
    uint8_t is_array;
    uint8_t is_output;  /* verified; any other array is read-only during calls */
    uint8_t is_written; /* restored before each call */
} Slot;

typedef enum {
    TASK_MAKE_INPUTS, /* fill the slots, call the init function, and copy everything out */
    TASK_CALL,        /* copy the inputs in and call the kernel */
    /* The same under a disturbance, to show how much of the output is rounding. */
    TASK_CALL_NUDGED, /* with the inputs' last bits changed */
    TASK_CALL_UPWARD, /* with every operation rounding up */
    TASK_CALL_DOWNWARD,
} Task;

typedef struct {
    uint32_t task; /* Task */
    uint32_t seed;
    uint32_t has_init;       /* which must run in every process */
    uint32_t is_summed_only; /* the output is never copied out */
    /* The arrays are so large that getting new pages would take far longer than the call, and the luck of their
     * placement averages out. They lie in the files themselves, each in a stretch of its own that starts at a multiple
     * of GUARD_BYTES. */
    uint32_t keeps_pages;
    uint32_t slot_count, event_count, checksum_count;
    uint32_t team_size, team_member; /* of a trial on several cores; otherwise 0 */
    uint32_t spares_bystander;       /* the call comes before it is warmed, not after */
    uint64_t bystander_bytes;        /* if not 0, a working set of this size is timed in place of the call */
    uint64_t file_bytes;
    double long_seconds;     /* a first call this long is the measurement; a shorter one is the warm-up */
    double sampling_seconds; /* further calls go on for about this long, or a sixth of it if they are many */
    double cutoff_seconds;   /* SIGALRM ends a first call that takes this long; 0 for never */
    int64_t knobs[WORKER_KNOBS];
    uint64_t checksums[WORKER_CHECKSUMS];                   /* of outputs known to be right; others are copied out */
    unsigned char events[WORKER_EVENTS][WORKER_ATTR_BYTES]; /* each a perf_event_attr; all zeros for none */
    Slot slots[WORKER_SLOTS];
} Plan;

typedef enum {
    STAGE_STARTING,
    STAGE_NO_MEMORY,
    STAGE_INIT,
    STAGE_CALLING,
    STAGE_DESERTED, /* by another of its team */
    STAGE_DONE,
} Stage;

typedef struct {
    uint64_t value, time_enabled, time_running;
} EventReading;

typedef struct {
    uint32_t stage;          /* Stage: how far the worker came */
    uint32_t calls;          /* behind `seconds` and `events` */
    uint32_t has_output;     /* it was copied out */
    uint32_t has_overflowed; /* a call overflowed or divided by zero, so an infinity may be an accident */
    uint32_t has_strayed;    /* the kernel touched what it must not, at this place */
    uint32_t stray_slot;
    int64_t stray_byte; /* from the start of the slot's data */
    uint64_t checksum;
    double seconds; /* of one call */
    EventReading events[WORKER_EVENTS];
} Report;

typedef struct {
    Plan plan;
    Report report;
} Exchange;

/* The members of a team also share a file that holds a Meeting. */
enum { WORKER_SEATS = 1024 };

typedef struct {
    _Alignas(64) uint64_t turn;
    int64_t values[2];
    uint32_t has_left; /* set by the harness */
} Seat;

typedef struct {
    Seat seats[WORKER_SEATS];
} Meeting;

#endif
