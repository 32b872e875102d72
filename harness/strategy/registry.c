#include "strategy/members.h"

#include <string.h>

static const Strategy *const registry[] = {
    &order_strategies[0],      &order_strategies[1],
    &order_strategies[2],      &order_strategies[3],
    &order_strategies[4],      &order_strategies[5],
    &tune_paper_strategies[0], &tune_paper_strategies[1],
    &tune_paper_strategies[2], &tune_paper_strategies[3],
    &tune_paper_strategies[4], &tune_paper_strategies[5],
    &tune_auto_strategy,       &pad_strategy,
    &stream_strategies[0],     &stream_strategies[1],
    &layout_strategies[0],     &layout_strategies[1],
    &layout_strategies[2],     &layout_strategies[3],
    &preload_host_strategy,    NULL,
};

const Strategy *const *strategy_registry(void)
{
    return registry;
}

const Strategy *strategy_find(const char *family, const char *name, GError **error)
{
    g_autofree char *prefix = family ? g_strconcat(family, "/", NULL) : g_strdup("");
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Strategy *const *strategy = registry; *strategy; strategy++) {
        const char *full = (*strategy)->name;
        const char *brief = g_str_has_prefix(full, prefix) ? full + strlen(prefix) : full;
        if (g_ascii_strcasecmp(name, full) == 0 || g_ascii_strcasecmp(name, brief) == 0)
            return *strategy;
        g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", brief);
    }
    fail_input(error, "there is no strategy %s; choose from %s", name, known->str);
    return NULL;
}

bool propose(Proposal *proposal, ProposalKind kind, char *text, char *detail)
{
    *proposal = (Proposal){.kind = kind, .text = text, .detail = detail};
    return true;
}

void proposal_clear(Proposal *proposal)
{
    g_clear_pointer(&proposal->text, g_free);
    g_clear_pointer(&proposal->detail, g_free);
}
