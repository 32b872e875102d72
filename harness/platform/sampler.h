/* Samples of an event in the commands that this thread starts while the sampler is open, from their exec on, with
 * their threads and children. The kernel's buffers are small, so another thread must drain them while a command runs.
 */
#pragma once

#include "platform/sampled_event.h"

typedef struct {
    guint64 nanoseconds; /* on CLOCK_MONOTONIC */
    guint64 instruction;
    guint64 return_address; /* if the instruction is in a leaf function, as memset is; otherwise noise */
    guint64 address;
    guint64 stack_pointer, frame_pointer;
    guint64 events;         /* that it stands for */
    guint32 latency_cycles; /* 0 where the CPU does not tell */
    guint32 process, thread;
} Sample;

typedef struct Sampler Sampler;

/* Fails, with the remedy, if the kernel or the CPU refuses. `name` is for messages. */
Sampler *sampler_open(const SampledEvent *event, const char *name, GError **error);
void sampler_close(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_close)

/* Returns when a buffer is filling, or after `milliseconds`. */
void sampler_wait(Sampler *sampler, int milliseconds);

/* Appends the new Samples that have a user-space address. They are in order only within each CPU. */
void sampler_drain(Sampler *sampler, GArray *samples);

/* Samples that the kernel dropped because a buffer was full. */
guint64 sampler_lost(const Sampler *sampler);

/* Reads a PERF_RECORD_SAMPLE, from after its header, of an event with `period` (0: it varies). False if the sample has
 * no user-space address. */
bool sampler_decode(const guint64 *words, guint64 period, Sample *sample);
