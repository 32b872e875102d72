/* Quick builds of layouts that differ only inside a few functions. The program is assembled once, with each chunk of
 * functions in a comdat group. A patch is an object that holds only the chunks that differ; it is linked first, so the
 * linker drops their first versions. The code is the same, byte for byte, as layout_build's. */
#pragma once

#include "layout/placement.h"

typedef struct Patcher Patcher;

/* `plain` moves functions and has no steps. The code must outlive the result. */
Patcher *patcher_new(const Code *code, const Layout *plain);
void patcher_free(Patcher *patcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Patcher, patcher_free)

/* `layout` is the plain one with steps for some functions. Where no patch can be made this is layout_build. Threads may
 * call it at the same time. */
Executable *patcher_build(const Patcher *patcher, const Layout *layout, GError **error);

/* Only by a patch, with no reason if it cannot. */
Executable *patcher_try(const Patcher *patcher, const Layout *layout);
