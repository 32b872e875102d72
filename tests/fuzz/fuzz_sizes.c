/* --set, from its text to the shapes of a kernel's arrays. */
#include "fuzz/fuzz.h"
#include "workload/kernel_parts.h"

static const char SOURCE[] = "void f(int n, long m, unsigned char c, unsigned long u, float x, double y,\n"
                             "       double a[n][m], float *b, short *p)\n"
                             "{\n"
                             "    for (int i = 0; i < n; i++)\n"
                             "        for (long j = c; j < m; j++)\n"
                             "            a[i][j] = x * b[i * m + j - 1] + y * p[u];\n"
                             "}\n";

static Kernel *kernel;
static Signature signature;

/* The last steps of kernel_load, which would spend nearly all its time parsing the same source again. */
static bool resize(const char *set, GError **error)
{
    for (unsigned a = 0; a < kernel->arguments->len; a++)
        g_clear_pointer(&g_array_index(kernel->arguments, Argument, a).value, g_free);
    g_clear_pointer(&kernel->settings, g_free);
    g_hash_table_remove_all(kernel->integers);
    kernel->bytes = 0;
    g_autofree long *lengths = g_new(long, kernel->arguments->len);
    return kernel_apply_settings(kernel, &signature, set, lengths, error) &&
           kernel_find_shapes(kernel, &signature, lengths, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!kernel) {
        const KernelRequest request = {.path = "f.c", .text = SOURCE, .set = "n=2,m=2,c=0,u=1,x=1,y=1"};
        kernel = kernel_load(&request, toolchain_new(NULL, NULL, NULL, NULL), NULL);
        signature = function_signature(kernel->function);
    }
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    const bool ok = resize(text, &error);
    if (!fuzz_check(ok, error))
        return 0;
    /* The canonical spelling means the same, though free memory may have shrunk since. */
    g_autofree char *settings = g_strdup(kernel->settings);
    g_assert_true(resize(settings, &error) ? g_str_equal(kernel->settings, settings)
                                           : strstr(error->message, "memory") != NULL);
    return 0;
}
