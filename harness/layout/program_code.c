/* The code of a program: as the user compiles it, or by a recipe. */
#include "assembly/edit.h"
#include "base/files.h"
#include "base/words.h"
#include "layout/binary.h"
#include "layout/recipe.h"

#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* gcc would otherwise shrink whatever the training run did not reach, which another input may live in. */
#define FOR_OTHER_INPUTS "-fprofile-partial-training"
#define MORE_INLINING "--param=max-inline-insns-auto=100", "--param=inline-unit-growth=100"

/* None changes the optimisation level, relaxes the arithmetic or drops any hardening. */
const Recipe RECIPES[] = {
    {"pgo-lto", "a profile-guided build of the whole program", true, true,
     WORDS("-fno-plt", FOR_OTHER_INPUTS, MORE_INLINING, "--param=hot-bb-count-ws-permille=1000",
           "-fno-reorder-blocks-and-partition"),
     WORDS("-fno-plt")},
    {"lto", "a build of the whole program at once", false, true, WORDS("-fno-plt", MORE_INLINING), WORDS("-fno-plt")},
    {"pgo", "a profile-guided build", true, false, WORDS("-fno-plt", FOR_OTHER_INPUTS), WORDS("-fno-plt")},
};
const unsigned RECIPE_COUNT = G_N_ELEMENTS(RECIPES);

const Recipe *recipe_find(const char *name)
{
    for (const Recipe *recipe = RECIPES; recipe < RECIPES + RECIPE_COUNT; recipe++)
        if (g_str_equal(recipe->name, name))
            return recipe;
    return NULL;
}

typedef struct {
    Builder builder;
    const Program *program;
    GStrv files;     /* for each of the program's units */
    GArray *origins; /* unsigned: the program's unit that each of ours stands for */
} ProgramBuilder;

static bool assemble(const Builder *builder, unsigned unit, const char *text, const char *object, GError **error)
{
    const ProgramBuilder *self = (const ProgramBuilder *)builder;
    return program_assemble(self->program, g_array_index(self->origins, unsigned, unit), text, object, error);
}

/* lld and mold do not know .text.sorted. */
static bool names_other_linker(const char *const *words)
{
    return g_strv_contains(words, "-fuse-ld=lld") || g_strv_contains(words, "-fuse-ld=mold");
}

static bool link_program(const Builder *builder, const char *const *patches, const char *const *objects, unsigned flags,
                         Executable *executable, GError **error)
{
    const ProgramBuilder *self = (const ProgramBuilder *)builder;
    const Program *program = self->program;
    g_autoptr(GStrvBuilder) inputs = g_strv_builder_new(), extras = g_strv_builder_new();
    words_add(inputs, patches);
    for (unsigned i = 0; i < program->unit_count; i++) {
        if (!program_unit_is_compiled(&program->units[i]))
            g_strv_builder_add(inputs, self->files[i]);
        else if (*objects)
            g_strv_builder_add(inputs, *objects++);
    }
    /* The last flag on stripping is the one that counts. */
    if (flags & LINK_MARKED)
        g_strv_builder_add(extras, "-Wl,--strip-debug");
    if (flags & LINK_SORTED && (names_other_linker(words_of(program->toolchain->cflags)) ||
                                names_other_linker(words_of(program->toolchain->libs))))
        g_strv_builder_add(extras, "-fuse-ld=bfd");
    g_auto(GStrv) files = g_strv_builder_end(inputs), words = g_strv_builder_end(extras);
    executable->command = program_command(program, executable->path, NULL);
    return program_link(program, words_of(files), words_of(words), executable->path, error);
}

static void builder_free(Builder *builder)
{
    ProgramBuilder *self = (ProgramBuilder *)builder;
    g_strfreev(self->files);
    g_array_unref(self->origins);
    g_free(self);
}

/* Takes the files. `whole` is the assembly of all the compiled units together, or NULL if the files hold each one's. */
static Code *code_from_files(const Program *program, GStrv files, const char *whole, GError **error)
{
    ProgramBuilder *self = g_new(ProgramBuilder, 1);
    *self = (ProgramBuilder){
        {assemble, link_program, builder_free, true}, program, files, g_array_new(false, false, sizeof(unsigned))};
    g_autoptr(GPtrArray) texts = g_ptr_array_new_null_terminated(1, g_free, true);
    for (unsigned i = 0; i < program->unit_count && !(whole && texts->len > 0); i++) {
        if (!program_unit_is_compiled(&program->units[i]))
            continue;
        char *text = whole ? g_strdup(whole) : assembly_file_text(files[i], error);
        if (!text) {
            builder_free(&self->builder);
            return NULL;
        }
        g_ptr_array_add(texts, text);
        g_array_append_val(self->origins, i);
    }
    Code *code = code_new(&self->builder, (const char *const *)texts->pdata, error);
    if (!code)
        return NULL;
    code->program = program;
    code_find_pointers(code);
    return code;
}

/* Its debug information points into objects that only the compiler's own link has. */
static char *read_without_debug(const char *path, const Program *program, GError **error)
{
    g_autofree char *text = assembly_file_text(path, error);
    if (!text)
        return NULL;
    g_autoptr(Assembly) assembly = assembly_read(text, program->toolchain->is_aarch64 ? ISA_AARCH64 : ISA_X86_64);
    g_autoptr(AsmEdit) edit = asm_edit_new(assembly);
    asm_edit_drop_debug(edit);
    return asm_edit_write(edit);
}

/* The assembly that link-time optimisation makes of these objects. */
static char *optimise_whole(const Program *program, const char *const *objects, const char *const *more_flags,
                            double deadline, GError **error)
{
    g_autofree char *folder = scratch_path("whole", error);
    if (!folder || !folder_create(folder, error))
        return NULL;
    const bool is_clang = program->toolchain->is_clang;
    g_autofree char *linked = g_build_filename(folder, "program", NULL);
    g_autofree char *assembly = g_strconcat(linked, is_clang ? "" : ".ltrans0.ltrans.s", NULL);
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    words_add(flags, is_clang ? WORDS("-flto=full", "-fuse-ld=bfd", "-Wl,-plugin-opt=emit-asm")
                              : WORDS("-flto", "-flto-partition=one", "-save-temps"));
    words_add(flags, more_flags);
    g_auto(GStrv) words = g_strv_builder_end(flags);
    char *text = program_link_until(program, objects, words_of(words), linked, deadline, error)
                     ? read_without_debug(assembly, program, error)
                     : NULL;
    folder_remove(folder);
    return text;
}

static bool check_one_optimiser(const Program *program, GError **error)
{
    for (const ProgramUnit *unit = program->units; unit < program->units + program->unit_count; unit++)
        if (program_unit_is_compiled(unit) && unit->toolchain->is_clang != program->toolchain->is_clang)
            return fail_step(error, "clang's code and gcc's or gfortran's cannot be optimised together; use --cc gcc");
    return true;
}

Code *code_from_recipe(const Program *program, const Recipe *recipe, const char *profile, double deadline,
                       Progress *progress, GError **error)
{
    if (recipe->uses_lto && !check_one_optimiser(program, error))
        return NULL;
    const double start = clock_seconds();
    const bool is_clang = program->toolchain->is_clang;
    const ProgramExtras extras = {!recipe->uses_lto ? NULL
                                  : is_clang        ? WORDS("-flto=full")
                                                    : WORDS("-flto"),
                                  recipe->gcc_flags, recipe->clang_flags, recipe->uses_profile ? profile : NULL,
                                  deadline};
    g_auto(GStrv) files =
        program_compile(program, recipe->uses_lto ? BUILD_OBJECT : BUILD_ASSEMBLY, &extras, progress, error);
    g_autofree char *whole = files && recipe->uses_lto
                                 ? optimise_whole(program, words_of(files),
                                                  is_clang ? recipe->clang_flags : recipe->gcc_flags, deadline, error)
                                 : NULL;
    if (!files || (recipe->uses_lto && !whole))
        return NULL;
    Code *code = code_from_files(program, g_steal_pointer(&files), whole, error);
    if (code)
        code->compile_seconds = clock_seconds() - start;
    return code;
}

/* Ours is optimised as one piece, and is not quite what the user's own link makes. */
static bool adopt_own_build(Code *code, Progress *progress, GError **error)
{
    g_autoptr(Executable) own = g_new0(Executable, 1);
    own->path = program_build(code->program, NULL, progress, error);
    g_autoptr(Binary) binary = own->path ? binary_open(own->path, error) : NULL;
    if (!binary)
        return false;
    own->command = program_command(code->program, own->path, NULL);
    own->text_bytes = binary_text_bytes(binary);
    executable_free(code->original);
    code->original = g_steal_pointer(&own);
    return true;
}

Code *code_from_program(const Program *program, Progress *progress, GError **error)
{
    if (!program->uses_lto)
        return code_from_recipe(program, &(Recipe){0}, NULL, 0, progress, error);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Code) code = code_from_recipe(program, &(Recipe){.uses_lto = true}, NULL, 0, progress, &refusal);
    if (!code && (code = code_from_recipe(program, &(Recipe){0}, NULL, 0, progress, error)))
        progress_note(progress, "laying out each file's own code, without -flto, because of this: %s",
                      refusal->message);
    return code && adopt_own_build(code, progress, error) ? g_steal_pointer(&code) : NULL;
}
