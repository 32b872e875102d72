/* One form of a workload: a kernel's source, or a whole command. A variant only borrows what it points at. */
#pragma once

#include "toolchain/toolchain.h"

/* While a search runs, generated code reads its tile sizes from `extern long cachetrial_knobs[]`. */
#define KNOBS_SYMBOL "cachetrial_knobs"
enum { MAX_KNOBS = 16 };

typedef struct {
    const char *name;
    const char *command; /* a whole command, or NULL for a kernel */

    const char *path;           /* names the source in messages, and its folder serves #include "..." */
    const char *text;           /* the source, which may differ from what is at path */
    bool is_assembly;           /* the text is an edited copy of what driver_compile gives */
    const Toolchain *toolchain; /* NULL for the kernel's own */
    bool is_exact;              /* must match the original bit for bit in a -ffp-contract=off build */
    long knobs[MAX_KNOBS];      /* given at run time, so variants that differ only here share a build */
    bool spares_bystander; /* where a bystander is timed: is called before that is warmed, to show it undisturbed */
} Variant;
