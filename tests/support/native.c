#include "support/native.h"

#include "support/support.h"

#include <dlfcn.h>
#include <string.h>

void *native_load(const char *path)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *script = g_strdup_printf("cc -w -ffp-contract=off -shared -fPIC %s -o native.so -lm", quoted);
    g_auto(CommandRun) run = run_shell(folder, script);
    assert_status(run, 0);
    g_autofree char *built = g_build_filename(folder, "native.so", NULL);
    void *library = dlopen(built, RTLD_NOW);
    assert_non_null(library);
    return library;
}

NativeFunction native_function(void *library, const char *name)
{
    const void *address = dlsym(library, name);
    assert_non_null(address);
    NativeFunction function = NULL;
    memcpy((void *)&function, (const void *)&address, sizeof function);
    return function;
}

char *native_counting_streams(const char *text)
{
    GString *counting = g_string_new(text);
    g_string_replace(counting, "__SIZE_TYPE__ bytes)\n{", "__SIZE_TYPE__ bytes)\n{ streamed_bytes += bytes;", 0);
    g_string_replace(counting, "cachetrial_fence(void)\n{", "cachetrial_fence(void)\n{ fences++;", 0);
    g_string_prepend(counting, "unsigned long streamed_bytes, fences;\n");
    return g_string_free(counting, false);
}
