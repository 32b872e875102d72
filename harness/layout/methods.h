/* Each method, for method.c. They start from a result that has the unchanged layout. */
#pragma once

#include "layout/method.h"
#include "layout/placement.h"

bool find_by_ga(const LayoutRequest *request, LayoutResult *result, GError **error);
bool find_by_coloring(const LayoutRequest *request, LayoutResult *result, GError **error);
bool find_by_padding(const LayoutRequest *request, LayoutResult *result, GError **error);
bool find_by_auto(const LayoutRequest *request, LayoutResult *result, GError **error);

/* Takes `layout`, whose placements are of `code`, as the result's, and builds it. */
bool result_adopt(LayoutResult *result, Layout *layout, const Code *code, GError **error);

/* Sets the detail, and returns true. */
bool result_describe(LayoutResult *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What a search has spent of the request's time and executions. */
typedef struct {
    const LayoutRequest *request;
    double start_seconds;
    unsigned executions;
} Spending;

Spending spending_start(const LayoutRequest *request);

/* The larger of the two shares, which may pass 1; 0 without a limit. */
double spending_share(const Spending *spending);

/* Infinite without a limit. */
double spending_seconds_left(const Spending *spending);
