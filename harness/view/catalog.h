/* The variables, lines and functions of a page. It is told of them all and writes only those that miss most or that
 * some view refers to, which keeps the page of a large program small. For this folder only. */
#pragma once

#include "trace/variable.h"
#include "workload/program.h"

/* Of each level: accesses, misses and the four kinds; or samples, events, timed samples and cycles. */
enum { COUNTS_PER_LEVEL = 6, MOST_LISTED_VARIABLES = 100, MOST_LISTED_LINES = 500 };

typedef struct Catalog Catalog;

Catalog *catalog_new(unsigned levels);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* Variables are numbered from 0 as they are added, and come before their uses. It borrows the strings and `data`. */
void catalog_add_variable(Catalog *catalog, const DataVariable *data, const char *label);
void catalog_add_use(Catalog *catalog, unsigned variable, const SourcePlace *place, const guint64 *counts);

/* Each writes, as a JSON value, the number by which the page will know it. A place without a line is null. */
void catalog_refer_to_variable(Catalog *catalog, GString *json, const char *key, unsigned variable);
void catalog_refer_to_place(Catalog *catalog, GString *json, const char *key, const SourcePlace *place);

/* Adds what misses most, and writes the member functions. A line that is first referred to after this is shown without
 * those round it. */
void catalog_list(Catalog *catalog, GString *json);

/* Writes the members variables, lines and files, after the last reference. `program` is as for excerpts_new. */
void catalog_write(Catalog *catalog, GString *json, const ProgramRequest *program);

void counts_write(GString *json, const char *key, const guint64 *counts, unsigned levels);
