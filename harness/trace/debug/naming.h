/* What a statement does with the memory that it allocates, read from the source's text. Optimised code no longer says:
 * the pointer is in a register, or the call is deep inside a container's constructor. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *name;     /* of what gets it: "a", "grid->rows[]"; NULL if nothing does */
    char *argument; /* whose address the statement hands to a call; NULL if none */
    bool is_passed; /* to the function's caller: returned, or stored through a pointer */
} Receiver;

/* Blanks out comments, strings and directives, in place. */
void naming_prepare(char *text, bool is_fortran);

/* `line` and `column` count from 1, and the column may be 0. Where they do not tell a statement's allocations apart,
 * `turn` does: it counts them from 0. The caller frees the names. */
Receiver naming_find(const char *text, bool is_fortran, unsigned line, unsigned column, unsigned turn);

/* How long the variable's own name is, at the start of such a name. */
size_t naming_root_length(const char *name);
