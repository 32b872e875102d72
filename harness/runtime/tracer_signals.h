/* A signal can arrive in the middle of a probe, whose state a traced handler would overwrite. So handlers run muted. */
#ifndef CACHETRIAL_TRACER_SIGNALS_H
#define CACHETRIAL_TRACER_SIGNALS_H

#include "runtime/tracer_memory.h"

#include <signal.h>

typedef void Handler(int number, siginfo_t *information, void *context);

static Word handlers[NSIG];

/* Where the outermost handler interrupted the thread. */
static __thread struct {
    TraceRecord *cursor, *limit;
} interrupted;

static inline void copy_pen(volatile TracePen *to, const volatile TracePen *from)
{
    for (size_t i = 0; i < sizeof *to; i++)
        ((volatile char *)to)[i] = ((const volatile char *)from)[i];
}

static inline void run_handler(int number, siginfo_t *information, void *context)
{
    TracePen pen;
    copy_pen(&pen, &cachetrial_pen);
    const int was_muted = writer.is_muted;
    if (!was_muted) {
        interrupted.cursor = pen.cursor;
        interrupted.limit = pen.limit;
    }
    mute();
    ((Handler *)handlers[number])(number, information, context);
    if (!trace_file) /* it forked */
        return;
    copy_pen(&cachetrial_pen, &pen);
    writer.is_muted = was_muted;
    if (!was_muted)
        interrupted.cursor = NULL;
}

/* For a jump out of a handler. */
static inline void resume(void)
{
    if (!interrupted.cursor || !trace_file)
        return;
    cachetrial_pen.cursor = interrupted.cursor;
    cachetrial_pen.limit = interrupted.limit;
    interrupted.cursor = NULL;
    writer.is_muted = 0;
}

/* What to install in place of a handler. */
static inline Word disguise(int number, Word handler)
{
    if (number < 1 || number >= NSIG || handler == (Word)SIG_DFL || handler == (Word)SIG_IGN ||
        handler == (Word)SIG_ERR || handler == (Word)run_handler)
        return handler;
    handlers[number] = handler;
    return (Word)run_handler;
}

static inline Word handler_of(int number)
{
    return number > 0 && number < NSIG ? handlers[number] : 0;
}

#define JUMPS(name) BEFORE(name, resume())

#define SETS_HANDLER(name)                                                                                             \
    WRAPPER(name)                                                                                                      \
    {                                                                                                                  \
        const Word before = handler_of((int)a);                                                                        \
        b = disguise((int)a, b);                                                                                       \
        const Word result = REAL(name);                                                                                \
        return result == (Word)run_handler ? before : result;                                                          \
    }

#define SETS_ACTION(name)                                                                                              \
    WRAPPER(name)                                                                                                      \
    {                                                                                                                  \
        const Word before = handler_of((int)a);                                                                        \
        struct sigaction action, *old = (struct sigaction *)c;                                                         \
        if (b) {                                                                                                       \
            action = *(const struct sigaction *)b;                                                                     \
            action.sa_sigaction = (Handler *)disguise((int)a, (Word)action.sa_sigaction);                              \
            b = (Word)(&action);                                                                                       \
        }                                                                                                              \
        const Word result = REAL(name);                                                                                \
        if ((int)result == 0 && old && old->sa_sigaction == run_handler)                                               \
            old->sa_sigaction = (Handler *)before;                                                                     \
        return result;                                                                                                 \
    }

#endif
