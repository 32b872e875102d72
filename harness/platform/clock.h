/* The clock that times trials. */
#pragma once

/* The kernel's name for its source, such as "tsc"; empty if it does not tell. The caller frees it. */
char *clock_source(void);

/* The least time that it can tell apart, which covers both its tick and the cost of reading it. */
double clock_resolution_seconds(void);
