/* The code of a kernel: its file and the few lines that call it, which is one unit. */
#include "base/files.h"
#include "layout/compiled.h"
#include "workload/driver.h"

typedef struct {
    Builder builder;
    const Kernel *kernel;
    char *runtime;
} KernelBuilder;

/* Trials build a kernel's variant from its text, so the "object" only holds that. */
static bool keep_text(G_GNUC_UNUSED const Builder *builder, G_GNUC_UNUSED unsigned unit, const char *text,
                      const char *object, GError **error)
{
    return scratch_write(object, text, -1, error);
}

static bool link_worker(const Builder *builder, G_GNUC_UNUSED const char *const *patches, const char *const *objects,
                        G_GNUC_UNUSED unsigned flags, Executable *executable, GError **error)
{
    const KernelBuilder *self = (const KernelBuilder *)builder;
    if (!(executable->assembly = file_read(objects[0], G_MAXINT, NULL, error)))
        return false;
    Variant variant = executable_variant(executable, NULL);
    variant.path = self->kernel->function->path;
    variant.toolchain = self->kernel->toolchain;
    g_autofree char *worker = driver_build(self->kernel, &variant, self->runtime, false, error);
    size_t bytes = 0;
    g_autofree char *contents = worker ? file_read(worker, G_MAXINT, &bytes, error) : NULL;
    return contents && scratch_write(executable->path, contents, (gssize)bytes, error);
}

static void builder_free(Builder *builder)
{
    g_free(((KernelBuilder *)builder)->runtime);
    g_free(builder);
}

Code *code_from_kernel(const Kernel *kernel, GError **error)
{
    g_autofree char *runtime = driver_build_runtime(kernel->toolchain, error);
    g_autofree char *path = runtime ? driver_compile(kernel, error) : NULL;
    g_autofree char *text = path ? assembly_file_text(path, error) : NULL;
    if (!text)
        return NULL;
    KernelBuilder *self = g_new(KernelBuilder, 1);
    *self = (KernelBuilder){{keep_text, link_worker, builder_free, false}, kernel, g_steal_pointer(&runtime)};
    Code *code = code_new(&self->builder, (const char *[]){text, NULL}, error);
    if (code)
        code_find_pointers(code);
    return code;
}
