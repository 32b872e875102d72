#include "cli/commands.h"
#include "cli/drop_in.h"
#include "cli/output.h"
#include "cli/verdicts.h"
#include "strategy/stream_plan.h"

static const Usage USAGE = {
    .summary = "Inserts non-temporal stores where they pay, and explains its decision on every store in a loop.\n"
               "It works on all the file's functions unless --function names one. With --set, it works on one\n"
               "kernel, and also verifies and times the result. The strategies are auto and paper.",
    .examples = "Examples:\n  cachetrial stream solver.c -o solver_streamed.c\n"
                "  cachetrial stream triad.c --set n=20000000 -o triad_streamed.c",
};

static StreamPlan *make_plan(DropIn *stream, GError **error)
{
    const Options *options = &stream->options;
    const StreamRule rule = stream_rule_of(stream->strategy);
    const Caches *caches = options->cache ? &stream->caches : NULL;
    if (options->given & (OPTION_SET | OPTION_INIT))
        return drop_in_load(stream, error) ? stream_plan_kernel(stream->kernel, rule, caches, error) : NULL;
    if (options->given & (OPTIONS_TRIALS | OPTION_OUT))
        progress_note(output_progress(), "nothing is timed without --set, so the options for trials have no effect");
    const ReadRequest request = {.path = options->operands[0],
                                 .function = options->function,
                                 .cflags = (const char *const *)stream->toolchain->cflags};
    return stream_plan_file(&request, stream->toolchain->vector_bytes, rule, caches, error);
}

/* Why the trials rule out what the plan decided; or NULL. The paper's rule stands even where it loses. */
static const char *objection(const DropIn *stream, const StreamPlan *plan)
{
    const Judgement *judgement = drop_in_judgement(stream);
    if (!judgement)
        return stream->judgements ? stream->proposal.detail : NULL;
    if (verdict_is_failure(judgement->verdict))
        return "the streamed version failed its trials";
    const bool loses = judgement->verdict == VERDICT_SLOWER && stream_plan_streams(plan);
    return loses && stream_rule_of(stream->strategy) == STREAM_RULE_AUTO ? "fresh trials found streaming slower" : NULL;
}

static void print_decisions(const GArray *decisions, const char *objection, bool as_csv)
{
    g_autoptr(Table) table =
        table_new(as_csv ? "line,array,decision,reason,distance_bytes" : "line,array,decision,reason");
    for (unsigned d = 0; d < decisions->len; d++) {
        const StoreDecision *store = &g_array_index(decisions, StoreDecision, d);
        table_add_row(table);
        table_set_integer(table, "line", store->line);
        table_set_text(table, "array", store->array);
        table_set_text(table, "decision", decision_name(objection ? DECISION_KEEP : store->decision));
        if (objection && store->decision != DECISION_KEEP)
            table_set_format(table, "reason", "%s, though by the analysis %s", objection, store->reason);
        else
            table_set_text(table, "reason", store->reason);
        if (as_csv)
            table_set_number(table, "distance_bytes", store->distance_bytes);
    }
    if (as_csv || decisions->len > 0)
        output_table(table, as_csv);
    if (!as_csv && decisions->len > 0)
        output_print("\n");
}

/* Under --csv, stdout is the decisions' alone. */
static void print_trials(const DropIn *stream)
{
    const Judgement *judgement = drop_in_judgement(stream);
    if (judgement && stream->options.csv)
        output_say(stream->options.csv, "%s: %s%s%s", judgement->variant, verdict_name(judgement->verdict),
                   *judgement->detail ? ": " : "", judgement->detail);
    else if (judgement)
        verdicts_print(stream->judgements, stream->log, false);
}

static bool try_and_write(DropIn *stream, const StreamPlan *plan, GError **error)
{
    stream_plan_propose(plan, (StreamExtras){0}, &stream->proposal);
    if (stream->kernel && stream->proposal.kind == PROPOSAL_VARIANT) {
        proposal_clear(&stream->proposal);
        if (!drop_in_try(stream, error))
            return false;
    }
    const char *against = objection(stream, plan);
    print_decisions(plan->decisions, against, stream->options.csv);
    print_trials(stream);
    if (!against && stream->proposal.kind == PROPOSAL_VARIANT)
        return drop_in_write_proposal(stream, error);
    return drop_in_write_original(stream, plan->text, against ? against : "no store is to stream", error);
}

int command_stream(int argc, char **argv)
{
    g_auto(DropIn) stream = {.command = "stream", .variant = "streamed"};
    g_autoptr(GError) error = NULL;
    g_autoptr(StreamPlan) plan = drop_in_parse(&stream, USAGE, argc, argv, &error) ? make_plan(&stream, &error) : NULL;
    if (!plan || !try_and_write(&stream, plan, &error))
        return output_error(error);
    return drop_in_finish(&stream, "Streaming");
}
