/* Which build of the program this is. */
#pragma once

#define CACHETRIAL_VERSION "0.1.0"

/* The commit it was built from, with "-dirty" after uncommitted changes; empty if the sources are
 * neither a git clone nor an archive of one. */
const char *version_commit(void);
