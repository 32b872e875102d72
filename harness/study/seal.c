#include "study/seal.h"

#include "base/files.h"
#include "base/words.h"
#include "study/shard.h"
#include "table/csv.h"

static void add_files(GPtrArray *files, const char *root, const char *within)
{
    g_autofree char *path = g_build_filename(root, within, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(within, name, NULL), *whole = g_build_filename(root, file, NULL);
        if (*name == '.' || g_str_equal(file, SHARDS_FOLDER))
            continue;
        if (g_file_test(whole, G_FILE_TEST_IS_DIR)) {
            if (!g_file_test(whole, G_FILE_TEST_IS_SYMLINK))
                add_files(files, root, file);
            continue;
        }
        if (g_str_has_suffix(file, PACKED_SUFFIX))
            file[strlen(file) - strlen(PACKED_SUFFIX)] = '\0';
        if (g_str_has_suffix(file, ".csv") && !g_str_equal(file, SEAL_FILE))
            g_ptr_array_add(files, g_steal_pointer(&file));
    }
}

GPtrArray *seal_files(const char *folder)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    add_files(files, folder, "");
    g_ptr_array_sort(files, words_order);
    return files;
}

char *seal_checksum(const Table *table)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < table_column_count(table); i++)
        g_ptr_array_add(columns, g_strdup(table_column_name(table, i)));
    g_ptr_array_sort(columns, words_order);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = 0; row < table_row_count(table); row++) {
        GString *line = g_string_new(NULL);
        for (guint i = 0; i < columns->len; i++)
            if (*table_text(table, row, columns->pdata[i]))
                table_append_plain(
                    table, row, columns->pdata[i],
                    g_string_append_c(g_string_append(g_string_append_c(line, '\t'), columns->pdata[i]), '='));
        g_ptr_array_add(lines, g_string_free(line, false));
    }
    g_ptr_array_sort(lines, words_order);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < lines->len; i++)
        g_checksum_update(digest, lines->pdata[i], (gssize)strlen(lines->pdata[i]) + 1);
    return g_strconcat("sha256:", g_checksum_get_string(digest), NULL);
}

bool seal_write(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) files = seal_files(folder);
    g_autoptr(Table) seal = table_new(SEAL_COLUMNS);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(folder, files->pdata[i], NULL);
        /* What is no table, such as a file of the user's own, must not stop a run. */
        g_autoptr(Table) table = table_read(path, NULL, NULL);
        if (!table)
            continue;
        g_autofree char *checksum = seal_checksum(table);
        table_add_row(seal);
        table_set_text(seal, "file", files->pdata[i]);
        table_set_integer(seal, "rows", (gint64)table_row_count(table));
        table_set_text(seal, "checksum", checksum);
    }
    g_autofree char *path = g_build_filename(folder, SEAL_FILE, NULL);
    return table_update(seal, path, error);
}
