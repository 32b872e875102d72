/* A suite: the INI file that gives a study its workloads, strategies, and sizes per profile. See docs/suites.md. */
#pragma once

#include "strategy/strategy.h"
#include "workload/program.h"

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
    char *order;           /* of its loops, as kernel_reordered_text takes it; or NULL */
    bool is_disjoint;      /* its array parameters are declared restrict before it is used */
    GHashTable *flags;     /* the study's own: name -> value or NULL */
    Kernel *kernel;        /* these two come with suite_load_kernels */
    char *checksum;        /* of the source and its headers */
    unsigned shard;        /* that measures it, from 1; 0 in a run that is not split */

    /* In a study of programs, `file` lists the sources, `set` is the rest of the line, and there is no kernel. */
    GHashTable *given; /* the line's flags under the chosen profile: name -> value or NULL */
    GStrv sources;
    Program *program; /* comes with suite_load_kernels; or else */
    char *skipped;    /* why not: what is missing, and how to get it */
} Workload;

typedef struct {
    char *name;
    unsigned line;
    char *says;
    char *paper; /* the paper's figure, in words; or NULL */
    char *rule;  /* as rule_parse reads it */
} Claim;

typedef struct Study Study;

/* A suite as it stands under one profile. */
typedef struct Suite {
    char *name; /* the file's, without .ini, as name_for_file spells it */
    char *path;
    const Study *study;
    char *title;
    char *note; /* said on each figure; or NULL */
    unsigned repeats;
    unsigned budget;            /* 0 for each strategy's default */
    const Caches *caches;       /* that models assume; borrowed, or NULL for this machine's */
    GArray *strategies;         /* const Strategy *; empty unless the study has strategies */
    GArray *workloads;          /* Workload */
    GHashTable *workload_names; /* a set: those of every profile */
    GHashTable *keys;           /* the study's own: name -> value or NULL */
    GArray *claims;             /* Claim */
    bool is_bundled;
    bool is_reduced; /* the suite scales by profile, and this is not the paper's */
} Suite;

/* The bundled suites' names, with spaces between them. */
char *suite_bundled_list(void);

/* The sources, with `all` spelled out as the matrix and the papers' suites, less any that are named beside it. */
GStrv suite_expand(const char *const *sources);

/* `source` is a file, or the name of a bundled suite. What is said of other profiles is checked too. */
Suite *suite_read(const char *source, Profile profile, GError **error);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* Loads every workload's kernel or program. An error names the suite's line too. The toolchain must outlive the suite.
 */
bool suite_load_kernels(Suite *suite, const Toolchain *toolchain, GError **error);

/* The name with a hyphen for all but letters, digits and _ . + and with an x before any other start. */
char *name_for_file(const char *name);
