/* Letting Ctrl-C ask for an early finish. Children are in groups of their own, so it does not reach them. */
#pragma once

#include <stdbool.h>

/* From now on the first Ctrl-C is only noted. Another ends the program as usual. */
void interrupt_defer(void);

bool interrupt_is_pending(void);

/* If one was noted, ends the program by it, so that a shell's loop stops too. */
void interrupt_deliver(void);
