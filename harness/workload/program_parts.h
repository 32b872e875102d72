/* What the files of program.h share. For this folder only. */
#pragma once

#include "workload/program.h"

/* A file of the request as we must name it. NULL stays NULL. */
char *program_path(const ProgramRequest *request, const char *name);

/* Fills in the units and their compilers. */
bool program_find_units(Program *program, const ProgramRequest *request, const char *const *cc,
                        const char *const *cflags, GError **error);

/* Writes the files of the program's Fortran modules, in dependency order, after which its units compile in any. */
bool program_make_modules(Program *program, GError **error);

/* Whether to count, for program_train. */
typedef enum { COUNTERS_OFF, COUNTERS_ON } ProgramCounters;

/* The unit's entry in program_compile's result. */
char *program_compile_unit(const Program *program, unsigned index, BuildKind kind, const ProgramExtras *extras,
                           ProgramCounters counters, GError **error);

/* As program_build. */
char *program_build_counting(const Program *program, const ProgramExtras *extras, ProgramCounters counters,
                             Progress *progress, GError **error);

/* Adds what makes a unit count or, with `profile`, follow the counts; and to `key`, those counts. */
void profile_add_flags(const Program *program, unsigned index, const char *profile, GStrvBuilder *flags,
                       GChecksum *key);
