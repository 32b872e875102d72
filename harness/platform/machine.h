/* What a run's manifest says about the machine. No string is NULL; one that the machine does not tell is empty. */
#pragma once

#include "platform/topology.h"

typedef struct {
    Core core; /* the one that these facts are about */
    char *cpu_model;
    char *architecture; /* "x86_64" */
    char *kernel;       /* "Linux 6.1.0" */
    char *caches;       /* as for --cache */
    char *cpus;         /* that we may use: "0-3" */
    unsigned cores;
    char *governor;
    char *turbo;      /* "on" or "off" */
    char *smt;        /* likewise */
    char *huge_pages; /* transparent: "always", "madvise" or "never" */
    size_t page_bytes;
    double load; /* over the last minute */
} Machine;

/* `cpu` is as for topology_choose. */
Machine *machine_describe(int cpu, GError **error);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* Names the platform for a run's folder: "amd-epyc-32k-1m-32m-gcc-12.2.0". Never the host name. `compiler` is a
 * toolchain's version, or NULL. */
char *machine_slug(const Machine *machine, const char *compiler);
