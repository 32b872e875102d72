/* Executables from changed assembly, as compiled.h declares. */
#include "base/files.h"
#include "layout/binary.h"
#include "layout/compiled.h"

#include <errno.h>
#include <glib/gstdio.h>

void executable_free(Executable *executable)
{
    if (!executable)
        return;
    scratch_file_free(executable->path);
    g_free(executable->command);
    g_free(executable->assembly);
    g_free(executable);
}

bool executable_save(const Executable *executable, const char *path, GError **error)
{
    size_t bytes = 0;
    g_autofree char *contents = file_read(executable->path, G_MAXINT, &bytes, error);
    GStatBuf status;
    if (!contents || !file_write(path, contents, (gssize)bytes, error))
        return false;
    /* Whoever may read it may run it. */
    return g_stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
           chmod(path, status.st_mode | (status.st_mode & 0444) >> 2) == 0 ||
           fail_file(error, path, "make it executable", errno);
}

Variant executable_variant(const Executable *executable, const char *name)
{
    return (Variant){.name = name,
                     .command = executable->command,
                     .text = executable->assembly,
                     .is_assembly = executable->assembly != NULL};
}

void scratch_file_free(ScratchFile *path)
{
    if (path)
        folder_remove(path);
    g_free(path);
}

typedef struct {
    const Code *code;
    const GPtrArray *texts;
    const unsigned *units;
    GPtrArray *objects;
    GError *error; /* the first */
} Assembling;

static void assemble_job(size_t index, void *data)
{
    Assembling *all = data;
    const Builder *builder = all->code->builder;
    const char *text = all->texts->pdata[index];
    if (!text || g_atomic_pointer_get(&all->error))
        return;
    GError *error = NULL;
    char *object = all->objects->pdata[index] = scratch_path("unit.o", &error);
    if (object)
        builder->assemble(builder, all->units ? all->units[index] : (unsigned)index, text, object, &error);
    if (error && !g_atomic_pointer_compare_and_exchange(&all->error, NULL, error))
        g_error_free(error);
}

GPtrArray *code_assemble(const Code *code, const GPtrArray *texts, const unsigned *units, GError **error)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new_null_terminated(1, (GDestroyNotify)scratch_file_free, true);
    g_ptr_array_set_size(objects, (int)texts->len);
    Assembling all = {code, texts, units, objects, NULL};
    process_parallel(texts->len, assemble_job, &all, NULL, NULL);
    if (!all.error)
        return g_steal_pointer(&objects);
    g_propagate_error(error, all.error);
    return NULL;
}

Executable *code_link(const Code *code, const GPtrArray *patches, const GPtrArray *objects, unsigned flags,
                      GError **error)
{
    g_autofree const char **paths = g_new0(const char *, code->unit_count + 1);
    for (unsigned u = 0; u < code->unit_count; u++)
        paths[u] = objects->pdata[u] ? objects->pdata[u] : code->units[u].object;
    g_autoptr(Executable) executable = g_new0(Executable, 1);
    if (!(executable->path = scratch_path("program", error)) ||
        !code->builder->link(code->builder, patches ? (const char *const *)patches->pdata : NULL, paths, flags,
                             executable, error))
        return NULL;
    g_autoptr(Binary) binary = binary_open(executable->path, error);
    if (!binary)
        return NULL;
    executable->text_bytes = binary_text_bytes(binary);
    return g_steal_pointer(&executable);
}

Executable *code_build(const Code *code, const GPtrArray *texts, unsigned flags, GError **error)
{
    g_autoptr(GPtrArray) objects = code_assemble(code, texts, NULL, error);
    return objects ? code_link(code, NULL, objects, flags, error) : NULL;
}

GPtrArray *code_no_texts(const Code *code)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(texts, (int)code->unit_count);
    return texts;
}
