/* Where a rank's wall time goes. The rank is always in exactly one phase, so the phases add up.
 * Timers never wait for the device: code that launches work waits for it before it leaves a phase.
 */
#pragma once

#include "parallel/reduce.h"

enum timer {
    /* The phases. */
    TIMER_SETUP,   /* with reading the input or the checkpoint, and warm-up */
    TIMER_COMPUTE, /* the time steps */
    TIMER_HALO,    /* exchanges, as far as they held up the device */
    TIMER_REDUCE,  /* observables, checks, and agreeing when to stop */
    TIMER_IO,      /* writing files */

    /* Totals. */
    TIMER_HALO_HIDDEN, /* exchanges behind interior work: a part of compute */
    TIMER_LOOP,        /* compute + halo + reduce, which the rate is measured over */
    TIMER_TOTAL,
    TIMER_COUNT
};

/* Start in TIMER_SETUP. */
void timers_start(void);
void timers_stop(void);

/* Switch to a phase, and name it to a profiler. */
void timers_enter(enum timer phase);

/* Count some of the time spent in TIMER_HALO as compute, because the device was computing. */
void timers_hide_halo(double seconds);

/* Count the loop's phases so far as set-up: they were warm-up. */
void timers_restart_loop(void);

/* This rank's time so far. */
double timers_seconds(enum timer timer);

/* All timers so far, over all ranks. Collective. */
void timers_spread(struct spread spreads[TIMER_COUNT]);

const char *timers_name(enum timer timer);
