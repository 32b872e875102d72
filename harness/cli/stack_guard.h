/* libclang recurses once for each operator of an expression and each `else if`, with no limit but its stack. */
#pragma once

/* From now on, running out of stack ends the program with a message and status 2. Call it before any thread starts. */
void stack_guard_start(void);
