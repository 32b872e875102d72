/* An image as the simulator runs it: steps that, taken one at a time, do what the bundles do at once. */
#pragma once

#include "vliw/code.h"
#include "vliw/machine.h"

__extension__ typedef unsigned __int128 RegisterSet;

static inline RegisterSet register_set_of(unsigned reg)
{
    return (RegisterSet)1 << reg % VLIW_MOST_REGISTERS;
}

/* No result is ever awaited in REGISTER_ZERO, so its place in a set says that a bundle reaches a new line of code. */
#define NEW_CODE_LINE ((RegisterSet)1)

/* Beyond the machine's registers lie copies of those that a bundle both reads and writes, and a sink for results. */
enum { FIRST_COPY = VLIW_MOST_REGISTERS, SINK = 255, STEP_REGISTERS = 256 };

/* One more opcode: `result` cannot be read for `constant` cycles. */
enum { STEP_DELAY = OPCODE_COUNT };

typedef struct {
    RegisterSet watched; /* in a bundle's first step: all that the bundle reads and writes, and NEW_CODE_LINE */
    int32_t constant;
    uint32_t bundle;
    uint32_t site;
    uint8_t opcode, result, a, b, c;
    bool is_dismissible;
} Step;

typedef struct {
    RegisterSet reads;
    uint32_t first_step, function;
    uint32_t first_line, last_line; /* in the instruction cache */
} BundleSteps;

typedef struct {
    Step *steps;
    BundleSteps *bundles; /* with one more than the image has: a trap for code that runs off the end */
} Steps;

Steps steps_decode(const Image *image, const VliwMachine *machine);
void steps_clear(Steps *steps);
