/* Where a rank's wall time goes. The rank is always in exactly one phase, so the phases add up.
 * Timers never wait for the device: code that launches work waits for it before it leaves a phase.
 * What the host only enqueues is timed by events, and afterwards moved out of TIMER_COMPUTE. */
#pragma once

#include "device.h"
#include "parallel/reduce.h"

enum timer {
    /* The phases. */
    TIMER_SETUP,   /* with reading the input or the checkpoint, and warm-up */
    TIMER_COMPUTE, /* the time steps */
    TIMER_HALO,    /* exchanges, as far as they held up the device */
    TIMER_REDUCE,  /* observables, checks, and agreeing when to stop */
    TIMER_IO,      /* writing files, as far as it held up the steps */

    /* Totals. */
    TIMER_HALO_HIDDEN, /* exchanges behind interior work: a part of compute */
    TIMER_IO_HIDDEN,   /* writing behind the steps */
    TIMER_LOOP,        /* compute + halo + reduce, which the rate is measured over */
    TIMER_TOTAL,
    TIMER_COUNT
};

/* Start in TIMER_SETUP. */
void timers_start(void);
void timers_stop(void);

enum timer timers_phase(void);

/* Switch to a phase, and name it to a profiler. */
void timers_enter(enum timer phase);

/* Time a message or reduction that now begins in the main stream. Events cost a GPU a few
 * microseconds, so short ones are sampled, and the others get NULL, which takes no marks. Without
 * overlap only the last mark is made. */
enum lap_mark { LAP_BEGINS, LAP_INTERIOR_BEGINS, LAP_INTERIOR_ENDS, LAP_ARRIVED, LAP_MARKS };

struct lap *timers_begin_lap(enum timer phase);
void timers_mark(struct lap *lap, enum lap_mark mark, enum stream stream);

/* While the device is still open. */
void timers_release_laps(void);

void timers_add_hidden_io(double seconds);

/* Count the loop's phases so far as set-up: they were warm-up. */
void timers_restart_loop(void);

/* This rank's time so far. */
double timers_seconds(enum timer timer);

/* The same once the streams are idle, with all laps moved out of it. */
double timers_compute_seconds(void);

/* All timers so far, over all ranks. Collective. The second gives this rank's part in that. */
void timers_spread(struct spread spreads[TIMER_COUNT]);
double timers_as_spread(enum timer timer);

/* This rank's, in the time loop. The median shows what the link costs: a stall elsewhere lengthens
 * few, and a head start shortens as many as it lengthens. */
struct exchanges {
    int64_t count;
    double median_seconds; /* for which one held up the device */
};

struct exchanges timers_exchanges(void);

const char *timers_name(enum timer timer);
