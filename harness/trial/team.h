/* A trial on several cores at once: a worker on each, with arrays of its own, and all their calls start together. */
#pragma once

#include "trial/launch.h"

typedef struct Team Team;

/* As many cores as the settings ask for, from the trials' own outwards. */
Team *team_new(const Trials *trials, const Plan *plan, GError **error);
void team_free(Team *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Team, team_free)

/* As launch_worker, with a Launch for each member. A call's time runs from the first start to the last end, and the
 * counts are the first member's. If any member fails, so does the measurement. */
GPtrArray *team_launch(const Team *team, const Trials *trials, const LaunchRequest *request, Measurement *measurement,
                       GError **error);
