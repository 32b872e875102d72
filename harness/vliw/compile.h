/* The model's C compiler. clang reads and optimises the sources once; they can then be scheduled many times.
 *
 * int, long and pointers have 32 bits, long long has 64 and is aligned to 8 bytes, and char is signed. The C library is
 * every source in harness/runtime/vliw, with the headers in its folder `include`. It defines _start, memcpy, memmove
 * and memset. A program's own definitions replace the library's. */
#pragma once

#include "vliw/code.h"
#include "vliw/machine.h"

#define LIBRARY_RESOURCES "harness/runtime/vliw/"

/* Lists are ended by NULL. */
typedef struct {
    const char *const *sources; /* C files */
    const char *const *flags;   /* for clang, such as -D and -I, after -O2; may be NULL */
    const char *clang;          /* NULL for the one that belongs to our LLVM */
    const char *directory;      /* where the paths start; NULL for ours */
} VliwSources;

/* The clang that belongs to our LLVM, which may not be installed. */
char *vliw_clang(void);

/* If it is not, says so and what to install; otherwise NULL. */
char *vliw_lack_of_clang(void);

/* What can be reached from _start, not yet scheduled. Threads may share it. */
typedef struct VliwProgram VliwProgram;

/* Input errors, with file and line, include calls to functions that nothing defines. Floating point compiles to code
 * that stops the run. */
VliwProgram *vliw_program_load(const VliwSources *sources, GError **error);
void vliw_program_free(VliwProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VliwProgram, vliw_program_free)

/* How early to ask for one site's data. All zero schedules it as a cache hit. */
typedef struct {
    uint32_t extra_cycles;     /* on top of a hit's latency, between the load and its first use */
    uint32_t overlapped_trips; /* of its loop, if that is one region, that are scheduled together */
    bool passes_stores; /* where a store may hold the load back, a prefetch of its address moves up in its stead */

    bool prefetches; /* the access also prefetches what lies `ahead_bytes` from its own address */
    int32_t ahead_bytes;

    /* For a[index[i]]. An access that follows its index works out its address again from what the loads before it in
     * its region will give some trips later, and prefetches that. They find it `later_bytes` from their addresses. */
    bool follows_index;
    int32_t later_bytes;
} SiteDistance;

typedef struct {
    const SiteDistance *distances; /* by site */
    bool keeps_load_order;         /* loads issue in the order of the original schedule */
} LoadPlan;

/* Schedules and links it. Without a plan, that is the original schedule, which takes every load for a hit. */
Image *vliw_compile(const VliwProgram *program, const VliwMachine *machine, const LoadPlan *plan);
