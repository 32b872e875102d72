/* How much memory a trial can take without swapping or meeting the OOM killer. */
#pragma once

#include <stddef.h>

/* The least of what the machine has available and what our cgroups and resource limits leave. */
size_t memory_available_bytes(void);

/* The same without resource limits, from the proc and sys folders under `root`. */
size_t memory_available_under(const char *root);
