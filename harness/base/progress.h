/* How long steps tell the user where they are. Only cli prints, so it supplies the callbacks. */
#pragma once

#include <glib.h>

typedef struct Progress Progress;
struct Progress {
    /* `fraction` of the step called `label` is done. */
    void (*update)(Progress *self, const char *label, double fraction);
    /* Something that the user should read, such as that the machine has no counters. */
    void (*note)(Progress *self, const char *text);
};

/* All accept NULL, which is silent. */
void progress_update(Progress *progress, const char *label, double fraction);
void progress_note(Progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A view of the stretch [from, to] of another progress, for a step within a step. */
typedef struct {
    Progress progress;
    Progress *whole;
    const char *prefix; /* put before each label; may be NULL */
    double from, to;
} ProgressPart;

ProgressPart progress_part(Progress *whole, const char *prefix, double from, double to);
