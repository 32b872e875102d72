#include "cli/watch.h"

#include "base/files.h"
#include "base/stamps.h"
#include "cli/output.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Editors save in several steps, so a round starts only after a look that finds no change. */
enum { LOOK_MILLISECONDS = 100, MESSAGE_BYTES = 4096 };

/* In memory that the round's process shares with ours. */
typedef struct {
    PageTarget page;
    char failure[MESSAGE_BYTES];
} Report;

typedef struct {
    const Options *options;
    WatchStep step;
    const void *data;
    char *folder;
    Stamps *stamps;
    Report *report;
    gint64 edition; /* of the page that is there */
    pid_t child;    /* 0 between rounds */
    int socket;     /* on which the child lists its inputs; -1 once it has */
    GString *inputs;
} Watch;

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
static volatile sig_atomic_t stop_signal;

static void note_signal(int number)
{
    stop_signal = number;
}

/* One that is ignored, as under nohup, stays so. */
static void handle_signals(void (*handler)(int))
{
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++)
        if (signal(STOP_SIGNALS[i], handler) == SIG_IGN)
            signal(STOP_SIGNALS[i], SIG_IGN);
}

static void watch_clear(Watch *watch)
{
    if (watch->folder && !watch->options->out)
        folder_remove(watch->folder);
    if (watch->report)
        munmap(watch->report, sizeof *watch->report);
    g_free(watch->folder);
    stamps_free(watch->stamps);
    g_string_free(watch->inputs, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watch, watch_clear)

/* Waits until they have been stamped, so that no save falls between the compiler's reading and our looking. */
static void tell_inputs(const Options *options, int socket)
{
    const ProgramRequest request = options_program(options);
    g_autoptr(Program) program = program_load(&request, NULL);
    g_auto(GStrv) paths = program ? program_inputs(program) : NULL;
    for (GStrv path = paths; path && *path; path++)
        file_write_all(socket, *path, strlen(*path) + 1);
    shutdown(socket, SHUT_WR);
    for (char byte; read(socket, &byte, 1) < 0 && errno == EINTR;)
        continue;
    close(socket);
}

static G_NORETURN void run_round(Watch *watch, int socket, pid_t parent)
{
    handle_signals(SIG_DFL);
    signal(SIGTERM, SIG_DFL); /* by which we are stopped */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (stop_signal || getppid() != parent)
        _exit(STATUS_FAILED);
    tell_inputs(watch->options, socket);
    GError *error = NULL;
    int status = STATUS_DONE;
    if (!watch->step(watch->data, &watch->report->page, &error)) {
        g_strlcpy(watch->report->failure, error->message, MESSAGE_BYTES);
        status = output_error(error);
        g_error_free(error);
    }
    exit(output_finish(status));
}

static bool start_round(Watch *watch, GError **error)
{
    *watch->report = (Report){.page = {watch->folder, MAX(g_get_real_time(), watch->edition + 1), false}};
    if (!profile_page_announce(watch->folder, watch->edition, LOOP_RUNNING, NULL, error))
        return false;
    int ends[2];
    const pid_t parent = getpid();
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (watch->child = fork()) < 0) {
        watch->child = 0;
        return fail_step(error, "cannot start a process: %s", g_strerror(errno));
    }
    close(ends[watch->child ? 1 : 0]);
    if (!watch->child)
        run_round(watch, ends[1], parent);
    watch->socket = ends[0];
    return true;
}

static void close_socket(Watch *watch)
{
    if (watch->socket >= 0)
        close(watch->socket);
    watch->socket = -1;
    g_string_truncate(watch->inputs, 0);
}

/* Pauses until the next look, or until the child has said more. */
static void listen_for_inputs(Watch *watch)
{
    if (poll(&(struct pollfd){.fd = watch->socket, .events = POLLIN}, 1, LOOK_MILLISECONDS) <= 0)
        return;
    char buffer[1 << 16];
    const ssize_t count = read(watch->socket, buffer, sizeof buffer);
    if (count > 0) {
        g_string_append_len(watch->inputs, buffer, count);
        return;
    }
    for (size_t at = 0; at < watch->inputs->len; at += strlen(watch->inputs->str + at) + 1)
        stamps_add(watch->stamps, watch->inputs->str + at);
    close_socket(watch);
}

/* Whether the round has ended; `options` are waitpid's. */
static bool reap(Watch *watch, int options, int *status)
{
    if (!watch->child || waitpid(watch->child, status, options) == 0)
        return false;
    watch->child = 0;
    close_socket(watch);
    if (watch->report->page.is_written)
        watch->edition = watch->report->page.edition;
    return true;
}

/* It then kills what it started, and removes its scratch files. */
static void stop_round(Watch *watch)
{
    if (watch->child)
        kill(watch->child, SIGTERM);
    reap(watch, 0, NULL);
}

static bool report_end(Watch *watch, int status, GError **error)
{
    char *failure = watch->report->failure;
    if (WIFSIGNALED(status)) {
        if (stop_signal || WTERMSIG(status) == SIGPIPE) {
            stop_signal = WTERMSIG(status); /* Ctrl-C, or nobody reads the tables any more */
            return true;
        }
        g_snprintf(failure, MESSAGE_BYTES, "the profiler was killed by signal %d (%s)", WTERMSIG(status),
                   g_strsignal(WTERMSIG(status)));
        fprintf(stderr, "cachetrial: %s\n", failure);
    }
    if (!profile_page_announce(watch->folder, watch->edition, *failure ? LOOP_FAILED : LOOP_WAITING,
                               *failure ? failure : NULL, error))
        return false;
    fputs("Waiting for a save; Ctrl-C ends.\n", stderr);
    return true;
}

static bool follow(Watch *watch, GError **error)
{
    for (bool is_due = true; !stop_signal; listen_for_inputs(watch)) {
        const char *saved = stamps_changed(watch->stamps);
        int status = 0;
        if (saved) {
            stop_round(watch);
            if (!is_due)
                fprintf(stderr, "\n%s changed.\n", saved);
        } else if (is_due ? !start_round(watch, error)
                          : reap(watch, WNOHANG, &status) && !report_end(watch, status, error)) {
            return false;
        }
        is_due = saved != NULL;
    }
    return true;
}

/* These are watched even while the program cannot be loaded. A mistake in their names is not worth waiting on. */
static bool stamp_operands(Watch *watch, GError **error)
{
    const Options *options = watch->options;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    words_add(builder, words_of(options->operands));
    if (options->database) {
        const bool is_folder = g_file_test(options->database, G_FILE_TEST_IS_DIR);
        g_autofree char *path = g_build_filename(options->database, is_folder ? "compile_commands.json" : NULL, NULL);
        g_strv_builder_add(builder, path);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    for (GStrv name = names; *name; name++) {
        if (access(*name, R_OK) != 0)
            return fail_file(error, *name, "read", errno);
        g_autofree char *path = g_canonicalize_filename(*name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            stamps_add(watch->stamps, path);
    }
    return true;
}

static bool prepare(Watch *watch, GError **error)
{
    g_autofree char *title = page_title(watch->options);
    const char *out = watch->options->out;
    if (!stamp_operands(watch, error) ||
        !(watch->folder = out ? g_canonicalize_filename(out, NULL) : g_dir_make_tmp("cachetrial-page-XXXXXX", error)) ||
        !folder_create(watch->folder, error) || !profile_page_start(title, watch->edition, watch->folder, error))
        return false;
    void *shared = mmap(NULL, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail_step(error, "cannot get memory: %s", g_strerror(errno));
    watch->report = shared;
    g_autofree char *path = g_build_filename(watch->folder, PROFILE_PAGE_NAME, NULL);
    g_autofree char *address = g_filename_to_uri(path, NULL, NULL);
    fprintf(stderr, "Open %s; it follows the runs.\n", address);
    return true;
}

bool watch_loop(const Options *options, WatchStep step, const void *data, GError **error)
{
    g_auto(Watch) watch = {.options = options,
                           .step = step,
                           .data = data,
                           .stamps = stamps_new(),
                           .edition = g_get_real_time(),
                           .socket = -1,
                           .inputs = g_string_new(NULL)};
    handle_signals(note_signal);
    const bool ok = prepare(&watch, error) && follow(&watch, error);
    stop_round(&watch);
    return ok && profile_page_announce(watch.folder, watch.edition, LOOP_STOPPED, NULL, error);
}
