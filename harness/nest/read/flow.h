/* Where the values of a local variable can flow. Every answer errs towards "they might". */
#pragma once

#include "nest/read/syntax.h"

/* How many times the nodes first..last, by index, assign to the variable; its declaration counts as once. */
unsigned flow_writes(const Declared *variable, unsigned first, unsigned last);

/* Nothing outside the loop reads a value that the loop gave the variable. */
bool flow_ends_in(const Syntax *syntax, const Declared *variable, const Node *loop);

/* Besides, every iteration assigns to the variable before it reads it. */
bool flow_is_private(const Syntax *syntax, const Declared *variable, const Node *loop);

/* What a local is set to by its only assignment, or NULL. */
const Node *flow_only_value(const Declared *local);
