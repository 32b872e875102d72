/* Which build of the program this is. */
#pragma once

#define CACHETRIAL_VERSION "0.1.0"

/* The commit it was built from, with "-dirty" after uncommitted changes; empty if not built from a git clone. */
const char *version_commit(void);
