/* A run's figures and index.html, from its CSVs alone. */
#pragma once

#include "study/study.h"

#define REPORT_PAGE "index.html"

/* Under `results` and `plots`. It holds a folder for each profile. */
#define REFERENCE_FOLDER "reference"

/* Reads the folder `results` and writes the folder `plots`. Fills zeroed findings, which the caller clears. */
bool report_write(const char *results, const char *plots, Progress *progress, Findings *findings, GError **error);

/* The same findings, with nothing drawn or written. */
bool report_judge(const Results *results, Findings *findings, GError **error);

/* plots/RUN for results/RUN: under `out` if that is not NULL, or else beside `results`, or else in this folder. RUN may
 * be a reference, such as reference/paper. */
char *report_folder(const char *results, const char *out);
