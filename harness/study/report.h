/* A run's figures and index.html, from its CSVs alone. */
#pragma once

#include "study/study.h"

#define REPORT_PAGE "index.html"

/* Reads the folder `results` and writes the folder `plots`. Fills zeroed findings, which the caller clears. */
bool report_write(const char *results, const char *plots, Progress *progress, Findings *findings, GError **error);

/* plots/RUN for results/RUN: under `out` if that is not NULL, or else beside `results`, or else in this folder. */
char *report_folder(const char *results, const char *out);
