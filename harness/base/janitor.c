#include "base/janitor.h"

#include "base/files.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_CHILDREN = 4096, REMOVAL_ATTEMPTS = 50 };

typedef struct {
    atomic_bool is_cleaning;
    ChildRecord children[MAX_CHILDREN];
} Ledger;

static Ledger *ledger;
static pid_t owner, janitor;
static int lifeline;

static G_NORETURN void serve(int socket, const char *folder)
{
    /* Out of reach of signals to our group, and holding none of our pipes or locks. */
    setsid();
    dup2(socket, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;

    ledger->is_cleaning = true;
    for (size_t i = 0; i < MAX_CHILDREN; i++) {
        pid_t group = ledger->children[i].group;
        if (group > 0)
            kill(-group, SIGKILL);
    }
    /* A child that is dying may still create a file. */
    for (int attempt = 0; attempt < REMOVAL_ATTEMPTS; attempt++) {
        folder_remove(folder);
        if (access(folder, F_OK) != 0)
            break;
        g_usleep(10000);
    }
    _exit(0);
}

/* Whenever we can, we wait, so that all is clean by the time that the shell prompts. */
static void wait_for_cleaning(void)
{
    if (getpid() != owner)
        return;
    shutdown(lifeline, SHUT_WR);
    while (waitpid(janitor, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static void end_by_signal(int number)
{
    wait_for_cleaning();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction action;
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(numbers[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action.sa_handler = end_by_signal;
        sigfillset(&action.sa_mask);
        sigaction(numbers[i], &action, NULL);
    }
}

bool janitor_start(const char *folder, GError **error)
{
    int ends[2];
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (ledger == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (janitor = fork()) < 0)
        return fail_step(error, "cannot start a process: %s", g_strerror(errno));
    if (janitor == 0)
        serve(ends[1], folder);
    close(ends[1]);
    lifeline = ends[0];
    owner = getpid();
    atexit(wait_for_cleaning);
    catch_signals();
    return true;
}

ChildRecord *janitor_claim_record(void)
{
    for (size_t i = 0;; i = (i + 1) % MAX_CHILDREN)
        if (!atomic_exchange(&ledger->children[i].is_taken, true))
            return &ledger->children[i];
}

void janitor_release_record(ChildRecord *record)
{
    record->group = 0;
    record->setup_failed = false;
    record->is_taken = false;
}

bool janitor_is_cleaning(void)
{
    return ledger->is_cleaning;
}
