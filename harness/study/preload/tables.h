/* What sweeps on the VLIW model come to, as tables. The study and `cachetrial preload` both write these, and draw their
 * figures from them. docs/preload.md has the columns. */
#pragma once

#include "strategy/preload_sweep.h"
#include "table/table.h"

/* Cycles has every queue, and the others the one that was scheduled for. */
typedef enum { MODEL_CYCLES, MODEL_FUNCTIONS, MODEL_LOADS, MODEL_DISTANCES, MODEL_TABLE_COUNT } ModelTable;

typedef struct {
    const char *name, *columns;
    const char *numbers; /* the columns that hold them */
} ModelTableForm;

extern const ModelTableForm MODEL_TABLE_FORMS[MODEL_TABLE_COUNT];

enum { PART_COUNT = 5 };
extern const char *const PART_NAMES[PART_COUNT];

typedef struct {
    Table *of[MODEL_TABLE_COUNT];
} ModelTables;

ModelTables model_tables_new(void);
void model_tables_clear(ModelTables *tables);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ModelTables, model_tables_clear)

void model_tables_add(ModelTables *tables, const char *workload, const Sweep *sweep);

/* A cell of the cycles table; NAN if there is no such row. */
double model_cycles(const ModelTables *tables, const char *workload, const char *variant, double queue,
                    const char *column);

/* The values of a column of the cycles table, each once and as they first appear. */
GPtrArray *model_values(const ModelTables *tables, const char *column);

/* The queue that the workloads were scheduled for; NAN if there are none. */
double model_chosen_queue(const ModelTables *tables);
