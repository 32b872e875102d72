/* Text files that are kept with gzip. */
#include "base/files.h"

#include <gio/gio.h>

char *file_read_packed(const char *path, size_t limit_bytes, GError **error)
{
    g_autofree char *packed = g_strconcat(path, PACKED_SUFFIX, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) || !g_file_test(packed, G_FILE_TEST_EXISTS))
        return file_read_text(path, limit_bytes, error);
    size_t bytes = 0;
    g_autofree char *contents = file_read(packed, limit_bytes, &bytes, error);
    if (!contents)
        return NULL;
    g_autoptr(GInputStream) source = g_memory_input_stream_new_from_data(contents, (gssize)bytes, NULL);
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GInputStream) stream = g_converter_input_stream_new(source, G_CONVERTER(gzip));
    g_autoptr(GString) text = g_string_new(NULL);
    char block[1 << 16];
    gssize count;
    while ((count = g_input_stream_read(stream, block, sizeof block, NULL, NULL)) > 0 && text->len <= limit_bytes)
        g_string_append_len(text, block, count);
    if (count == 0)
        return g_string_free(g_steal_pointer(&text), false);
    fail_input(error, "%s: it is damaged, or too large when unpacked; restore the file", packed);
    return NULL;
}

bool file_write_packed(const char *path, const char *text, GError **error)
{
    g_autofree char *packed = g_strconcat(path, PACKED_SUFFIX, NULL);
    g_autoptr(GOutputStream) sink = g_memory_output_stream_new_resizable();
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(sink, G_CONVERTER(gzip));
    return g_output_stream_write_all(stream, text, strlen(text), NULL, NULL, error) &&
           g_output_stream_close(stream, NULL, error) &&
           file_write(packed, g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(sink)),
                      (gssize)g_memory_output_stream_get_data_size(G_MEMORY_OUTPUT_STREAM(sink)), error);
}
