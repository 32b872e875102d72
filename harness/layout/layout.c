#include "base/files.h"
#include "layout/placement.h"

#include <string.h>

enum { PROFILE_LIMIT_BYTES = 256 << 20 };

static void placement_clear(void *data)
{
    Placement *placement = data;
    g_free(placement->name);
    g_clear_pointer(&placement->steps, g_array_unref);
}

static void profile_file_clear(void *data)
{
    g_free(((ProfileFile *)data)->name);
    g_bytes_unref(((ProfileFile *)data)->contents);
}

Layout *layout_empty(void)
{
    Layout *layout = g_new0(Layout, 1);
    layout->profile = g_array_new(false, false, sizeof(ProfileFile));
    layout->placements = g_array_new(false, false, sizeof(Placement));
    g_array_set_clear_func(layout->profile, profile_file_clear);
    g_array_set_clear_func(layout->placements, placement_clear);
    return layout;
}

Layout *layout_new(const Code *code)
{
    Layout *layout = layout_empty();
    layout->digest = g_strdup(code->digest);
    return layout;
}

void layout_free(Layout *layout)
{
    if (!layout)
        return;
    g_array_unref(layout->placements);
    g_array_unref(layout->profile);
    g_free(layout->recipe_digest);
    g_free(layout->digest);
    g_free(layout->path);
    g_free(layout);
}

Placement *layout_add(Layout *layout, const Routine *routine)
{
    const Placement placement = {.unit = routine->unit,
                                 .function = routine->index,
                                 .name = g_strdup(routine->function->name),
                                 .alignment = routine->function->alignment};
    g_array_append_val(layout->placements, placement);
    return &g_array_index(layout->placements, Placement, layout->placements->len - 1);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const ProfileFile *)left)->name, ((const ProfileFile *)right)->name);
}

bool layout_set_recipe(Layout *layout, const Code *code, const Code *recompiled, const Recipe *recipe,
                       const char *profile, GError **error)
{
    g_free(layout->digest);
    layout->digest = g_strdup(code->digest);
    layout->recipe = recipe;
    layout->recipe_digest = g_strdup(recompiled->digest);
    if (!recipe->uses_profile)
        return true;
    g_autoptr(GDir) listing = g_dir_open(profile, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_suffix(name, ".profraw"))
            continue;
        g_autofree char *path = g_build_filename(profile, name, NULL);
        size_t bytes = 0;
        char *contents = file_read(path, PROFILE_LIMIT_BYTES, &bytes, error);
        if (!contents)
            return false;
        g_array_append_vals(layout->profile, &(ProfileFile){g_strdup(name), g_bytes_new_take(contents, bytes)}, 1);
    }
    g_array_sort(layout->profile, by_name);
    return listing != NULL;
}

static bool refuse(const Layout *layout, const char *reason, GError **error)
{
    return fail_input(error,
                      "%s: %s; give the sources, compiler and flags that it was saved with, or search again without "
                      "--apply",
                      layout->path ? layout->path : "the layout", reason);
}

static Code *recompile(const Layout *layout, const Code *code, Progress *progress, GError **error)
{
    g_autofree char *folder = scratch_path("profile", error);
    if (!folder || !folder_create(folder, error))
        return NULL;
    for (unsigned i = 0; i < layout->profile->len; i++) {
        const ProfileFile *file = &g_array_index(layout->profile, ProfileFile, i);
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        if (!file_write(path, g_bytes_get_data(file->contents, NULL), (gssize)g_bytes_get_size(file->contents), error))
            return NULL;
    }
    g_autoptr(Code) recompiled = code_from_recipe(code->program, layout->recipe, folder, 0, progress, error);
    if (!recompiled || g_str_equal(recompiled->digest, layout->recipe_digest))
        return g_steal_pointer(&recompiled);
    refuse(layout, "the compiler makes other code of its profile now", error);
    return NULL;
}

static const char *placement_fault(const Placement *placement, const Code *code, bool *is_placed)
{
    const CodeUnit *unit = placement->unit < code->unit_count ? &code->units[placement->unit] : NULL;
    if (!unit || placement->function >= unit->assembly->function_count ||
        unit->routines[placement->function] == ASM_NONE ||
        !g_str_equal(unit->assembly->functions[placement->function].name, placement->name))
        return "the program has no such function";
    const AsmFunction *function = &unit->assembly->functions[placement->function];
    const unsigned routine = unit->routines[placement->function];
    if (is_placed[routine])
        return "it is placed twice";
    is_placed[routine] = true;
    if (!placement->steps)
        return placement->gap_bytes > 0 && function->is_fragment ? "a cold part takes no gap" : function->fixed;
    return asm_steps_fault(unit->assembly, function, (const AsmStep *)placement->steps->data, placement->steps->len,
                           placement->hot_count);
}

static bool check_placements(const Layout *layout, const Code *code, GError **error)
{
    g_autofree bool *is_placed = g_new0(bool, code->routine_count);
    for (unsigned i = 0; i < layout->placements->len; i++) {
        const Placement *placement = &g_array_index(layout->placements, Placement, i);
        const char *fault = placement_fault(placement, code, is_placed);
        if (fault) {
            g_autofree char *reason = g_strdup_printf("%s cannot be placed so: %s", placement->name, fault);
            return refuse(layout, reason, error);
        }
    }
    return true;
}

static Executable *copy_original(const Code *code, GError **error)
{
    const Executable *original = code->original;
    g_autoptr(Executable) copy = g_new(Executable, 1);
    *copy = (Executable){scratch_path("program", error), original->text_bytes, NULL, g_strdup(original->assembly)};
    if (!copy->path || !executable_save(original, copy->path, error))
        return NULL;
    copy->command = code->program ? program_command(code->program, copy->path, NULL) : NULL;
    return g_steal_pointer(&copy);
}

Executable *layout_apply(const Layout *layout, Code *code, Progress *progress, GError **error)
{
    if (!g_str_equal(layout->digest, code->digest) || (layout->recipe && !code->program)) {
        refuse(layout, "it was saved for other code", error);
        return NULL;
    }
    if (!layout->recipe && layout->placements->len == 0)
        return copy_original(code, error);
    g_autoptr(Code) recompiled = layout->recipe ? recompile(layout, code, progress, error) : NULL;
    const Code *placed = layout->recipe ? recompiled : code;
    return placed && check_placements(layout, placed, error) ? layout_finish(layout, placed, error) : NULL;
}
