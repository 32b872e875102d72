/* Writing a function's exception table anew, for code in another order. For this folder only. */
#pragma once

#include "assembly/assembly.h"

/* One stretch of code with a frame of its own. Its table is labelled NAME.table. */
typedef struct {
    const char *name;     /* the label at its start */
    const char *pad_base; /* the label at the start of the stretch that holds the landing pads */
    /* unsigned: the call site in force from each label NAME.0, NAME.1 ... to the next. The last is ASM_NONE. */
    const GArray *call_sites;
} ExceptionRegion;

void exceptions_write(const Assembly *assembly, const AsmFunction *function, const ExceptionRegion *region,
                      GString *text);
