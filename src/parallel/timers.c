#include "parallel/timers.h"

#include "device.h"

#include <mpi.h>

static double elapsed[TIMER_COUNT];
static double started, entered;
static enum timer current;

static void charge(void)
{
    const double now = MPI_Wtime();
    elapsed[current] += now - entered;
    elapsed[TIMER_LOOP] = elapsed[TIMER_COMPUTE] + elapsed[TIMER_HALO] + elapsed[TIMER_REDUCE];
    elapsed[TIMER_TOTAL] = now - started;
    entered = now;
}

void timers_start(void)
{
    started = entered = MPI_Wtime();
    current = TIMER_SETUP;
    device_range_push(timers_name(current));
}

void timers_stop(void)
{
    device_range_pop();
}

void timers_enter(enum timer phase)
{
    charge();
    current = phase;
    device_range_pop();
    device_range_push(timers_name(phase));
}

void timers_hide_halo(double seconds)
{
    seconds = fmin(seconds, elapsed[TIMER_HALO]);
    elapsed[TIMER_HALO] -= seconds;
    elapsed[TIMER_COMPUTE] += seconds;
    elapsed[TIMER_HALO_HIDDEN] += seconds;
}

void timers_restart_loop(void)
{
    charge();
    elapsed[TIMER_SETUP] += elapsed[TIMER_LOOP];
    elapsed[TIMER_COMPUTE] = elapsed[TIMER_HALO] = elapsed[TIMER_REDUCE] = 0;
    elapsed[TIMER_HALO_HIDDEN] = elapsed[TIMER_LOOP] = 0;
}

double timers_seconds(enum timer timer)
{
    charge();
    return elapsed[timer];
}

void timers_spread(struct spread spreads[TIMER_COUNT])
{
    charge();
    for (int timer = 0; timer < TIMER_COUNT; timer++)
        spreads[timer] = reduce_spread(elapsed[timer]);
}

const char *timers_name(enum timer timer)
{
    static const char *const names[TIMER_COUNT] = {"setup", "compute",     "halo", "reduce",
                                                   "io",    "halo_hidden", "loop", "total"};
    return names[timer];
}
