/* What a file itself passes to one of its functions, as `main` passes sizes to a kernel. */
#pragma once

#include "nest/nest.h"

typedef struct {
    unsigned line; /* of the first call; 0 if there is none */
    char **values; /* by parameter: a number that every call passes, or NULL */
    unsigned count;
} Passed;

Passed function_passed(const Function *function, unsigned parameters);

/* The same for one global scalar: the number that all assignments in the file's functions give it. */
Passed function_assigned(const Function *function, const char *global);

void passed_clear(Passed *passed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Passed, passed_clear)
