/* Tables as LaTeX, in which every cell stays text. They need no fonts beyond LaTeX's own. */
#pragma once

#include "table/table.h"

/* A tabular, or past a page's worth of rows a longtable. A letter that those fonts lack is written <U+4E2D>. */
char *table_to_latex(const Table *table);

void latex_append_text(GString *latex, const char *text);
