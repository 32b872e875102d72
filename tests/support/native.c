#include "support/native.h"

#include "base/process.h"
#include "support/laid_out.h"
#include "support/support.h"
#include "toolchain/build.h"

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

void need_emulated_aarch64(void)
{
#ifdef __aarch64__
    skip();
#endif
    need_program("aarch64-linux-gnu-gcc");
    need_program("qemu-aarch64");
}

char *native_output(Target target, const char *text, const char *flags)
{
    const bool is_host = target == TARGET_HOST;
    g_autoptr(GError) error = NULL;
    g_autoptr(Toolchain) toolchain = toolchain_new(is_host ? g_getenv("CACHETRIAL_TEST_CC") : "aarch64-linux-gnu-gcc",
                                                   flags, is_host ? NULL : "-static", &error);
    g_autofree char *program = toolchain ? toolchain_build(toolchain, &(BuildRequest){.text = text}, &error) : NULL;
    assert_no_error(error);
    const char *argv[] = {"qemu-aarch64", program, NULL};
    char *output = process_output(&(ProcessRequest){.argv = argv + is_host}, &error);
    assert_no_error(error);
    return output;
}

char *native_counting_streams(const char *text)
{
    GString *counting = g_string_new(text);
    g_string_replace(counting, "__SIZE_TYPE__ bytes)\n{", "__SIZE_TYPE__ bytes)\n{ streamed_bytes += bytes;", 0);
    g_string_replace(counting, "cachetrial_fence(void)\n{", "cachetrial_fence(void)\n{ fences++;", 0);
    g_string_prepend(counting, "unsigned long streamed_bytes, fences;\n");
    return g_string_free(counting, false);
}
