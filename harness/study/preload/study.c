#include "study/preload/study.h"

#include "study/preload/measures.h"
#include "table/csv.h"

Table *preload_read_receipt(const Results *results, const char *suite, const char *workload)
{
    g_autofree char *path = results_raw_path(results, suite, workload);
    g_autoptr(Table) receipt = table_read(path, RECEIPT_COLUMNS, NULL);
    return receipt && table_row_count(receipt) == 1 ? g_steal_pointer(&receipt) : NULL;
}

bool preload_read_tables(const Results *results, const char *suite, ModelTables *tables, GError **error)
{
    *tables = model_tables_new();
    for (ModelTable t = 0; t < MODEL_TABLE_COUNT; t++) {
        const ModelTableForm *form = &MODEL_TABLE_FORMS[t];
        g_autofree char *name = g_strdup_printf("%s-%s.csv", suite, form->name);
        g_autoptr(Table) stored = results_table(results, name, form->columns, form->numbers, error);
        if (!stored)
            return false;
        /* In the suite's order, whichever finished first. */
        for (size_t w = 0; w < table_row_count(results->workloads); w++) {
            const char *workload = table_text(results->workloads, w, "workload");
            g_autoptr(Table) receipt = g_str_equal(table_text(results->workloads, w, "suite"), suite)
                                           ? preload_read_receipt(results, suite, workload)
                                           : NULL;
            for (size_t row = 0; receipt && row < table_row_count(stored); row++)
                if (g_str_equal(table_text(stored, row, "workload"), workload))
                    table_copy_row(tables->of[t], stored, row);
        }
    }
    return true;
}

static bool are_queues(const char *value, GError **error)
{
    g_autoptr(GArray) queues = queues_parse(value, error);
    return queues != NULL;
}

static const StudyKey keys[] = {
    {.name = "machine"},
    {"queues", DEFAULT_QUEUES, are_queues},
    {0},
};

static const StudyKey flags[] = {
    {.name = "generator"},
    {0},
};

static bool accepts(const Suite *suite, const Workload *workload, GError **error)
{
    (void)suite;
    if (g_hash_table_lookup(workload->flags, "generator") &&
        (workload->kernel || g_hash_table_contains(workload->given, "stdin")))
        return fail_input(error, "--generator makes a program's stdin, so it goes with neither --stdin nor --set; "
                                 "leave one out");
    return !workload->given ||
           !(g_hash_table_contains(workload->given, "ignore") || g_hash_table_contains(workload->given, "libs")) ||
           fail_input(error, "the VLIW model links only its own C library and compares all output; leave out --libs "
                             "and --ignore");
}

#define CYCLE_SUM "cycles,calc,dcache,icache,interlock,branch"
#define LOAD_FIGURES "loads,misses,static_distance,dynamic_distance,overlap,normalised_distance"

/* The model has its own compiler and C library, so the host's do not matter. */
#define BASIS "llvm,sources,cflags"

static const StudyTable tables[] = {
    {.file = "SUITE-cycles.csv",
     .keys = "workload,variant,queue",
     .simulated = CYCLE_SUM ",operations,code_bytes,spills,spills_run,scheduled_for," LOAD_FIGURES,
     .basis = BASIS,
     .sum = CYCLE_SUM},
    {.file = "SUITE-functions.csv",
     .keys = "workload,variant,function,queue",
     .simulated = CYCLE_SUM ",spills," LOAD_FIGURES,
     .basis = BASIS},
    {.file = "SUITE-loads.csv",
     .keys = "workload,variant,function,file,line,queue",
     .simulated = "dcache,extra_cycles,prefetch_bytes," LOAD_FIGURES,
     .basis = BASIS},
    {.file = "SUITE-distances.csv",
     .keys = "workload,variant,queue,from_cycles",
     .simulated = "to_cycles,static_loads,dynamic_loads",
     .basis = BASIS},
    {0},
};

const Study preload_study = {
    .name = "preload",
    .has_programs = true,
    .has_kernels_too = true,
    .keys = keys,
    .flags = flags,
    .measures = PRELOAD_MEASURES,
    .check_argument = preload_check_argument,
    .rests_on = preload_rests_on,
    .accepts = accepts,
    .tables = tables,
    .run = preload_study_run,
    .report = preload_study_report,
};
