/* Notices that files were saved. It looks at their names afresh each time, so it works however an editor saves (in
 * place, by rename, through a link) and on network and container mounts, where the kernel tells of no changes. */
#pragma once

#include <glib.h>

typedef struct Stamps Stamps;

Stamps *stamps_new(void);
void stamps_free(Stamps *stamps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stamps, stamps_free)

/* Remembers the file as it is now, unless it is already known. It need not exist. */
void stamps_add(Stamps *stamps, const char *path);
unsigned stamps_count(const Stamps *stamps);

/* A file that was written, replaced, created or removed since it was added or last asked about; or NULL. */
const char *stamps_changed(Stamps *stamps);
