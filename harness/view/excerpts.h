/* The source that a page shows: short files whole, and of long ones what surrounds the lines wanted. For this folder
 * only. */
#pragma once

#include "workload/program.h"

typedef struct Excerpts Excerpts;

/* `program` may be NULL. It is loaded only to look for a file that is not there. */
Excerpts *excerpts_new(const ProgramRequest *program);
void excerpts_free(Excerpts *excerpts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Excerpts, excerpts_free)

/* Returns the file's index in what will be written. */
unsigned excerpts_want(Excerpts *excerpts, const char *path, unsigned line, bool with_context);

/* An array of {name, problem, pieces}; a piece is its first line's number and then the lines. A file that cannot be
 * read has a problem, and the wanted lines without their text. */
void excerpts_write(Excerpts *excerpts, GString *json, const char *key);
