#pragma once

#include <stddef.h>

int bcmp(const void *left, const void *right, size_t bytes);
int strcasecmp(const char *left, const char *right);
int strncasecmp(const char *left, const char *right, size_t most);
