#include "base/files.h"
#include "layout/counting.h"

#include <errno.h>
#include <unistd.h>

/* The routine that each global name stands for, plus one. */
static GHashTable *index_globals(const Code *code)
{
    GHashTable *globals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const CodeUnit *unit = code->units; unit < code->units + code->unit_count; unit++)
        for (unsigned s = 0; s < unit->assembly->symbol_count; s++) {
            const AsmSymbol *symbol = &unit->assembly->symbols[s];
            if (symbol->is_global && symbol->function != ASM_NONE && unit->routines[symbol->function] != ASM_NONE)
                g_hash_table_insert(globals, g_strdup(symbol->name),
                                    GUINT_TO_POINTER(unit->routines[symbol->function] + 1));
        }
    return globals;
}

static unsigned callee_of(const CodeUnit *unit, const AsmLine *line, GHashTable *globals)
{
    const AsmSymbol *symbol = line->target != ASM_NONE ? &unit->assembly->symbols[line->target] : NULL;
    if (symbol && symbol->function != ASM_NONE && unit->routines[symbol->function] != ASM_NONE)
        return unit->routines[symbol->function];
    g_autofree char *name = assembly_first_symbol(unit->assembly, line);
    return name ? GPOINTER_TO_UINT(g_hash_table_lookup(globals, name)) - 1 : ASM_NONE;
}

/* `calls` gets the routine's calls of each other. */
static void count_calls(const Counting *counting, unsigned r, const char *counters, GHashTable *globals, double *calls)
{
    const Code *code = counting->code;
    const Routine *routine = &code->routines[r];
    for (unsigned position = 0; position < routine->function->lines->len; position++) {
        const AsmLine *line = routine_line(code, routine, position);
        const BlockCount count = profile_blocks(counting->profile, r)[line->block];
        if (count.entered == 0 || (line->flow != FLOW_CALL && line->flow != FLOW_JUMP && line->flow != FLOW_BRANCH))
            continue;
        const unsigned callee = callee_of(&code->units[routine->unit], line, globals);
        if (callee != ASM_NONE)
            calls[callee] += (double)(line->flow == FLOW_CALL ? count.entered : block_count_taken(count));
    }
    for (unsigned callee = 0; counting->columns[r] > 0 && callee < code->routine_count; callee++)
        calls[callee] += (double)((const guint64 *)(counters + row_offset(counting, callee)))[counting->columns[r]];
}

static bool has_run(const Counting *counting, unsigned routine)
{
    for (unsigned b = 0; b < counting->code->routines[routine].function->block_count; b++)
        if (profile_blocks(counting->profile, routine)[b].entered > 0)
            return true;
    return false;
}

static void read_counters(const Counting *counting, const char *counters)
{
    const unsigned count = counting->code->routine_count;
    Profile *profile = counting->profile;
    profile->counts = g_memdup2(counters + count_offset(counting, 0, 0), counting->block_count * sizeof(BlockCount));
    g_autoptr(GHashTable) globals = index_globals(counting->code);
    for (unsigned r = 0; r < count; r++) {
        if (!has_run(counting, r))
            continue;
        g_array_append_val(profile->ran, r);
        g_autofree double *calls = g_new0(double, count);
        count_calls(counting, r, counters, globals, calls);
        for (unsigned callee = 0; callee < count; callee++)
            if (calls[callee] > 0 && callee != r)
                g_array_append_vals(profile->calls, &(GraphEdge){r, callee, calls[callee]}, 1);
    }
    g_array_sort(profile->calls, graph_edge_compare);
}

static bool run_counting(const Counting *counting, Trials *trials, const char *path, GError **error)
{
    const size_t page_bytes = (size_t)getpagesize();
    const size_t bytes = (row_offset(counting, counting->code->routine_count) / page_bytes + 1) * page_bytes;
    if (!file_write(path, "", 0, error) ||
        (truncate(path, (off_t)bytes) != 0 && !fail_file(error, path, "grow", errno)))
        return false;
    g_autoptr(Executable) executable = counting_build(counting, path, bytes, error);
    if (!executable)
        return false;
    const Variant variant = executable_variant(executable, "counting");
    Probe probe;
    if (!trials_probe(trials, &variant, 0, &probe, error))
        return false;
    if (verdict_is_failure(probe.verdict))
        return fail_step(
            error, "the build that counts blocks failed (%s): %s; %s", verdict_name(probe.verdict), probe.detail,
            probe.verdict == VERDICT_TIMEOUT
                ? "it runs a few times slower, so raise --timeout"
                : "if the program depends on its own name, addresses or speed, --ignore the lines that do");
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (file)
        read_counters(counting, g_mapped_file_get_contents(file));
    return file != NULL;
}

const Profile *profile_take(Code *code, Trials *trials, GError **error)
{
    g_autoptr(ScratchFile) path = code->profile ? NULL : scratch_path("counters", error);
    if (!path)
        return code->profile;
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){NULL, g_new(size_t, code->routine_count), g_array_new(false, false, sizeof(unsigned)),
                         g_array_new(false, false, sizeof(GraphEdge))};
    g_autofree unsigned *columns = g_new0(unsigned, code->routine_count);
    g_autoptr(GArray) callers = g_array_new(false, true, sizeof(unsigned));
    Counting counting = {code, profile, 0, columns, callers};
    counting_number(&counting);
    if (run_counting(&counting, trials, path, error))
        code->profile = profile;
    else
        profile_free(profile);
    return code->profile;
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    g_free(profile->counts);
    g_free(profile->firsts);
    g_array_unref(profile->ran);
    g_array_unref(profile->calls);
    g_free(profile);
}

const BlockCount *profile_blocks(const Profile *profile, unsigned routine)
{
    return &profile->counts[profile->firsts[routine]];
}

guint64 block_count_taken(BlockCount count)
{
    return count.entered - MIN(count.fell, count.entered);
}
