#include "platform/clock.h"

#include "base/process.h"
#include "platform/sysfs.h"

#include <math.h>

enum { SAMPLES = 100 };

char *clock_source(void)
{
    return sysfs_read("/sys/devices/system/clocksource/clocksource0", "current_clocksource");
}

double clock_resolution_seconds(void)
{
    double least = INFINITY;
    for (int i = 0; i < SAMPLES; i++) {
        double start = clock_seconds(), step = 0;
        while (step == 0)
            step = clock_seconds() - start;
        least = fmin(least, step);
    }
    return least;
}
