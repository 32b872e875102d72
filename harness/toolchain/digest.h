/* Keys and fingerprints: a hash of a list of items, in which ("ab", "c") differs from ("a", "bc"). */
#pragma once

#include <glib.h>
#include <stdbool.h>

GChecksum *digest_new(void);

void digest_bytes(GChecksum *digest, const void *data, size_t bytes);
void digest_text(GChecksum *digest, const char *text);          /* NULL is empty */
void digest_words(GChecksum *digest, const char *const *words); /* ended by NULL; NULL is none */

/* Adds a regular file's contents. False, and nothing added, if there is none to read. */
bool digest_file(GChecksum *digest, const char *path);

/* 32 hexadecimal digits. */
char *digest_finish(GChecksum *digest);
