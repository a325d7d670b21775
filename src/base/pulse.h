/* A rank's signs of life, for run/watchdog.h. Any thread may give them, and they cost next to
 * nothing. Code that may rightly take minutes gives one now and then. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* In place of a rank that is awaited. */
enum { PULSE_NOBODY = -1, PULSE_ALL_RANKS = -2 };

struct pulse {
    _Atomic int64_t beats;
    _Atomic int64_t disk_marks; /* odd while a call that writes a range has not returned */
    _Atomic int64_t step;
    const char *_Atomic phase;
    atomic_int awaited;
    atomic_bool watched; /* a watchdog will end the run if it stalls */
    atomic_bool stalled; /* and is about to */
};

extern struct pulse pulse;

/* By a clock that never jumps. Unlike the timers, it serves any thread and signal handlers. */
double pulse_seconds(void);

/* Some work is done, or a wait has ended. */
void pulse_beat(void);

/* Before and after such a call. */
void pulse_mark_disk(void);
