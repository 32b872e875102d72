/* Exact reuse (stack) distances: how many distinct other lines were used since a line's last use. A fully associative
 * LRU cache hits just when that is below its number of lines. Each use takes time logarithmic in the number of distinct
 * lines, and memory is proportional to that number. */
#pragma once

#include <glib.h>

#define REUSE_COLD G_MAXUINT64

typedef struct ReuseStack ReuseStack;

ReuseStack *reuse_stack_new(void);
void reuse_stack_free(ReuseStack *stack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReuseStack, reuse_stack_free)

/* Uses a line (or an element: any number but G_MAXUINT64). Returns its distance, or REUSE_COLD the first time. */
guint64 reuse_stack_use(ReuseStack *stack, guint64 line);
