/* An HTML page that opens offline and runs no script. Every argument is plain text, and is shown as it is. */
#pragma once

#include "base/error.h"
#include "table/table.h"

typedef struct Page Page;

Page *page_new(const char *title, const char *subtitle);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* These two go to the top of the page, whenever they are called: warnings first, then the findings. */
void page_warning(Page *page, const char *text);
void page_finding(Page *page, const char *topic, const char *text);

/* A section is also listed in the page's contents. */
void page_section(Page *page, const char *title);
void page_heading(Page *page, const char *title);
void page_paragraph(Page *page, const char *text);

/* Shows NAME.svg, which lies beside the page, and links to it and to NAME.pdf. */
void page_figure(Page *page, const char *name, const char *description);

/* Column names are the headings. Columns of numbers go to the right, and those that are wholly empty are left out. A
 * column called Verdict is coloured by its words. A column "X link" is not shown: it holds relative paths for X. */
void page_table(Page *page, const Table *table);

/* What lies between the two is folded away under the summary. */
void page_fold_begin(Page *page, const char *summary);
void page_fold_end(Page *page);

/* All or nothing. */
bool page_write(const Page *page, const char *path, GError **error);

/* For a page of another design: writes an embedded file with each {{name}} in it filled. `slots` are pairs of a name
 * and its markup, ended by NULL. */
bool page_write_template(const char *resource, const char *const *slots, const char *path, GError **error);
