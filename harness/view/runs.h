/* The edit loop's history, runs.csv: for each run and level, the total and the variables that missed most. For this
 * folder only. */
#pragma once

#include "view/profile_page.h"

#define RUNS_NAME "runs.csv"

/* Adds the view's run to the folder's file, and returns the latest runs. `run` is how the program did, or NULL. */
Table *runs_add(const ProfileView *view, const ProcessResult *run, const char *folder, GError **error);
