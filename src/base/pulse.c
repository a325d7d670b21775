#include "base/pulse.h"

struct pulse pulse = {.phase = "setup", .awaited = PULSE_NOBODY};

void pulse_beat(void)
{
    atomic_fetch_add_explicit(&pulse.beats, 1, memory_order_relaxed);
}

void pulse_mark_disk(void)
{
    pulse.disk_marks++;
    pulse_beat();
}
