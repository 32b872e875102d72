/* Runs side by side: tables for people and for programs, figures and a page. See docs/compare.md. */
#pragma once

#include "study/compare/runs.h"

typedef enum {
    PANEL_RUNS,
    PANEL_DIFFERENCES,
    PANEL_CLAIMS,
    PANEL_MATRIX,
    PANEL_RATES,
    PANEL_TRADE_OFF,
    PANEL_SPEEDUPS,
    PANEL_COUNT,
} PanelKind;

typedef struct {
    const char *name; /* of its files */
    const char *title;
    const char *legend; /* how to read the view; may be NULL */
    Table *tidy;        /* one observation a row */
    Table *view;        /* for people; it may have no rows */
} Panel;

typedef struct {
    const GPtrArray *runs;
    Panel panels[PANEL_COUNT];
    GPtrArray *warnings; /* sentences on what makes the runs less than comparable */
} Overview;

/* The runs must outlive it. */
Overview *overview_new(const GPtrArray *runs, GError **error);
void overview_free(Overview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overview, overview_free)

/* The error lists the names. */
bool panel_parse(const char *name, PanelKind *kind, GError **error);

/* Writes NAME.csv and NAME.tex for each panel, tables.tex, the figures and index.html. */
bool overview_write(const Overview *overview, const char *folder, Progress *progress, GError **error);
