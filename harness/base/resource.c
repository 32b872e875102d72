#include "base/resource.h"

#include <string.h>

/* Assembled by mk/embed.sh: each file's path and text, sorted by path and ended by NULL. */
extern const char *const embedded_files[][2];

const char *resource_text(const char *path)
{
    for (size_t i = 0; embedded_files[i][0]; i++)
        if (strcmp(embedded_files[i][0], path) == 0)
            return embedded_files[i][1];
    return NULL;
}

GStrv resource_list(const char *prefix)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (size_t i = 0; embedded_files[i][0]; i++)
        if (g_str_has_prefix(embedded_files[i][0], prefix))
            g_strv_builder_add(paths, embedded_files[i][0]);
    return g_strv_builder_end(paths);
}
