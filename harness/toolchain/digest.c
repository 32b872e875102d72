#include "toolchain/digest.h"

#include <string.h>

GChecksum *digest_new(void)
{
    return g_checksum_new(G_CHECKSUM_SHA256);
}

void digest_bytes(GChecksum *digest, const void *data, size_t bytes)
{
    g_checksum_update(digest, (const guchar *)&bytes, sizeof bytes);
    if (bytes > 0)
        g_checksum_update(digest, data, (gssize)bytes);
}

void digest_text(GChecksum *digest, const char *text)
{
    digest_bytes(digest, text, text ? strlen(text) : 0);
}

void digest_words(GChecksum *digest, const char *const *words)
{
    for (; words && *words; words++)
        digest_text(digest, *words);
    digest_text(digest, NULL);
}

bool digest_file(GChecksum *digest, const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (file)
        digest_bytes(digest, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return file != NULL;
}

char *digest_finish(GChecksum *digest)
{
    return g_strndup(g_checksum_get_string(digest), 32);
}
