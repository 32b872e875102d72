/* Lists of words that end in NULL, such as a command's. Wherever one is read it may be NULL, for an empty one. */
#pragma once

#include <glib.h>

/* A GStrv as a list that is only read, which C does not convert to by itself. */
static inline const char *const *words_of(GStrv words)
{
    return (const char *const *)words;
}

void words_add(GStrvBuilder *builder, const char *const *words);

/* For sorting and searching an array of words. */
int words_order(const void *left, const void *right);

/* Never NULL. */
GStrv words_copy(const char *const *words);

/* One line that a shell would split into these words, with quotes only where they are needed. */
char *words_quote(const char *const *words);
