/* Deciding a suite's claims and showing them: on the page, in the findings, and as rows of claims.csv. */
#pragma once

#include "study/study.h"

#define CLAIM_COLUMNS "suite,claim,says,paper,rule,measure,value,low,high,verdict,scale,figure,detail"

/* Decides the claims of the report's suite, if it has any, by handing `study` to its measures. Sums them up in the
 * findings and lists them on the page. Call it before study_figure, which shows each again beside its figure. The
 * intervals of one claim's conditions hold together at 95% confidence. While too little of the run is done to judge,
 * `study` is NULL and every claim is inconclusive. */
bool claims_decide(const StudyReport *report, const void *study, GError **error);

/* Puts the figure SUITE-KIND-DETAIL (`detail` may be NULL) on the page, with the claims that it shows. Returns the stem
 * to draw it at. Only for a report that has a folder for figures. */
char *study_figure(const StudyReport *report, const char *kind, const char *detail, const char *description);
