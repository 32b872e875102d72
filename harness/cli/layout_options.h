/* The arguments of `cachetrial layout`. */
#pragma once

#include "cli/options.h"
#include "layout/method.h"

typedef struct {
    Options shared;
    char *program; /* to write */
    char *apply;   /* the layout to read, or NULL */
    char *save;    /* the layout to write; NULL with `apply` */
    LayoutMethod method;
    gboolean placement_only;
    double seconds;
    GaSettings ga;
    CacheLevel cache; /* for instructions */
} LayoutOptions;

bool layout_options_parse(LayoutOptions *options, int argc, char **argv, GError **error);
void layout_options_clear(LayoutOptions *options);

/* What shapes the search, in one line. */
char *layout_options_describe(const LayoutOptions *options);
