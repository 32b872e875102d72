/* Strategies, each of which proposes a variant of a kernel or says why it has none, and their registry. */
#pragma once

#include "platform/topology.h"
#include "search/search.h"
#include "table/log.h"
#include "trial/trial.h"

typedef struct {
    const Kernel *kernel;
    Trials *trials;  /* of that kernel, for strategies that measure */
    unsigned budget; /* executions that a search may spend; 0 for the strategy's default */
    double seconds;  /* likewise, its time */
    guint32 seed;
    unsigned threads;     /* tune/auto: above 1, OpenMP threads that may share loops; the trials must have as many */
    bool reassociates;    /* tune/auto: sums may change their order */
    const Caches *caches; /* that models assume; NULL for this machine's */
    Progress *progress;
    const SearchSettings *filters; /* alpha, beta and gamma; NULL for the paper's */
    TableLog *journal;             /* see journal.h; NULL to keep nothing */
    const char *workload;          /* keys the journal's rows */
} StrategyRequest;

typedef enum { PROPOSAL_VARIANT, PROPOSAL_UNCHANGED, PROPOSAL_NOT_APPLICABLE } ProposalKind;

typedef struct {
    ProposalKind kind;
    char *text;       /* a variant's whole file, which matches the original bit for bit unless it may reassociate */
    char *detail;     /* one line: what was done, or why nothing was */
    bool is_assembly; /* the text is as in Variant */
} Proposal;

void proposal_clear(Proposal *proposal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Proposal, proposal_clear)

typedef struct Strategy Strategy;
struct Strategy {
    const char *name; /* family/short, such as tune/auto */
    const char *summary;
    /* Fails only if the machine does; a kernel that the strategy cannot handle is a proposal with the reason. */
    bool (*propose)(const Strategy *self, const StrategyRequest *request, Proposal *proposal, GError **error);
};

/* In the order of the matrix's columns, ended by NULL. */
const Strategy *const *strategy_registry(void);

/* By full name, or by short name within `family` (which may be NULL). The error lists the names. */
const Strategy *strategy_find(const char *family, const char *name, GError **error);
