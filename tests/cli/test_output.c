#include "cli/output.h"
#include "support/support.h"

/* This program plays the command, so that its stderr is a pipe that the test can read. */
static int play_command(void)
{
    ProgressPart part = progress_part(output_progress(), "step", 0, 1);
    for (int i = 0; i < 1000; i++) {
        progress_update(&part.progress, "work", i / 1000.0);
        progress_note(&part.progress, "said %s", "once");
    }
    g_autoptr(GError) error = NULL;
    fail_at(&error, "a.c", 3, "wrong; mend it");
    return output_finish(output_error(error));
}

static void a_log_gets_each_note_once_and_no_terminal_codes(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = run_shell(NULL, "/proc/$PPID/exe --play");
    assert_status(run, STATUS_BAD_INPUT);
    assert_string_equal(run.err, "note: said once\na.c:3: wrong; mend it\n");
}

typedef struct {
    Progress progress;
    char label[32];
    double fraction;
} Recorder;

static void record(Progress *self, const char *label, double fraction)
{
    Recorder *recorder = (Recorder *)self;
    g_strlcpy(recorder->label, label, sizeof recorder->label);
    recorder->fraction = fraction;
}

static void parts_of_parts_fall_in_their_stretch(G_GNUC_UNUSED void **state)
{
    Recorder recorder = {.progress.update = record};
    ProgressPart outer = progress_part(&recorder.progress, "mxm", 0.5, 1);
    ProgressPart inner = progress_part(&outer.progress, NULL, 0, 0.5);
    progress_update(&inner.progress, "timing", 0.5);
    assert_string_equal(recorder.label, "mxm: timing");
    assert_near(recorder.fraction, 0.625, 0);
}

int main(int argc, G_GNUC_UNUSED char **argv)
{
    if (argc > 1)
        return play_command();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_gets_each_note_once_and_no_terminal_codes),
        cmocka_unit_test(parts_of_parts_fall_in_their_stretch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
