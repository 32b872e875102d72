/* A layout: everything that was decided about where code goes, from which the same executable can be built again. */
#pragma once

#include "layout/code.h"

typedef struct Layout Layout;

/* The layout that changes nothing. */
Layout *layout_new(const Code *code);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

/* Builds it, and fails unless the executable shows every function, block and padding where it was meant to be. A
 * layout that was made for other code is an input error. */
Executable *layout_apply(const Layout *layout, Code *code, Progress *progress, GError **error);

/* The file's format is in docs/layout.md. */
bool layout_save(const Layout *layout, const char *path, GError **error);
Layout *layout_load(const char *path, GError **error);

/* Whether the file has a layout's heading, however old or damaged the rest is. */
bool layout_is_saved_in(const char *path);
