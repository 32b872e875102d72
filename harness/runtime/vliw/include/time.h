/* Time stands still, so that a run prints the same under every schedule. */
#pragma once

#include <stddef.h>

typedef long time_t, clock_t;
typedef int clockid_t;

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2

time_t time(time_t *now);
clock_t clock(void);
int clock_gettime(clockid_t which, struct timespec *now);
