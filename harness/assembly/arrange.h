/* Writing a function with its blocks in another order, and perhaps in two sections. Branches are inverted, and jumps
 * added and dropped, so that it does the same; its call-frame information, exception table and source lines follow. */
#pragma once

#include "assembly/assembly.h"

/* One block's place. */
typedef struct {
    unsigned block;
    bool is_copy;     /* of a block that has its own step too. Only the step before it leads here. */
    bool is_inverted; /* if neither successor follows: branch to the one that it fell into, and jump to the other */
    /* Unless it is realigned it keeps the compiler's alignment. Otherwise it starts at a multiple of 2^alignment, if
     * that takes at most `most_skip` bytes, and a jump to it from just before it is dropped. */
    bool is_realigned;
    unsigned alignment, most_skip;
    unsigned padding_bytes; /* dead, after it */
} AsmStep;

typedef struct {
    const AsmStep *steps;
    unsigned count;
    unsigned hot_count; /* the steps after these make a function of their own, NAME.split */
    unsigned alignment; /* of the entry, as a power of two */

    const char *hot_section, *cold_section, *table_section; /* the operands of .section */
    bool omits_source_lines;

    /* Unless it is NULL, these symbols show where things landed: MARK.I at step I, if `marks_all` or it starts a part
     * or follows padding, and MARK.I.end before its padding. */
    const char *mark;
    bool marks_all;
} AsmArrangement;

/* AsmStep: the blocks as the compiler left them. */
GArray *asm_steps_as_compiled(const AsmFunction *function);

/* Why the function cannot be written in these steps, or NULL. Each block needs one step and the entry the first.
 * Anchored blocks and copies must be hot, and the landing pads all hot or all cold. */
const char *asm_steps_fault(const Assembly *assembly, const AsmFunction *function, const AsmStep *steps, unsigned count,
                            unsigned hot_count);

/* Whether that step has a mark. */
bool asm_step_is_marked(const AsmArrangement *arrangement, unsigned step);

/* Appends the function, to stand in for what asm_edit_drop_function leaves out. The steps must have no fault. */
void asm_function_write(const Assembly *assembly, const AsmFunction *function, const AsmArrangement *arrangement,
                        GString *text);
