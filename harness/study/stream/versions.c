#include "study/stream/versions.h"

#include "base/files.h"
#include "strategy/stream.h"
#include "study/stream/stores.h"
#include "study/stream/study.h"
#include "study/workloads.h"

#include <math.h>

enum { SOURCE_LIMIT_BYTES = 16 << 20 };

#define SCALAR_FLAGS "-fno-tree-vectorize -fno-tree-slp-vectorize"

static const char *flag(const Workload *workload, const char *name)
{
    return g_hash_table_lookup(workload->flags, name);
}

static char *intrinsics_text(const Suite *suite, const Workload *workload, GError **error)
{
    g_autofree char *path = source_path(suite->path, flag(workload, "intrinsics"), error);
    g_autofree char *text = path ? file_read_text(path, SOURCE_LIMIT_BYTES, error) : NULL;
    return text && kernel_accepts(workload->kernel, path, text, workload->kernel->toolchain, error)
               ? g_steal_pointer(&text)
               : NULL;
}

static bool is_written_array(const Kernel *kernel, const char *name)
{
    for (guint i = 0; i < kernel->arguments->len; i++) {
        const Argument *argument = &g_array_index(kernel->arguments, Argument, i);
        if (g_str_equal(argument->name, name))
            return argument->is_array && argument->is_written;
    }
    return false;
}

GStrv expert_arrays(const char *streams)
{
    return g_strsplit(g_str_equal(streams, "none") ? "" : streams, " ", -1);
}

bool versions_accept(const Suite *suite, const Workload *workload, GError **error)
{
    g_auto(GStrv) arrays = expert_arrays(flag(workload, "streams") ? flag(workload, "streams") : "");
    for (GStrv array = arrays; *array; array++)
        if (!is_written_array(workload->kernel, *array))
            return fail_input(error, "--streams names %s, which is not an array that %s writes; name those, or none",
                              *array, workload->kernel->function->name);
    g_autofree char *text = flag(workload, "intrinsics") ? intrinsics_text(suite, workload, error) : g_strdup("");
    return text != NULL;
}

char *versions_of(const Workload *workload, Experiment experiment)
{
    if (experiment == EXPERIMENT_SWEEP)
        return g_strdup(ALWAYS_STREAMED " " STREAM_AUTO);
    if (experiment == EXPERIMENT_POLLUTION)
        return g_strdup(STREAM_AUTO " " UNDISTURBED);
    GString *versions = g_string_new(NULL);
    if (experiment == EXPERIMENT_VERSIONS) {
        g_auto(GStrv) forms = g_strsplit(FORMS, " ", -1);
        for (GStrv form = forms; *form; form++)
            if (words_contain(flag(workload, "forms"), *form))
                g_string_append_printf(versions, "%s ", *form);
        g_string_append(versions, STREAM_PAPER " ");
    }
    g_string_append(versions, flag(workload, "intrinsics") ? STREAM_AUTO " " INTRINSICS : STREAM_AUTO);
    return g_string_free(versions, false);
}

bool versions_check_unchanged(const Agenda *agenda, const Suite *suite, const Workload *workload, GError **error)
{
    const gssize row = agenda_proposal(agenda, workload->name, INTRINSICS);
    if (row < 0 || !flag(workload, "intrinsics"))
        return true;
    g_autofree char *text = intrinsics_text(suite, workload, error);
    g_autofree char *checksum = text ? text_checksum(text) : NULL;
    return text && (g_str_equal(checksum, table_text(agenda->results->proposals, (size_t)row, "checksum")) ||
                    fail_input(error, "%s: %s has changed since this run measured %s; " WAY_OUT,
                               agenda->results->folder, flag(workload, "intrinsics"), workload->name));
}

static bool is_scalar(const char *version)
{
    return g_str_has_prefix(version, "scalar");
}

/* Without --streams, the paper's rule stands in for the expert. */
static GStrv forced_arrays(const Agenda *agenda, const Workload *workload)
{
    return flag(workload, "streams") ? expert_arrays(flag(workload, "streams"))
                                     : stores_streamed(agenda->stores, workload->name, STREAM_PAPER,
                                                       stores_largest_bytes(agenda->stores, workload->name));
}

/* Streamed loops also keep the stored value in a register, so a plain form is those same loops with other stores. */
static void propose_form(const Agenda *agenda, const Workload *workload, const char *form, Proposal *proposal)
{
    const bool streams = g_str_has_suffix(form, "-stream");
    g_auto(GStrv) arrays = forced_arrays(agenda, workload);
    g_autoptr(GError) why = NULL;
    g_autofree char *text = NULL;
    if (streams && !*arrays)
        fail_input(&why, "no array is to stream; name some with --streams");
    else
        text = stream_force(workload->kernel, (const char *const *)arrays, !is_scalar(form), &why);
    if (why) {
        *proposal = (Proposal){.kind = PROPOSAL_NOT_APPLICABLE, .detail = study_portable_text(workload, why->message)};
        return;
    }
    g_autofree char *names = g_strjoinv(", ", arrays);
    proposal->text = g_strconcat(streams ? "" : "#define CACHETRIAL_PLAIN_STORES\n", text, NULL);
    proposal->detail =
        g_strconcat(is_scalar(form) ? "an element at a time, built with " SCALAR_FLAGS : "a line at a time",
                    streams ? "; always streams " : "; plain stores", streams ? names : "", NULL);
}

static bool propose(const Agenda *agenda, const Visit *visit, const char *version, GError **error)
{
    if (agenda_proposal(agenda, visit->workload->name, version) >= 0 || g_str_equal(version, UNDISTURBED))
        return true;
    g_auto(Proposal) proposal = {.kind = PROPOSAL_VARIANT};
    if (words_contain(FORMS, version)) {
        propose_form(agenda, visit->workload, version, &proposal);
    } else if (g_str_equal(version, INTRINSICS) && flag(visit->workload, "intrinsics")) {
        proposal.detail = g_strdup(flag(visit->workload, "intrinsics"));
        if (!(proposal.text = intrinsics_text(visit->run->suite, visit->workload, error)))
            return false;
    } else {
        const Strategy *strategy = strategy_find(NULL, version, error);
        return strategy && study_propose(visit, strategy, error);
    }
    return results_add_proposal(visit->run->results, agenda->suite, visit->workload->name, version, &proposal, NAN,
                                error);
}

bool versions_propose(const Agenda *agenda, const Visit *visit, GError **error)
{
    for (guint i = 0; i < agenda->items->len; i++) {
        const Item *item = agenda->items->pdata[i];
        if (!g_str_equal(item->workload, visit->workload->name))
            continue;
        g_auto(GStrv) versions = g_strsplit(item->versions, " ", -1);
        for (GStrv version = versions; *version; version++)
            if (!propose(agenda, visit, *version, error))
                return false;
    }
    return true;
}

/* What the variants of one comparison point at. */
typedef struct {
    GArray *variants;
    GPtrArray *strings;
    Toolchain *scalar;
} Field;

static void field_clear(Field *field)
{
    g_array_unref(field->variants);
    g_ptr_array_unref(field->strings);
    toolchain_free(field->scalar);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Field, field_clear)

static char *kept(Field *field, char *string)
{
    g_ptr_array_add(field->strings, string);
    return string;
}

/* Intrinsics are a user's variant, which is held to the rounding bound only. */
static bool enter(Field *field, const Agenda *agenda, const Visit *visit, const char *version, GError **error)
{
    const Workload *workload = visit->workload;
    Variant variant = trials_original(visit->trials);
    variant.name = version;
    variant.spares_bystander = g_str_equal(version, UNDISTURBED);
    if (!variant.spares_bystander) {
        if (!agenda_proposes(agenda, workload->name, version, PROPOSAL_VARIANT))
            return true;
        const size_t row = (size_t)agenda_proposal(agenda, workload->name, version);
        variant.is_exact = !g_str_equal(version, INTRINSICS) || !flag(workload, "intrinsics");
        if (!(variant.text = kept(field, results_proposal_text(agenda->results, row, error))) ||
            (!variant.is_exact &&
             !(variant.path = kept(field, source_path(visit->run->suite->path, flag(workload, "intrinsics"), error)))))
            return false;
    }
    if (is_scalar(version)) {
        if (!field->scalar && !(field->scalar = toolchain_with(workload->kernel->toolchain, SCALAR_FLAGS, error)))
            return false;
        variant.toolchain = field->scalar;
    }
    g_array_append_val(field->variants, variant);
    return true;
}

bool versions_compare(const Agenda *agenda, const Item *item, const Visit *visit, GError **error)
{
    g_auto(Field) field = {g_array_new(false, false, sizeof(Variant)), g_ptr_array_new_with_free_func(g_free), NULL};
    const Variant original = trials_original(visit->trials);
    g_array_append_vals(field.variants, &original, 1);
    g_auto(GStrv) versions = g_strsplit(item->versions, " ", -1);
    for (GStrv version = versions; *version; version++)
        if (!enter(&field, agenda, visit, *version, error))
            return false;
    const Comparison comparison = {item->key, &g_array_index(field.variants, Variant, 0), field.variants->len,
                                   visit->run->results->log, visit->progress};
    g_autoptr(GArray) judgements = trials_compare(visit->trials, &comparison, error);
    return judgements != NULL;
}
