/* The cores that this process may use and their caches, through hwloc. CPUs go by the operating system's numbers. */
#pragma once

#include "base/error.h"

enum { MAX_CACHE_LEVELS = 16 };

typedef struct {
    size_t bytes;
    unsigned ways; /* 0 if unknown; the number of lines if fully associative */
    unsigned line_bytes;
} CacheLevel;

typedef struct {
    CacheLevel data[MAX_CACHE_LEVELS]; /* data and unified caches, from L1 outwards */
    unsigned levels;                   /* 0 where the machine does not tell */
    CacheLevel instruction;            /* L1; 0 bytes if unknown */
} Caches;

/* Of all the data levels together. */
double caches_total_bytes(const Caches *caches);

/* "48K:12:64,1M:16:64", the spelling of --cache; empty if there are no levels. */
char *caches_format(const Caches *caches);

/* Also takes a preset's name, `full` for the ways, and an instruction cache among the levels, as I=32K:8:64. */
bool caches_parse(const char *text, Caches *caches, GError **error);

typedef struct Topology Topology;

/* This machine, within our cgroup and affinity mask. HWLOC_SYNTHETIC or HWLOC_XMLFILE puts another in its place. */
Topology *topology_load(GError **error);
void topology_free(Topology *topology);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Topology, topology_free)

unsigned topology_cpu_count(const Topology *topology);
unsigned topology_core_count(const Topology *topology);
char *topology_cpu_list(const Topology *topology); /* "0-3,8" */
char *topology_cpu_model(const Topology *topology);

/* A CPU to run trials on. */
typedef struct {
    int cpu;
    unsigned threads; /* that share its core, itself included */
    Caches caches;
    bool can_pin; /* false in a topology that is not this machine's */
} Core;

/* The CPU `wanted`, which is an input error if it is not ours. For -1, one of the fastest kind, and the last of them
 * because the first takes most interrupts. */
bool topology_choose(const Topology *topology, int wanted, Core *core, GError **error);

/* A Core for each physical core that we may use: `first`, and then by how much of the machine they share with it. */
GArray *topology_nearest(const Topology *topology, const Core *first);

/* Loads this machine's topology and chooses from it. */
bool topology_host_core(int wanted, Core *core, GError **error);

/* Pins the calling thread to a `const Core *`; memory that it then touches first is local. Async-signal-safe, to serve
 * as a ProcessRequest's setup. Does nothing unless can_pin. */
bool topology_pin(const void *core);

/* Likewise to any of a `const GArray *` of Core, for a program with threads. */
bool topology_pin_among(const void *cores);
