/* Child processes. Each runs in a process group of its own, which is killed when the child ends, when it passes its
 * time limit, and when this program ends in any way, kill -9 included. Safe to call from several threads. */
#pragma once

#include "base/error.h"
#include "base/progress.h"

#include <sys/resource.h>

/* Of each stream, this much is kept and the rest is dropped. A child whose stdout passes it is killed. */
enum { PROCESS_OUTPUT_LIMIT = 256 << 20 };

typedef struct {
    const char *const *argv;        /* ended by NULL; argv[0] is looked up in PATH */
    const char *directory;          /* NULL: ours */
    const char *const *environment; /* "NAME=value", ended by NULL, on top of ours; may be NULL */
    const char *input_path;         /* stdin is this file, or else `input`, or else empty */
    const char *input;
    size_t input_bytes;     /* 0: up to the NUL */
    double timeout_seconds; /* 0: none */
    /* Runs in the child just before exec, so it must be async-signal-safe; topology_pin is one. False fails the run. */
    bool (*setup)(const void *data);
    const void *setup_data;
} ProcessRequest;

typedef enum { PROCESS_EXITED, PROCESS_SIGNALLED, PROCESS_TIMED_OUT } ProcessEnd;

typedef struct {
    ProcessEnd end;
    int status; /* the exit status, or the signal */
    GString *out, *err;
    bool is_truncated; /* stdout passed PROCESS_OUTPUT_LIMIT */
    double seconds;    /* wall time from exec to the end */
    struct rusage usage;
} ProcessResult;

void process_result_clear(ProcessResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProcessResult, process_result_clear)

/* Fails only if the child cannot be started: with ERROR_INPUT if the program or input file is missing or unusable. */
bool process_run(const ProcessRequest *request, ProcessResult *result, GError **error);

/* Whether it exited with status 0. */
bool process_succeeded(const ProcessResult *result);

/* "exited with status 3", "was killed by signal 11 (Segmentation fault)" or "was stopped after 2.00 s". */
char *process_describe(const ProcessResult *result);

/* Runs a child that should succeed and returns its stdout. Otherwise fails with how it ended and its stderr. */
char *process_output(const ProcessRequest *request, GError **error);

/* Calls job(0, data) ... job(count - 1, data) on as many threads as there are cores, and returns when all are done.
 * Progress, which may be NULL, is told from the calling thread. */
void process_parallel(size_t count, void (*job)(size_t index, void *data), void *data, Progress *progress,
                      const char *label);

/* Seconds on the monotonic clock. */
double clock_seconds(void);
