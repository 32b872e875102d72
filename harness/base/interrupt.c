#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

static struct sigaction usual;
static atomic_bool is_pending;

static void note(int number)
{
    is_pending = true;
    sigaction(number, &usual, NULL);
}

void interrupt_defer(void)
{
    sigaction(SIGINT, NULL, &usual);
    if (usual.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESTART}, NULL);
}

bool interrupt_is_pending(void)
{
    return is_pending;
}

void interrupt_deliver(void)
{
    if (!is_pending)
        return;
    fflush(NULL);
    raise(SIGINT);
}
