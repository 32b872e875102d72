#include "toolchain/llvm.h"

#include <dlfcn.h>
#include <glib.h>
#include <llvm/Config/llvm-config.h>

static char *beside_library(const char *relative, GFileTest test)
{
    Dl_info library;
    if (!dladdr(dlsym(RTLD_DEFAULT, "LLVMContextCreate"), &library))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(library.dli_fname);
    g_autofree char *path = g_canonicalize_filename(relative, folder);
    return g_str_has_suffix(folder, "/lib") && g_file_test(path, test) ? g_steal_pointer(&path) : NULL;
}

char *llvm_own_clang(void)
{
    return beside_library("../bin/clang", G_FILE_TEST_IS_EXECUTABLE);
}

char *llvm_own_resources(void)
{
    return beside_library("clang/" G_STRINGIFY(LLVM_VERSION_MAJOR), G_FILE_TEST_IS_DIR);
}
