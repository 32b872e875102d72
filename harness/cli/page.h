/* Where the page of `profile` or `simulate` goes. */
#pragma once

#include "cli/options.h"
#include "view/profile_page.h"

typedef struct {
    const char *folder; /* NULL if no page is wanted */
    gint64 edition;     /* as in a ProfileView */
    bool is_written;
} PageTarget;

/* What was profiled, as the command line says it. */
char *page_title(const Options *options);

/* Gives the view its title and edition, and writes it. */
bool page_target_write(PageTarget *target, const Options *options, ProfileView view, GError **error);
