#include "base/process.h"

#include "base/files.h"
#include "base/janitor.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUT, ERR, ENDED, CHANNELS };
enum { CHILD_STACK_BYTES = 1 << 18 };

typedef struct {
    const ProcessRequest *request;
    ProcessResult *result;
    ChildRecord *record;
    pid_t parent, pid;
    /* Pipes for its stdout and stderr, and one that we close when it has ended. */
    int pipes[CHANNELS][2];
    int input;
    bool timed_out;
    GStrv arguments, environment;
    int failure; /* the errno that kept it from starting */
} Child;

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void close_once(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void child_clear(Child *child)
{
    for (int i = 0; i < CHANNELS; i++) {
        close_once(&child->pipes[i][0]);
        close_once(&child->pipes[i][1]);
    }
    close_once(&child->input);
    g_strfreev(child->arguments);
    g_strfreev(child->environment);
    janitor_release_record(child->record);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Child, child_clear)

/* Bytes go through a file in memory, not a pipe, so that a child that does not read them cannot block or kill us. */
static bool open_input(Child *child, GError **error)
{
    const ProcessRequest *request = child->request;
    if (request->input_path || !request->input) {
        const char *path = request->input_path ? request->input_path : "/dev/null";
        child->input = open(path, O_RDONLY | O_CLOEXEC);
        return child->input >= 0 || fail_file(error, path, "read", errno);
    }
    size_t bytes = request->input_bytes ? request->input_bytes : strlen(request->input);
    child->input = memfd_create("stdin", MFD_CLOEXEC);
    if (child->input < 0 || !file_write_all(child->input, request->input, bytes) || lseek(child->input, 0, SEEK_SET))
        return fail_file(error, request->argv[0], "prepare its input", errno);
    return true;
}

static bool redirect(const Child *child)
{
    const int streams[] = {child->input, child->pipes[OUT][1], child->pipes[ERR][1]};
    for (int target = 0; target < (int)G_N_ELEMENTS(streams); target++)
        if (dup2(streams[target], target) < 0 || fcntl(target, F_SETFD, 0) < 0)
            return false;
    closefrom(STDERR_FILENO + 1);
    return !child->request->directory || chdir(child->request->directory) == 0;
}

/* Runs in our memory until exec, while the thread that started it waits. No handler of ours may run here. */
__attribute__((no_sanitize("address"))) static int enter_child(void *data)
{
    Child *child = data;
    setpgid(0, 0);
    child->record->group = getpid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != child->parent || janitor_is_cleaning())
        return 127;
    /* A crash is an outcome here, and should leave no core file. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (child->request->setup && !child->request->setup(child->request->setup_data)) {
        child->record->setup_failed = true;
        return 127;
    }
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
        signal(caught[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (redirect(child)) {
        child->record->start_seconds = clock_seconds();
        execvpe(child->arguments[0], child->arguments, child->environment);
    }
    child->failure = errno;
    return 127;
}

/* A killed compiler cannot remove its temporary files, so they go where ours do. */
static GStrv child_environment(const ProcessRequest *request, const char *scratch)
{
    GStrv environment = g_environ_setenv(g_get_environ(), "TMPDIR", scratch, true);
    for (const char *const *setting = request->environment; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], true);
    }
    return environment;
}

/* Copying this process, libclang and all, would cost more than a small trial, and would count towards a command's time.
 * So the child borrows our memory, as under posix_spawn, which cannot pin it or tie its life to ours. */
static void spawn(Child *child)
{
    g_autofree char *stack = g_malloc(CHILD_STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    child->pid = clone(enter_child, stack + CHILD_STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, child);
    if (child->pid < 0)
        child->failure = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (child->failure && child->pid > 0)
        waitpid(child->pid, NULL, 0);
}

static bool start(Child *child, const char *scratch, GError **error)
{
    for (int i = 0; i < CHANNELS; i++)
        if (!g_unix_open_pipe(child->pipes[i], FD_CLOEXEC, error))
            return false;
    const ProcessRequest *request = child->request;
    child->arguments = g_strdupv(GSIZE_TO_POINTER((gsize)request->argv));
    child->environment = child_environment(request, scratch);
    spawn(child);
    if (child->failure == ENOENT)
        return fail_input(error, "%s: no such program; install it or check the name", request->argv[0]);
    if (child->failure == EACCES && scratch_holds(request->argv[0]))
        return fail_input(error,
                          "%s: programs may not run from here, as on a noexec mount; set TMPDIR to another folder",
                          g_get_tmp_dir());
    if (child->failure == EACCES)
        return fail_input(error, "%s: not allowed to run it; check that it is executable, and not on a noexec mount",
                          request->argv[0]);
    return !child->failure || fail_step(error, "%s: cannot start it: %s", request->argv[0], g_strerror(child->failure));
}

static void read_stream(Child *child, int stream)
{
    char buffer[1 << 16];
    GString *text = stream == OUT ? child->result->out : child->result->err;
    ssize_t count = read(child->pipes[stream][0], buffer, sizeof buffer);
    gssize room = PROCESS_OUTPUT_LIMIT - (gssize)text->len;
    if (count > 0)
        g_string_append_len(text, buffer, MIN(count, room));
    if (count > room && stream == OUT) {
        child->result->is_truncated = true;
        kill(-child->pid, SIGKILL);
    }
}

static int milliseconds_left(const Child *child)
{
    if (child->request->timeout_seconds <= 0 || child->timed_out)
        return -1;
    double left = child->record->start_seconds + child->request->timeout_seconds - clock_seconds();
    return (int)CLAMP(ceil(left * 1000), 0, G_MAXINT);
}

/* Collects the output and keeps the time limit, on a thread of its own so that the caller sees the end at once. We
 * hold the streams' other ends open, so this does not wait on a grandchild that has inherited them. */
static void *watch(void *data)
{
    Child *child = data;
    struct pollfd channels[CHANNELS];
    for (int i = 0; i < CHANNELS; i++)
        channels[i] = (struct pollfd){.fd = child->pipes[i][0], .events = POLLIN};
    /* A pipe holds no more than this many buffers, so any further output is from a process that left the group. */
    for (int reads_after_end = 0; reads_after_end < 32;) {
        if (milliseconds_left(child) == 0) {
            child->timed_out = true;
            kill(-child->pid, SIGKILL);
            kill(child->pid, SIGKILL);
        }
        bool had_ended = channels[ENDED].revents;
        if (poll(channels, CHANNELS, milliseconds_left(child)) <= 0)
            continue;
        for (int stream = OUT; stream <= ERR; stream++)
            if (channels[stream].revents)
                read_stream(child, stream);
        if (had_ended && !channels[OUT].revents && !channels[ERR].revents)
            break;
        reads_after_end += had_ended;
    }
    return NULL;
}

static void finish(Child *child)
{
    ProcessResult *result = child->result;
    GThread *watcher = g_thread_new("watch", watch, child);
    /* The child stays a zombie until nobody will signal its number again, so that no other process can have it. */
    siginfo_t ending;
    while (waitid(P_PID, (id_t)child->pid, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    result->seconds = clock_seconds() - child->record->start_seconds;
    kill(-child->pid, SIGKILL);
    close_once(&child->pipes[ENDED][1]);
    g_thread_join(watcher);
    child->record->group = 0;
    /* Another thread is ending the program; what the janitor killed must not be reported as a crash. */
    while (janitor_is_cleaning())
        pause();

    int status = 0;
    wait4(child->pid, &status, 0, &result->usage);
    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    result->end = WIFEXITED(status) ? PROCESS_EXITED : child->timed_out ? PROCESS_TIMED_OUT : PROCESS_SIGNALLED;
}

bool process_run(const ProcessRequest *request, ProcessResult *result, GError **error)
{
    *result = (ProcessResult){0};
    const char *scratch = scratch_folder(error);
    if (!scratch)
        return false;
    g_auto(Child) child = {.request = request,
                           .result = result,
                           .record = janitor_claim_record(),
                           .parent = getpid(),
                           .pipes = {{-1, -1}, {-1, -1}, {-1, -1}},
                           .input = -1};
    if (!open_input(&child, error) || !start(&child, scratch, error))
        return false;
    result->out = g_string_new(NULL);
    result->err = g_string_new(NULL);
    finish(&child);
    if (!child.record->setup_failed)
        return true;
    process_result_clear(result);
    return fail_step(error, "%s: cannot pin or prepare its process; check that the CPU is still ours to use",
                     request->argv[0]);
}

void process_result_clear(ProcessResult *result)
{
    if (result->out)
        g_string_free(result->out, true);
    if (result->err)
        g_string_free(result->err, true);
    *result = (ProcessResult){0};
}

bool process_succeeded(const ProcessResult *result)
{
    return result->end == PROCESS_EXITED && result->status == 0;
}

char *process_describe(const ProcessResult *result)
{
    if (result->end == PROCESS_EXITED)
        return g_strdup_printf("exited with status %d", result->status);
    if (result->end == PROCESS_SIGNALLED)
        return g_strdup_printf("was killed by signal %d (%s)", result->status, g_strsignal(result->status));
    g_autofree char *time = units_seconds(result->seconds);
    return g_strdup_printf("was stopped after %s", time);
}

char *process_output(const ProcessRequest *request, GError **error)
{
    g_auto(ProcessResult) result = {0};
    if (!process_run(request, &result, error))
        return NULL;
    if (process_succeeded(&result))
        return g_string_free(g_steal_pointer(&result.out), false);
    g_autofree char *ending = process_describe(&result);
    const char *said = g_strstrip(result.err->str);
    fail_step(error, "%s %s%s%.2000s", request->argv[0], ending, *said ? ": " : "", said);
    return NULL;
}
