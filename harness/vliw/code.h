/* Code for the VLIW model: its operations, and a linked program as the compiler hands it to the simulator.
 *
 * Registers have 32 bits, and memory is little-endian. All operations of a bundle read their operands
 * before any writes its result, and all of them take effect even if one of them branches. No bundle is empty: one
 * that reads a result which is not ready waits for it. Writing a register does not wait for an earlier, unfinished
 * write to it, which is then forgotten.
 *
 * Code is not in memory. An address of code, in a register or in data, is the index of a bundle. To the instruction
 * cache, operation i lies at byte i * OPERATION_BYTES, whatever its constant. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    OPERATION_BYTES = 4,
    DATA_ADDRESS = 4096, /* there is no memory below it */
};

/* The calling convention. Arguments are words, low word first: eight in registers and the rest upwards from the stack
 * pointer. Those that match "..." are all on the stack. Results return in the argument registers. A function
 * restores the last three eighths of the machine's registers. */
enum {
    REGISTER_ZERO = 0,  /* reads as 0, and ignores what is written */
    REGISTER_STACK = 1, /* grows down; a multiple of 32 */
    REGISTER_LINK = 2,
    REGISTER_ARGUMENT = 3,
    REGISTER_ARGUMENTS = 8,
};

/* Below, A, B and C are the registers `a`, `b` and `c`, and X is B + `constant`. */
typedef enum {
    OP_ADD, /* result = A + X, and so on */
    OP_SUB,
    OP_RSUB, /* X - A */
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_SHL, /* shifts are by X & 31 */
    OP_SHR,
    OP_SAR,
    OP_SH1ADD, /* (A << 1) + X */
    OP_SH2ADD,
    OP_SH3ADD,
    OP_MIN, /* signed, unless the name ends in U */
    OP_MAX,
    OP_MINU,
    OP_MAXU,
    OP_EQ, /* 1 if A == X, else 0 */
    OP_NE,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_LTU,
    OP_LEU,
    OP_GTU,
    OP_GEU,
    OP_SXTB,   /* A's low byte, sign-extended */
    OP_SXTH,   /* likewise its low half */
    OP_CLZ,    /* A's leading zeros; 32 for 0 */
    OP_SELECT, /* C != 0 ? A : X */

    OP_MUL,  /* the low word of A * X */
    OP_MULH, /* the high word */
    OP_MULHU,

    OP_LDW, /* result = the word at A + `constant`, which need not be aligned */
    OP_LDH,
    OP_LDHU,
    OP_LDB,
    OP_LDBU,
    OP_PREFETCH, /* in every way a dismissible OP_LDBU whose result is REGISTER_ZERO */
    OP_STW,      /* the word at A + `constant` = B */
    OP_STH,
    OP_STB,

    OP_BRANCH,      /* to bundle `constant` if A != 0 */
    OP_BRANCH_ZERO, /* if A == 0 */
    OP_JUMP,        /* to bundle A + `constant`; a return is a jump to REGISTER_LINK */
    OP_CALL,        /* likewise, and result = the next bundle's index */
    /* The C library's `int __vliw_system(int service, int, int, int)`, through which it reads, writes and exits. It
     * is alone in its bundle, reads the first four argument registers, and its result is the first. The simulator
     * defines the services. */
    OP_SYSTEM,
    OP_TRAP, /* stops the program with an error */
    OPCODE_COUNT
} Opcode;

/* What an operation occupies, besides one of the bundle's slots. */
typedef enum { UNIT_ALU, UNIT_MULTIPLY, UNIT_MEMORY, UNIT_BRANCH, UNIT_COUNT } ExecutionUnit;

static inline ExecutionUnit opcode_unit(Opcode opcode)
{
    return opcode < OP_MUL      ? UNIT_ALU
           : opcode < OP_LDW    ? UNIT_MULTIPLY
           : opcode < OP_BRANCH ? UNIT_MEMORY
                                : UNIT_BRANCH;
}

/* Prefetches included. */
static inline bool opcode_is_load(Opcode opcode)
{
    return opcode >= OP_LDW && opcode <= OP_PREFETCH;
}

static inline bool opcode_is_store(Opcode opcode)
{
    return opcode >= OP_STW && opcode <= OP_STB;
}

/* A register that the opcode has no use for is REGISTER_ZERO. */
typedef struct {
    uint8_t opcode; /* an Opcode */
    uint8_t result, a, b, c;
    /* Of a load that may run when the source's would not. Outside memory it gives 0 and leaves the cache alone. */
    bool is_dismissible;
    bool is_spill; /* a load or store of a value for which there was no register */
    int32_t constant;
    uint32_t site; /* of a load or store, in Image.sites; a prefetch has that of the access it serves */
    /* Its rank before bundling. Running a region's operations one at a time in this order is what the region means. */
    uint32_t order;
    uint32_t file, line; /* in Image.files; line 0 is unknown */
} Operation;

typedef struct {
    uint32_t first; /* in Image.operations */
    uint8_t count;
    bool starts_region; /* a region is entered only at its first bundle, and ends at the latest with a call */
} Bundle;

/* A load or store of the unrolled program, so that a line of the source may have many. */
typedef struct {
    uint32_t function;
    uint32_t file, line;
    bool is_store;
    bool is_frame; /* stands for all the function's spills, saved registers and stack arguments */
} Site;

/* What stands for the folder of the C library in Image.files. */
#define LIBRARY_NAME "(library)"

typedef struct {
    char *name;
    uint32_t first_bundle, bundle_count;
    uint32_t spills; /* operations with is_spill */
} ImageFunction;

/* Functions, sites, files and the addresses of data are the same in every schedule of a program.
 *
 * To start it, copy `data` to DATA_ADDRESS, zero the rest of memory and the registers, point REGISTER_STACK at the top
 * of memory, and go to `entry`: the C library's `void _start(void)`, which does not return. */
typedef struct {
    Operation *operations;
    Bundle *bundles; /* the first is a trap that belongs to function 0, for calls through a null pointer */
    ImageFunction *functions;
    Site *sites;
    uint32_t operation_count, bundle_count, function_count, site_count;
    GStrv files;
    uint32_t entry;

    uint8_t *data;
    uint32_t data_bytes;
    uint32_t data_end; /* the address after the last variable, zeroed ones included; a heap may start there */
} Image;

/* Frees every array and name with g_free. */
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

/* Appends it as assembly, such as "ldw.d r5 = 8[r2]". */
void operation_print(const Operation *operation, GString *text);
