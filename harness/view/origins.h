/* Files that only #line directives name, as those that an amalgamation was made from. For this folder only. */
#pragma once

#include "workload/program.h"

typedef struct Origins Origins;

/* Searches the program's sources and headers. */
Origins *origins_find(const ProgramRequest *request);
void origins_free(Origins *origins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Origins, origins_free)

/* The text of the file at that path, with empty lines for those that no source has; NULL if no directive names it. */
char *origins_text(const Origins *origins, const char *path);
