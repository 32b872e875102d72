#include "base/resource.h"

#include "base/files.h"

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

char *resource_unpack(const char *prefix, GError **error)
{
    g_auto(GStrv) resources = resource_list(prefix);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; resources[i]; i++)
        g_checksum_update(checksum, (const guchar *)resource_text(resources[i]), -1);
    g_autofree char *root =
        g_strdup_printf("%s/cachetrial/bundled/%.16s", g_get_user_cache_dir(), g_checksum_get_string(checksum));
    for (size_t i = 0; resources[i]; i++) {
        g_autofree char *path = g_build_filename(root, resources[i], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *present = file_read(path, strlen(resource_text(resources[i])), NULL, NULL);
        if (g_strcmp0(present, resource_text(resources[i])) != 0 &&
            !(folder_create(folder, error) && file_write(path, resource_text(resources[i]), -1, error)))
            return NULL;
    }
    return g_canonicalize_filename(prefix, root);
}
