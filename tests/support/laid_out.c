#include "support/laid_out.h"

#include "support/support.h"

#ifdef __aarch64__
#define EMULATOR ""
#else
#define EMULATOR "qemu-aarch64 -L /usr/aarch64-linux-gnu "
#endif

static Builder native;

static bool link_for_emulator(const Builder *self, const char *const *patches, const char *const *objects,
                              unsigned flags, Executable *executable, GError **error)
{
    const bool ok = native.link(self, patches, objects, flags, executable, error);
    g_autofree char *command = executable->command;
    executable->command = g_strconcat(EMULATOR, command, NULL);
    return ok;
}

static char *run(const char *command)
{
    g_auto(CommandRun) result = run_shell(NULL, command);
    assert_status(result, 0);
    return g_steal_pointer(&result.out);
}

Subject subject_new(const char *const *sources, const char *cc, const char *cflags)
{
    g_autoptr(GError) error = NULL;
    Subject subject = {.program =
                           program_load(&(ProgramRequest){.sources = sources, .cc = cc, .cflags = cflags}, &error)};
    assert_no_error(error);
    subject.code = code_from_program(subject.program, NULL, &error);
    assert_no_error(error);
    Executable *original = subject.code->original;
    if (subject.code->isa == ISA_AARCH64) {
        native = *subject.code->builder;
        subject.code->builder->link = link_for_emulator;
        g_autofree char *command = original->command;
        original->command = g_strconcat(EMULATOR, command, NULL);
    }
    subject.output = run(original->command);
    const TrialSettings settings = {.repeats = 6, .seed = 1, .cpu = -1};
    subject.trials = trials_open_command(original->command, &(CommandRequest){0}, &settings, NULL, &error);
    assert_no_error(error);
    return subject;
}

Subject subject_from_text(const char *text, const char *cflags)
{
    g_autofree char *path = temp_file(NULL, "program.c", text);
    return subject_new((const char *[]){path, NULL}, NULL, cflags);
}

Subject subject_tricky(const char *cc, const char *cflags)
{
    g_autofree char *text = read_file(NULL, "tests/layout/programs/branches.inc");
    g_autofree char *branches = temp_file(NULL, "branches.c", text);
    return subject_new(
        (const char *[]){"tests/layout/programs/second.cpp", "tests/layout/programs/unwinding.cpp", branches, NULL}, cc,
        cflags);
}

void subject_clear(Subject *subject)
{
    trials_free(subject->trials);
    code_free(subject->code);
    program_free(subject->program);
    g_free(subject->output);
}

void subject_check(const Subject *subject, const Executable *executable)
{
    g_autofree char *output = run(executable->command);
    assert_string_equal(output, subject->output);
}

unsigned subject_routine(const Subject *subject, const char *name)
{
    for (unsigned r = 0; r < subject->code->routine_count; r++)
        if (g_str_equal(subject->code->routines[r].function->name, name))
            return r;
    fail_msg("there is no function %s", name);
    return 0;
}

void need_program(const char *name)
{
    char *path = g_find_program_in_path(name);
    const bool is_there = path != NULL;
    g_free(path);
    if (!is_there)
        skip();
}
