/* The study of non-temporal stores, after Liu and Fan, "Reducing Cache Pollution at Compile Time with Static Reuse
 * Distance Analysis and Insertion of Non-temporal Memory Instructions". See docs/stream-study.md. */
#pragma once

#include "study/study.h"

extern const Study stream_study;

bool stream_study_run(const StudyRun *run, GError **error);
bool stream_study_report(const StudyReport *report, GError **error);

/* Whether a list of words with single spaces between them, which may be NULL, has this one. */
bool words_contain(const char *words, const char *word);
