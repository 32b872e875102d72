#include "trial/team.h"

#include <string.h>

struct Team {
    GArray *cores;    /* Core */
    GPtrArray *pages; /* Launch, for each member if the plan keeps them. Its worker touches them first. */
};

typedef struct {
    Trials trials; /* on this member's core */
    Plan plan;
    LaunchRequest request;
    Seat *seat;
    GThread *thread;
    Launch *run;
    Measurement measurement;
    GError *error;
} Member;

Team *team_new(const Trials *trials, const Plan *plan, GError **error)
{
    GArray *cores = trials_cores(trials, WORKER_SEATS, error);
    if (!cores)
        return NULL;
    g_autoptr(Team) team = g_new(Team, 1);
    *team = (Team){cores, g_ptr_array_new_with_free_func((GDestroyNotify)launch_free)};
    while (plan->keeps_pages && team->pages->len < cores->len) {
        Launch *pages = launch_new(plan, error);
        if (!pages)
            return NULL;
        g_ptr_array_add(team->pages, pages);
    }
    return g_steal_pointer(&team);
}

void team_free(Team *team)
{
    if (!team)
        return;
    g_array_unref(team->cores);
    g_ptr_array_unref(team->pages);
    g_free(team);
}

static void *run_member(void *data)
{
    Member *member = data;
    member->run = launch_worker(&member->trials, &member->request, &member->measurement, &member->error);
    __atomic_store_n(&member->seat->has_left, 1, __ATOMIC_RELEASE);
    return NULL;
}

/* One that gave up because another had left tells less than that other. */
static int blame(const Member *member)
{
    if (member->error)
        return 3;
    if (!verdict_is_failure(member->measurement.outcome))
        return 0;
    return member->run->exchange->report.stage == STAGE_DESERTED ? 1 : 2;
}

GPtrArray *team_launch(const Team *team, const Trials *trials, const LaunchRequest *request, Measurement *measurement,
                       GError **error)
{
    Plan room = {.file_bytes = sizeof(Meeting)};
    g_autoptr(Launch) meeting = launch_new(&room, error);
    if (!meeting)
        return NULL;
    memset(meeting->exchange, 0, sizeof(Meeting));

    const unsigned size = team->cores->len;
    g_autofree Member *members = g_new0(Member, size);
    for (unsigned i = 0; i < size; i++) {
        Member *member = &members[i];
        *member =
            (Member){*trials, *request->plan, *request, .seat = &((Meeting *)(void *)meeting->exchange)->seats[i]};
        member->trials.core = g_array_index(team->cores, Core, i);
        member->plan.team_size = size;
        member->plan.team_member = i;
        member->request.plan = &member->plan;
        member->request.pages = i < team->pages->len ? team->pages->pdata[i] : NULL;
        member->request.meeting = meeting;
        member->thread = g_thread_new("member", run_member, member);
    }

    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)launch_free);
    Member *telling = members;
    for (Member *member = members; member < members + size; member++) {
        g_thread_join(member->thread);
        g_ptr_array_add(runs, member->run);
        if (blame(member) > blame(telling))
            telling = member;
        else if (member != telling)
            g_clear_error(&member->error);
    }
    *measurement = telling->measurement;
    if (!telling->error)
        return g_steal_pointer(&runs);
    g_propagate_error(error, telling->error);
    return NULL;
}
