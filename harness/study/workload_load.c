#include "study/workloads.h"

#include "base/process.h"
#include "base/resource.h"
#include "workload/reorder.h"

enum { PREPROCESS_SECONDS = 60 };

char *bundled_unpack(const char *name, GError **error)
{
    g_autofree char *folder = resource_unpack(BUNDLED_KERNELS, error);
    return folder ? g_build_filename(folder, name, NULL) : NULL;
}

char *text_checksum(const char *text)
{
    g_autofree char *digits = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strconcat("sha256:", digits, NULL);
}

/* Of the text, which proposals copy, and of what the preprocessor makes of it, which takes in the headers. */
static char *source_checksum(const Workload *workload, const Toolchain *toolchain, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)(void *)toolchain->cc);
    g_strv_builder_addv(words, (const char **)(void *)toolchain->cflags);
    g_strv_builder_add_many(words, "-E", "-P", "-x", "c", workload->path, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    const ProcessRequest request = {.argv = (const char *const *)argv, .timeout_seconds = PREPROCESS_SECONDS};
    g_autofree char *expanded = process_output(&request, error);
    if (!expanded)
        return NULL;
    g_autofree char *both = g_strconcat(workload->kernel->function->text, expanded, NULL);
    return text_checksum(both);
}

/* The kernel's file with `restrict` on each array parameter that is declared as a[n] or *a and lacks it. */
static char *disjoint_text(const Kernel *kernel)
{
    const Function *function = kernel->function;
    const char *start = function->text + function->begin;
    g_autofree char *head = g_strndup(start, strcspn(start, "{"));
    for (guint i = 0; i < kernel->arguments->len; i++) {
        const Argument *argument = &g_array_index(kernel->arguments, Argument, i);
        if (!argument->is_array || argument->is_global)
            continue;
        g_autofree char *name = g_regex_escape_string(argument->name, -1);
        g_autofree char *pattern =
            g_strdup_printf("\\b%s\\s*\\[(?![^]]*restrict)|\\*(?:\\s*const\\b)?\\s*(?=%s\\s*[,)])", name, name);
        g_autoptr(GRegex) place = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        g_autofree char *before = head;
        head = g_regex_replace(place, before, -1, 0, "\\0 restrict ", 0, NULL);
    }
    return g_strdup_printf("%.*s%s%s", (int)function->begin, function->text, head, start + strcspn(start, "{"));
}

/* Loads the kernel again from `text`, which it frees. A NULL text is a failure that `error` already tells. */
static void reload(Workload *workload, KernelRequest request, char *text, GError **error)
{
    g_autoptr(Kernel) before = workload->kernel;
    request.text = text;
    workload->kernel = text ? kernel_load(&request, before->toolchain, error) : NULL;
    g_free(text);
    /* The work is the same, even if a test of the sizes round the new loops keeps it from being counted. */
    if (workload->kernel) {
        workload->kernel->operations = before->operations;
        workload->kernel->is_counted = before->is_counted;
    }
}

bool workload_load(Workload *workload, const Toolchain *toolchain, GError **error)
{
    if (!workload->path)
        workload->path = bundled_unpack(workload->file + strlen(BUNDLED), error);
    if (!workload->path)
        return false;
    const KernelRequest request = {
        .path = workload->path, .function = workload->function, .set = workload->set, .init = workload->init};
    workload->kernel = kernel_load(&request, toolchain, error);
    if (workload->kernel && workload->is_disjoint)
        reload(workload, request, disjoint_text(workload->kernel), error);
    if (workload->kernel && workload->order)
        reload(workload, request, kernel_reordered_text(workload->kernel, workload->order, error), error);
    workload->checksum = workload->kernel ? source_checksum(workload, toolchain, error) : NULL;
    return workload->checksum != NULL;
}
