#include "base/files.h"
#include "support/browser.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAITING "Waiting for a save"

static const char PROGRAM[] = "#include <stdio.h>\n"
                              "#include \"size.h\"\n"
                              "_Alignas(64) volatile char data[LINES * 64];\n"
                              "int main(void)\n"
                              "{\n"
                              "    for (int i = 0; i < LINES; i++)\n"
                              "        data[i * 64] = 1;\n"
                              "    printf(\"%d lines\\n\", LINES);\n"
                              "}\n";

/* Says who it is, and then never ends. */
static const char HANGS[] = "#include <stdio.h>\n"
                            "#include <unistd.h>\n"
                            "int main(void)\n"
                            "{\n"
                            "    FILE *file = fopen(\"started\", \"w\");\n"
                            "    fprintf(file, \"%d\", (int)getpid());\n"
                            "    fclose(file);\n"
                            "    for (;;) pause();\n"
                            "}\n";

typedef struct {
    GPid pid;
    int output;
    GString *said;
} Watcher;

/* As a terminal's job, which Ctrl-C reaches. A failed test must not leave it running. */
static void become_job(G_GNUC_UNUSED void *data)
{
    setpgid(0, 0);
    signal(SIGINT, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static Watcher start_watching(const char *folder, const char *more)
{
    Watcher watcher = {.said = g_string_new(NULL)};
    g_autofree char *script = g_strconcat(
        "mkdir tmp; TMPDIR=$PWD/tmp exec \"$0\" profile src/in.c --watch --cflags -O1 --cache 1K:2:64 2>&1 ", more,
        NULL);
    assert_true(g_spawn_async_with_pipes_and_fds(folder, (const char *[]){"sh", "-c", script, cachetrial_path(), NULL},
                                                 NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, become_job,
                                                 NULL, -1, -1, -1, NULL, NULL, 0, &watcher.pid, NULL, &watcher.output,
                                                 NULL, NULL));
    return watcher;
}

/* What it says from now until the end of a round. */
static const char *round_said(Watcher *watcher)
{
    enum { PATIENCE_MILLISECONDS = 120000 };
    g_string_truncate(watcher->said, 0);
    for (char byte = 0; !strstr(watcher->said->str, WAITING); g_string_append_c(watcher->said, byte))
        if (poll(&(struct pollfd){.fd = watcher->output, .events = POLLIN}, 1, PATIENCE_MILLISECONDS) != 1 ||
            read(watcher->output, &byte, 1) != 1)
            fail_msg("the round did not end: %s", watcher->said->str);
    return watcher->said->str;
}

static void press_control_c(Watcher *watcher, const char *folder)
{
    int status;
    kill(-watcher->pid, SIGINT);
    assert_int_equal(waitpid(watcher->pid, &status, 0), watcher->pid);
    assert_int_equal(status, 0);
    close(watcher->output);
    g_string_free(watcher->said, true);
    g_auto(CommandRun) left = run_shell(folder, "ls -A tmp");
    assert_string_equal(left.out, "");
}

/* By rename, as most editors do. */
static void save(const char *folder, const char *name, const char *text)
{
    g_free(temp_file(folder, name, text));
}

static void an_open_page_follows_the_edits(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = browser_folder();
    save(folder, "src/in.c", PROGRAM);
    save(folder, "src/size.h", "#define LINES 300\n");
    Watcher watcher = start_watching(folder, "--out out");
    assert_contains(round_said(&watcher), "out/index.html");
    browser_open(folder, "out/index.html");
    assert_string_equal(browser_value("texts('.output')"), "300 lines\n");
    browser_click("find('#tabs a', 'Runs')");

    save(folder, "src/size.h", "#define LINES 150\n");
    assert_contains(round_said(&watcher), "size.h changed");
    browser_wait("texts('th').includes('Run 2') && texts('#status') === 'Watching'");
    assert_string_equal(browser_value("[...find('tr', 'data').cells].map(cell => cell.textContent)"),
                        "data,−50.0%,150,300");
    assert_contains(browser_value("texts('tr.picked td')"), "changed");

    save(folder, "src/size.h", "#error <b>not yet</b>\n");
    assert_contains(round_said(&watcher), "size.h:1: #error <b>not yet</b>");
    browser_wait("texts('#failure').includes('size.h:1: #error <b>not yet</b>') && texts('th').includes('Run 2')");

    save(folder, "src/size.h", "#define LINES 100\n");
    round_said(&watcher);
    browser_wait("texts('th').includes('Run 3') && texts('#failure') === ''");
    browser_click("find('#tabs a', 'Output')");
    assert_string_equal(browser_value("texts('.output')"), "100 lines\n");
    press_control_c(&watcher, folder);
    browser_wait("texts('#status') === 'Not watching'");
}

static pid_t wait_for_start(const char *folder)
{
    g_auto(CommandRun) run = run_shell(folder, "timeout 120 cat started");
    assert_status(run, 0);
    return (pid_t)g_ascii_strtoll(run.out, NULL, 10);
}

static void assert_ends(pid_t pid)
{
    g_autofree char *script = g_strdup_printf(
        "timeout 120 sh -c 'while grep -qs \"^State:.[^Z]\" /proc/%d/status; do sleep 0.02; done'", pid);
    g_auto(CommandRun) run = run_shell(NULL, script);
    assert_status(run, 0);
}

static void a_save_or_control_c_stops_a_run_that_hangs(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_auto(CommandRun) made = run_shell(folder, "mkfifo started");
    save(folder, "src/in.c", HANGS);
    Watcher watcher = start_watching(folder, "");
    const pid_t first = wait_for_start(folder);
    save(folder, "src/in.c", PROGRAM);
    assert_contains(round_said(&watcher), "size.h"); /* which is missing */
    assert_ends(first);

    save(folder, "src/size.h", "#define LINES 777\n");
    assert_contains(round_said(&watcher), "777");

    save(folder, "src/in.c", HANGS);
    const pid_t last = wait_for_start(folder);
    press_control_c(&watcher, folder);
    assert_ends(last);
}

static void a_mistake_in_the_command_is_not_waited_on(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with("int main(void) {}\n");
    g_auto(CommandRun) missing = run_cachetrial(folder, "profile", "out.c", "--watch", "--cache", "1K:2:64", NULL);
    assert_status(missing, 2);
    assert_contains(missing.err, "out.c");
    g_auto(CommandRun) misspelt = run_cachetrial(folder, "profile", "in.c", "--watch", "--cache", "large", NULL);
    assert_status(misspelt, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_page_follows_the_edits),
        cmocka_unit_test(a_save_or_control_c_stops_a_run_that_hangs),
        cmocka_unit_test(a_mistake_in_the_command_is_not_waited_on),
    };
    return cmocka_run_group_tests(tests, NULL, browser_stop);
}
