/* The search study's tables, and how each follows from the logs of executions. */
#pragma once

#include "study/tables.h"

extern const StudyTable SEARCH_TABLES[];
