/* An in-order VLIW machine, as a description file gives it. st231.ini is the bundled one, and explains each key. */
#pragma once

#include "platform/topology.h"

#define VLIW_BUNDLED_MACHINE "harness/vliw/st231.ini"

enum {
    VLIW_MOST_WIDTH = 16,
    VLIW_LEAST_REGISTERS = 32,
    VLIW_MOST_REGISTERS = 128,
    VLIW_MOST_PENDING_LOADS = 1 << 20,
};

typedef struct {
    char name[64];

    /* What one bundle may hold: operations in all, and of each scarce kind. */
    unsigned issue_width, memory_units, multiply_units, branch_units;
    unsigned registers;

    /* Cycles from an operation's issue to the first in which its result can be used. A load's is that of a hit. */
    unsigned alu_latency, multiply_latency, load_latency;
    unsigned taken_branch_cycles;

    CacheLevel data_cache; /* write-back, and a write that misses does not allocate */
    CacheLevel instruction_cache;
    unsigned miss_cycles;        /* that a miss in either cache adds */
    unsigned write_buffer_bytes; /* whole lines of the data cache */
    unsigned write_cycles;       /* for memory to take one line from the write buffer */
    unsigned pending_loads;      /* misses that may be in flight; 0 for a blocking cache */
} VliwMachine;

/* The bundled ST231-like machine. */
VliwMachine vliw_machine_default(void);

/* A key that the file leaves out keeps the bundled machine's value. A NULL path is the bundled machine. */
bool vliw_machine_read(const char *path, VliwMachine *machine, GError **error);

/* One line for people: "ST231-like: 4 operations a cycle, 64 registers, ...". */
char *vliw_machine_describe(const VliwMachine *machine);
