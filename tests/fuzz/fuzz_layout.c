#include "fuzz/fuzz.h"
#include "layout/layout.h"

static char *saved(const Layout *layout)
{
    static char *path;
    if (!path)
        path = scratch_path("layout", NULL);
    unlink(path);
    g_assert_true(layout_save(layout, path, NULL));
    return file_read(path, G_MAXINT, NULL, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Layout) layout = layout_load(fuzz_file(data, size), &error);
    if (!fuzz_check(layout != NULL, error))
        return 0;
    g_autofree char *text = saved(layout);
    g_autoptr(Layout) again = layout_load(fuzz_file(text, strlen(text)), NULL);
    g_assert_nonnull(again);
    g_autofree char *text_again = saved(again);
    g_assert_cmpstr(text, ==, text_again);
    return 0;
}
