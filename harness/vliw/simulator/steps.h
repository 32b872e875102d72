/* An image as the simulator runs it: steps that, taken one at a time, do what the bundles do at once. */
#pragma once

#include "vliw/code.h"
#include "vliw/machine.h"

/* A set of registers is a word for the first 64, which is all that most machines have, and one for the rest. */
enum { WORD_BITS = 64, SET_WORDS = VLIW_MOST_REGISTERS / WORD_BITS };

/* Beyond the machine's registers lie copies of those that a bundle both reads and writes, and a sink for results. */
enum { FIRST_COPY = VLIW_MOST_REGISTERS, SINK = 255, STEP_REGISTERS = 256 };

/* Further opcodes. */
enum {
    STEP_DELAY = OPCODE_COUNT, /* `result` cannot be read for `constant` cycles */
    STEP_FETCH,                /* the bundle reaches a line of code that the one before it does not */
    STEP_WATCH,                /* takes the place of `watched` in a bundle that has registers past the first word */
};

typedef struct {
    uint64_t watched; /* in the first step of a bundle's operations: the registers that they read or write */
    int32_t constant;
    uint32_t bundle;
    uint32_t site;
    uint8_t opcode, result, a, b, c;
    bool is_dismissible;
} Step;

typedef struct {
    uint64_t reads[SET_WORDS], touches[SET_WORDS];
    uint32_t first_step, function;
    uint32_t first_line, last_line; /* in the instruction cache */
} BundleSteps;

typedef struct {
    Step *steps;
    BundleSteps *bundles; /* with one more than the image has: a trap for code that runs off the end */
} Steps;

Steps steps_decode(const Image *image, const VliwMachine *machine);
void steps_clear(Steps *steps);
