/* Which registers hold a value that may still be read. A set of registers is an array of bits. */
#pragma once

#include "vliw/compile/ir.h"

enum { MOST_SOURCES = 3 + REGISTER_ARGUMENTS + 1 };

/* The registers that it reads, named or not, other than REGISTER_ZERO. Returns how many. */
unsigned instruction_sources(const Instruction *instruction, Register sources[MOST_SOURCES]);

typedef struct {
    size_t words; /* in a set */
    unsigned block_count;
    uint64_t *at_entry; /* a set for each block, and an empty one */
    uint64_t *now;      /* at the point that a walk backwards has reached */
} Liveness;

Liveness liveness_of(const Routine *function);
void liveness_clear(Liveness *liveness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Liveness, liveness_clear)

static inline uint64_t *live_at_entry(const Liveness *liveness, size_t block)
{
    return liveness->at_entry + block * liveness->words;
}

/* Starts a walk at the end of a block, and takes it from after an instruction to before it. */
void liveness_start(Liveness *liveness, unsigned block);
void liveness_step(Liveness *liveness, const Instruction *instruction);

static inline bool set_has(const uint64_t *set, Register member)
{
    return set[member / 64] >> (member % 64) & 1;
}

static inline void set_add(uint64_t *set, Register member)
{
    set[member / 64] |= UINT64_C(1) << (member % 64);
}

static inline void set_remove(uint64_t *set, Register member)
{
    set[member / 64] &= ~(UINT64_C(1) << (member % 64));
}

/* A set of the machine's own registers. */
typedef struct {
    uint64_t bits[FIRST_VIRTUAL / 64];
} MachineRegisters;

/* For each virtual register, those that it cannot share a machine register with. */
typedef struct {
    GArray *neighbours; /* virtual ones, each once; NULL for a register that is not in use */
    MachineRegisters taken;
    bool crosses_call;
} Conflicts;

typedef struct {
    Conflicts *of; /* by register */
    Register count;
} Interference;

Interference interference_of(const Routine *function);
void interference_clear(Interference *interference);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Interference, interference_clear)

static inline Register neighbour_at(const Conflicts *conflicts, size_t index)
{
    return g_array_index(conflicts->neighbours, Register, index);
}

/* Renames every register by the table, and drops the copies that then do nothing. */
void routine_rename(Routine *function, const Register *names);
