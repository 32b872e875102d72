/* An executable with probes, and the sites that its records refer to. */
#pragma once

#include "trace/probe/probe.h"
#include "workload/kernel.h"
#include "workload/program.h"

typedef struct {
    guint64 pc; /* in the file; it has the instruction's source line */
    SiteKind kind;
    AccessType type;
    unsigned bytes, lanes;
} ProbeSite;

typedef struct {
    char *executable; /* in the scratch folder */
    GArray *sites;    /* ProbeSite, by the numbers in tags: the runtime's events, and then in order of pc */
    guint64 header;   /* the address in the file of its ELF header */
    guint64 end;      /* and after its last byte in memory */
    guint64 thread_bytes, pen_offset; /* of each thread's variables, and where cachetrial_pen is among them */
} Traced;

Traced *traced_from_program(const Program *program, bool follows_returns, Progress *progress, GError **error);
Traced *traced_from_kernel(const Kernel *kernel, GError **error);
void traced_free(Traced *traced);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Traced, traced_free)

/* An executable in the scratch folder without probes, which only keeps a log of its heap (runtime/heap_log.h). */
char *traced_heap_only(const Program *program, Progress *progress, GError **error);

/* Numbers the probes of a linked executable, in place. */
Traced *traced_number(const char *executable, GError **error);
