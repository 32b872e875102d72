/* Generated code declares its bounds before it knows which of them isl's simplifications will leave in use. */
#pragma once

#include <stdbool.h>

/* Whether `name` stands in `line` other than as part of a longer name. */
bool prune_mentions(const char *line, const char *name);

/* The text without those of its `const long NAME = ...;` lines whose name does not appear again in their block. */
char *prune_constants(const char *text);
