/* The page of a profile: one HTML file that opens offline. Its data is JSON, which the scripts under page/ draw; all
 * that came from the user is only ever set as text. docs/profile-page.md describes the views. */
#pragma once

#include "trace/patterns/patterns.h"
#include "trace/sampling.h"

#define PROFILE_PAGE_NAME "index.html"

typedef struct {
    const char *title;
    const ProgramRequest *program; /* may be NULL; where to look for source that only a #line names */
    const CacheProfile *profile;   /* or else `samples`; or neither, while there is no run to show */
    const Patterns *patterns;      /* may be NULL */
    const GArray *advice;          /* may be NULL */
    const SampleProfile *samples;
    /* In the edit loop, when this page was made; otherwise 0. Such a page follows the status file, and its run is added
     * to runs.csv and shown beside those that are there. */
    gint64 edition;
} ProfileView;

/* Writes the page into the folder, all or nothing. */
bool profile_page_write(const ProfileView *view, const char *folder, GError **error);

/* Forgets the earlier runs in the folder, and writes a page that waits for the first. */
bool profile_page_start(const char *title, gint64 edition, const char *folder, GError **error);

typedef enum { LOOP_RUNNING, LOOP_WAITING, LOOP_FAILED, LOOP_STOPPED } LoopState;

/* Tells open pages how the edit loop stands; those older than `edition` load again. `message` may be NULL. */
bool profile_page_announce(const char *folder, gint64 edition, LoopState state, const char *message, GError **error);
