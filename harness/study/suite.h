/* A suite: the INI file that gives a study its workloads, strategies, and sizes per profile. See docs/suites.md. */
#pragma once

#include "strategy/strategy.h"

typedef enum { PROFILE_SMOKE, PROFILE_STANDARD, PROFILE_PAPER, PROFILE_COUNT } Profile;

const char *profile_name(Profile profile);
bool profile_parse(const char *name, Profile *profile, GError **error);

typedef struct {
    char *name;
    unsigned line;
    char *file;            /* as the suite spells it */
    char *path;            /* absolute; NULL for a bundled kernel until it is loaded */
    char *function, *init; /* or NULL */
    char *set;             /* under the chosen profile; or NULL */
    Kernel *kernel;        /* these two come with suite_load_kernels */
    char *checksum;        /* of the source and its headers */
} Workload;

typedef struct Study Study;

/* A suite as it stands under one profile. */
typedef struct {
    char *name; /* the file's, without .ini, as name_for_file spells it */
    char *path;
    const Study *study;
    char *title;
    char *note; /* said on each figure; or NULL */
    unsigned repeats;
    unsigned budget;    /* 0 for each strategy's default */
    GArray *strategies; /* const Strategy * */
    GArray *workloads;  /* Workload */
} Suite;

/* `source` is a file, or the name of a bundled suite. What is said of other profiles is checked too. */
Suite *suite_read(const char *source, Profile profile, GError **error);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* Parses every workload's kernel. An error names the suite's line too. The toolchain must outlive the suite. */
bool suite_load_kernels(Suite *suite, const Toolchain *toolchain, GError **error);

/* The name with a hyphen for all but letters, digits and _ . + and with an x before any other start. */
char *name_for_file(const char *name);
