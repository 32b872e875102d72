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

/* An input error if -o or --save cannot be written, or would replace anything but an executable and a layout. */
bool layout_options_check_outputs(const LayoutOptions *options, const Program *program, GError **error);

void layout_options_clear(LayoutOptions *options);

/* What shapes the search, in one line. */
char *layout_options_describe(const LayoutOptions *options);
