/* What the commands of the form `FILE.c -o OUT.c` share: asking a strategy for a replacement of a kernel's file, trying
 * it beside the original, and writing one of the two. */
#pragma once

#include "cli/options.h"
#include "strategy/strategy.h"

typedef struct {
    const char *command; /* also the family of its strategies */
    const char *variant; /* the replacement's name in tables */

    /* Of tune's own options, set before loading. */
    double seconds;
    unsigned threads;
    bool reassociates;
    bool finishes_early; /* on Ctrl-C */

    Options options;
    char *output;
    const Strategy *strategy;
    Caches caches; /* from --cache, if that was given */
    SearchSettings filters;
    Toolchain *toolchain;
    Kernel *kernel;
    Trials *trials;
    TrialLog *log;
    TableLog *journal;
    Proposal proposal;
    GArray *judgements;
    bool was_interrupted; /* while it searched */
} DropIn;

void drop_in_clear(DropIn *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DropIn, drop_in_clear)

/* Reads the arguments and finds the compiler. The usage needs only its words, and any options of the command's own. */
bool drop_in_parse(DropIn *self, Usage usage, int argc, char **argv, GError **error);

bool drop_in_load(DropIn *self, GError **error);

/* Gets the strategy's proposal and judges it in fresh trials, or resumes them under --out. */
bool drop_in_try(DropIn *self, GError **error);

/* The replacement's; NULL if there is none, or it was not tried. */
const Judgement *drop_in_judgement(const DropIn *self);

/* Each writes the output and says so. */
bool drop_in_write_proposal(const DropIn *self, GError **error);
bool drop_in_write_original(const DropIn *self, const char *text, const char *reason, GError **error);

/* Keeps the summary and the chart under --out. Returns the exit status, having printed any error. */
int drop_in_finish(const DropIn *self, const char *title);
