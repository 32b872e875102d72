#include "support/made_up_run.h"

#include "study/matrix/study.h"
#include "study/report.h"
#include "study/seal.h"
#include "support/support.h"

enum { KERNELS = 4, ROUNDS = 10 };

static void add_trials(const char *folder, double speedup)
{
    static const char *const names[] = {"original", "tune/auto", "tune/eo", CONTROL_NAME};
    static const Role roles[] = {ROLE_BASELINE, ROLE_VARIANT, ROLE_VARIANT, ROLE_CONTROL};
    const double speedups[] = {1, speedup, 0.5, 1};
    g_autoptr(GString) csv =
        g_string_new("workload,variant,role,position,round,outcome,seconds,calls,fingerprint,detail\n");
    for (unsigned i = 0; i < KERNELS * ROUNDS * G_N_ELEMENTS(names); i++) {
        const unsigned place = i % G_N_ELEMENTS(names), round = i / G_N_ELEMENTS(names) % ROUNDS;
        const double luck = place == 0 ? 1 : round < 2 ? 0.99 : round < 4 ? 1.01 : 1;
        g_string_append_printf(csv, "m/k%zu,%s,%s,%u,%u,ok,%.17g,1,f,\n", 1 + i / G_N_ELEMENTS(names) / ROUNDS,
                               names[place], role_name(roles[place]), place, round + 1, luck / speedups[place]);
    }
    g_free(temp_file(folder, "trials.csv", csv->str));
}

static void add_inputs(const char *folder, MadeUpRun run)
{
    g_autoptr(GString) workloads = g_string_new(WORKLOAD_COLUMNS ",versions\nl,p,/home/someone/p.c,,,,,,x,naive\n");
    g_autoptr(GString) proposals = g_string_new("suite,workload,strategy,kind,detail,search_seconds,file,checksum\n");
    for (int k = 1; k <= KERNELS; k++) {
        g_string_append_printf(workloads, "m,k%d,k.c,f,,n=1,1000,2e9,x,\n", k);
        g_string_append_printf(proposals, "m,k%d,tune/auto,variant,,0,,\nm,k%d,tune/eo,variant,,0,,\n", k, k);
    }
    g_autofree char *manifest =
        g_strdup_printf("key,value\nformat,1\nmachine,%s\ncompiler,gcc 1\nprofile,standard\nlibc,1\n",
                        run.machine ? run.machine : "Abacus");
    g_autofree char *misses = g_strdup_printf(
        "workload,version,cache,level,variable,source,accesses,misses,cold,capacity,conflict,coherence,false_sharing\n"
        "p,naive,512:2:32,L1,(all),simulator,1000,70,%u,%u,0,0,0\np,naive,512:2:32,L1,b,simulator,500,70,70,0,0,0,0\n",
        run.cold, 70 - run.cold);
    const char *const files[][2] = {
        {"manifest.csv", manifest},
        {"suites.csv", SUITE_COLUMNS "\nm,matrix,M,,10,,tune/auto tune/eo\nl,locality,L,,10,,\n"},
        {"workloads.csv", workloads->str},
        {"proposals.csv", proposals->str},
        {"rules.csv", RULE_COLUMNS "\nm,doubles,It doubles.,,\"speedup(k1, tune/auto) > 2\",full\n"},
        {"l-misses.csv", misses},
        {"raw/l/p.csv", "version,cache,timed_cores,advice\nnaive,512:2:32,0,\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_free(temp_file(folder, files[i][0], files[i][1]));
}

void made_up_run_write(const char *folder, MadeUpRun run)
{
    g_autofree char *path = g_build_filename(folder, run.name, NULL);
    add_inputs(path, run);
    add_trials(path, run.speedup);
    g_autoptr(GError) error = NULL;
    g_autoptr(Results) results = results_read(path, &error);
    g_auto(Findings) findings = {0};
    assert_no_error(error);
    g_autoptr(GArray) judgements = trials_judge(results->log, NULL);
    g_autoptr(Matrix) matrix = matrix_new(results, "m", NULL);
    g_autoptr(Table) summary = judgements_table(judgements, NULL), cells = matrix_table(matrix);
    if (report_judge(results, &findings, &error) && results_write(results, "summary.csv", summary, &error) &&
        results_write(results, "m-cells.csv", cells, &error) &&
        results_write(results, "claims.csv", findings.claims, &error))
        seal_write(path, &error);
    assert_no_error(error);
}
