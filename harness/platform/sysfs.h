/* The small text files of /proc and /sys. */
#pragma once

/* The text of `name` under `folder`, without the white space round it; empty if there is no such file. */
char *sysfs_read(const char *folder, const char *name);
