#include "base/pulse.h"

#include <time.h>

struct pulse pulse = {.phase = "setup", .awaited = PULSE_NOBODY};

double pulse_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void pulse_beat(void)
{
    atomic_fetch_add_explicit(&pulse.beats, 1, memory_order_relaxed);
}

void pulse_mark_disk(void)
{
    pulse.disk_marks++;
    pulse_beat();
}
