/* checksums.csv: what each table of a run held when the run last wrote. It shows an edit that nothing else contradicts.
 * It is no signature, since anyone can seal a folder again. */
#pragma once

#include "table/table.h"

#define SEAL_FILE "checksums.csv"
#define SEAL_COLUMNS "file,rows,checksum"

/* The sorted paths, within a run's folder, of its tables other than the seal and its shards' own. A packed one goes by
 * its plain name. */
GPtrArray *seal_files(const char *folder);

/* The same whatever the order of rows and columns, and however a spreadsheet spells the numbers. */
char *seal_checksum(const Table *table);

bool seal_write(const char *folder, GError **error);
