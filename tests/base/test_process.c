#include "base/files.h"
#include "base/process.h"
#include "support/support.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHELL(script) ((const char *const[]){"sh", "-c", script, NULL})

static ProcessResult run(ProcessRequest request)
{
    ProcessResult result;
    g_autoptr(GError) error = NULL;
    process_run(&request, &result, &error);
    assert_no_error(error);
    return result;
}

/* A zombie counts as ended: in a container, nobody may reap it. */
static bool ends_soon(const char *pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%ld/stat", strtol(pid, NULL, 10));
    for (int attempt = 0; attempt < 3000; attempt++, g_usleep(10000)) {
        g_autofree char *status = file_read(path, 4096, NULL, NULL);
        if (!status || strstr(status, ") Z "))
            return true;
    }
    return false;
}

static void streams_and_status_are_kept_apart(G_GNUC_UNUSED void **state)
{
    g_auto(ProcessResult) result = run((ProcessRequest){.argv = SHELL("echo $A; echo err >&2; exit 3"),
                                                        .environment = (const char *const[]){"A=b=c", NULL}});
    assert_string_equal(result.out->str, "b=c\n");
    assert_string_equal(result.err->str, "err\n");
    g_autofree char *ending = process_describe(&result);
    assert_string_equal(ending, "exited with status 3");
}

static void input_larger_than_a_pipe_comes_back_whole(G_GNUC_UNUSED void **state)
{
    enum { BYTES = 3 << 20 };
    g_autofree char *input = g_malloc(BYTES);
    for (size_t i = 0; i < BYTES; i++)
        input[i] = (char)(i % 127);
    g_auto(ProcessResult) result = run((ProcessRequest){.argv = SHELL("cat"), .input = input, .input_bytes = BYTES});
    assert_int_equal(result.out->len, BYTES);
    assert_memory_equal(result.out->str, input, BYTES);
}

static void a_crash_is_not_a_timeout(G_GNUC_UNUSED void **state)
{
    g_auto(ProcessResult) result = run((ProcessRequest){.argv = SHELL("kill -SEGV $$"), .timeout_seconds = 100});
    assert_int_equal(result.end, PROCESS_SIGNALLED);
    assert_int_equal(result.status, SIGSEGV);
}

static void a_child_past_its_limit_is_stopped(G_GNUC_UNUSED void **state)
{
    g_auto(ProcessResult) result = run((ProcessRequest){.argv = SHELL("sleep 100 & wait"), .timeout_seconds = 0.05});
    assert_int_equal(result.end, PROCESS_TIMED_OUT);
    assert_true(result.seconds >= 0.05);
}

static void what_a_child_leaves_running_is_killed(G_GNUC_UNUSED void **state)
{
    g_auto(ProcessResult) result = run((ProcessRequest){.argv = SHELL("sleep 100 & echo $!")});
    assert_true(process_succeeded(&result));
    assert_true(ends_soon(result.out->str));
}

static void a_child_that_prints_without_end_is_stopped(G_GNUC_UNUSED void **state)
{
    g_auto(ProcessResult) result = run((ProcessRequest){.argv = SHELL("cat /dev/zero; true"), .timeout_seconds = 100});
    assert_int_equal(result.end, PROCESS_SIGNALLED);
    assert_true(result.is_truncated);
}

static bool refuse(G_GNUC_UNUSED const void *data)
{
    return false;
}

static void failures_to_start_say_why(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) missing = NULL, unprepared = NULL, failed = NULL;
    assert_null(process_output(&(ProcessRequest){.argv = (const char *const[]){"no-such-thing", NULL}}, &missing));
    assert_error(missing, ERROR_INPUT, "no-such-thing: no such program");
    assert_null(process_output(&(ProcessRequest){.argv = SHELL("true"), .setup = refuse}, &unprepared));
    assert_error(unprepared, ERROR_FAILED, "cannot pin or prepare");
    assert_null(process_output(&(ProcessRequest){.argv = SHELL("echo why >&2; exit 4")}, &failed));
    assert_error(failed, ERROR_FAILED, "sh exited with status 4: why");
}

/* The victim is this program, started afresh. Its grandchild sleeps while its child signals it. */
static int play_victim(const char *signal_name, const char *report)
{
    const char *script = "sleep 100 & touch \"$TMPDIR/litter\"; printf '%s\\n%s' $! \"$TMPDIR\" >\"$2\"; "
                         "kill -$1 $PPID; wait";
    signal(SIGINT, SIG_DFL);
    g_free(process_output(
        &(ProcessRequest){.argv = (const char *const[]){"sh", "-c", script, "sh", signal_name, report, NULL}}, NULL));
    return 0;
}

static void no_signal_leaves_a_process_or_a_file(G_GNUC_UNUSED void **state)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        g_autofree char *report = temp_file(NULL, "report", "");
        g_autofree char *number = g_strdup_printf("%d", signals[i]);
        g_auto(ProcessResult) victim = run((ProcessRequest){.argv = (const char *const[]){self, number, report, NULL}});
        assert_int_equal(victim.end, PROCESS_SIGNALLED);
        assert_int_equal(victim.status, signals[i]);
        g_autofree char *text = read_file(NULL, report);
        const char *scratch = strchr(text, '\n') + 1;
        for (int wait = 0; signals[i] == SIGKILL && wait < 3000 && access(scratch, F_OK) == 0; wait++)
            g_usleep(10000);
        assert_int_not_equal(access(scratch, F_OK), 0);
        assert_true(ends_soon(text));
    }
}

static void echo_index(size_t index, void *data)
{
    g_autofree char *text = g_strdup_printf("%zu", index);
    ((char **)data)[index] = process_output(&(ProcessRequest){.argv = SHELL("cat"), .input = text}, NULL);
}

static void parallel_jobs_each_get_their_own_output(G_GNUC_UNUSED void **state)
{
    enum { JOBS = 30 };
    g_auto(GStrv) outputs = g_new0(char *, JOBS + 1);
    process_parallel(JOBS, echo_index, (void *)outputs, NULL, NULL);
    for (size_t i = 0; i < JOBS; i++) {
        g_autofree char *expected = g_strdup_printf("%zu", i);
        assert_string_equal(outputs[i], expected);
    }
}

int main(int argc, char **argv)
{
    if (argc == 3)
        return play_victim(argv[1], argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_and_status_are_kept_apart),
        cmocka_unit_test(input_larger_than_a_pipe_comes_back_whole),
        cmocka_unit_test(a_crash_is_not_a_timeout),
        cmocka_unit_test(a_child_past_its_limit_is_stopped),
        cmocka_unit_test(what_a_child_leaves_running_is_killed),
        cmocka_unit_test(a_child_that_prints_without_end_is_stopped),
        cmocka_unit_test(failures_to_start_say_why),
        cmocka_unit_test(no_signal_leaves_a_process_or_a_file),
        cmocka_unit_test(parallel_jobs_each_get_their_own_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
