/* The build cache's files. A recipe is the key of everything that is known before compiling. Under it is kept the list
 * of headers that the compiler then read, and the product under a key of the recipe and those headers' contents. Every
 * file appears by renaming, so there are no locks and a kill leaves nothing half written. */
#pragma once

#include "base/error.h"

/* Containers often have no home to write to; it is then the scratch folder, and builds last as long as the process. */
char *store_folder(void);

/* The product of this recipe for the headers as they are now, or NULL. */
char *store_find(const char *recipe);

/* Copies a product in and returns its path. `started` is g_get_real_time from before the compiler read `headers`.
 * If the cache has no room, the copy is in the scratch folder. */
char *store_add(const char *recipe, GStrv headers, gint64 started, const char *product, GError **error);

/* The path of a copy in the scratch folder. */
char *store_copy_out(const char *product, GError **error);

/* Removes the files that were used longest ago until the rest fit. store_add does so now and then, to 512 MiB. */
void store_trim(size_t limit_bytes);
