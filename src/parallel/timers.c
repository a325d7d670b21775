#include "parallel/timers.h"

#include "base/pulse.h"
#include "parallel/trace.h"
#include "physics/hash.h"

#include <mpi.h>
#include <string.h>

static double elapsed[TIMER_COUNT], as_spread[TIMER_COUNT];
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

enum timer timers_phase(void)
{
    return current;
}

void timers_enter(enum timer phase)
{
    charge();
    current = phase;
    pulse.phase = timers_name(phase);
    trace_phase(timers_name(phase));
    device_range_pop();
    device_range_push(timers_name(phase));
}

/* ---- Laps ---- */

enum { LAPS = 128, ALL_TIMED = 64 };
static const double SECONDS_PER_SAMPLE = 500e-6;

static struct lap {
    struct device_event *event[LAP_MARKS];
    enum timer phase;
    int64_t stands_for;
    bool overlapped;
} laps[LAPS];

static int64_t laps_begun, laps_settled;
static int64_t calls[TIMER_COUNT], unsampled[TIMER_COUNT];

/* How many exchanges held up the device for how long, on a logarithmic scale. */
enum { BINS_PER_OCTAVE = 8, BINS = 28 * BINS_PER_OCTAVE };
static const double SHORTEST_BIN_SECONDS = 1e-7;
static int64_t exchanges_in_bin[BINS];

static void count_exchanges(int64_t count, double seconds)
{
    const double octaves = log2(fmax(seconds / (double)count / SHORTEST_BIN_SECONDS, 1));
    exchanges_in_bin[min64(lround(BINS_PER_OCTAVE * octaves), BINS - 1)] += count;
}

struct exchanges timers_exchanges(void)
{
    int64_t all = 0;
    for (int bin = 0; bin < BINS; bin++)
        all += exchanges_in_bin[bin];
    int bin = 0;
    for (int64_t quicker = exchanges_in_bin[0]; 2 * quicker < all;)
        quicker += exchanges_in_bin[++bin];
    return (struct exchanges){calls[TIMER_HALO],
                              bin ? SHORTEST_BIN_SECONDS * exp2((double)bin / BINS_PER_OCTAVE) : 0};
}

static double seconds_between(const struct lap *lap, enum lap_mark from, enum lap_mark to)
{
    return (double)lap->stands_for * device_seconds_between(lap->event[from], lap->event[to]);
}

/* A CPU does one thing at a time, so its interior hides nothing. */
static void settle(const struct lap *lap)
{
    double exposed = seconds_between(lap, LAP_BEGINS, LAP_ARRIVED);
    if (lap->overlapped) {
        const double before = seconds_between(lap, LAP_BEGINS, LAP_INTERIOR_BEGINS);
        const double hidden =
            fmax(fmin(exposed, seconds_between(lap, LAP_BEGINS, LAP_INTERIOR_ENDS)) - before, 0);
        elapsed[TIMER_HALO_HIDDEN] += device_is_gpu() ? hidden : 0;
        exposed -= hidden;
    }
    /* A slow sample makes the estimate too high, but rates need some time spent computing. */
    exposed = fmin(fmax(exposed, 0), 0.99 * elapsed[TIMER_COMPUTE]);
    elapsed[TIMER_COMPUTE] -= exposed;
    elapsed[lap->phase] += exposed;
    if (lap->phase == TIMER_HALO)
        count_exchanges(lap->stands_for, exposed);
}

static void settle_laps(void)
{
    charge();
    for (; laps_settled < laps_begun; laps_settled++) {
        const struct lap *lap = &laps[laps_settled % LAPS];
        if (!device_has_reached(lap->event[LAP_ARRIVED]) ||
            (lap->overlapped && !device_has_reached(lap->event[LAP_INTERIOR_ENDS])))
            break;
        settle(lap);
    }
    elapsed[TIMER_HALO_HIDDEN] = fmin(elapsed[TIMER_HALO_HIDDEN], elapsed[TIMER_COMPUTE]);
}

/* A short run has too few exchanges for a sample to stand for them. Later, the number between two
 * samples varies, so that it cannot keep time with the rebuilds. */
static bool is_sample_due(enum timer phase)
{
    const double jitter = 0.5 + (double)(hash_mix((uint64_t)laps_begun) % 64) / 64;
    return !device_is_gpu() || calls[phase] <= ALL_TIMED ||
           (double)unsampled[phase] * elapsed[TIMER_LOOP] >=
               jitter * SECONDS_PER_SAMPLE * (double)calls[phase];
}

struct lap *timers_begin_lap(enum timer phase)
{
    if (current != TIMER_COMPUTE)
        return NULL;
    calls[phase]++;
    unsampled[phase]++;
    if (!is_sample_due(phase))
        return NULL;
    settle_laps();
    if (laps_begun - laps_settled == LAPS)
        return NULL;
    struct lap *lap = &laps[laps_begun++ % LAPS];
    lap->phase = phase;
    lap->stands_for = unsampled[phase];
    lap->overlapped = false;
    unsampled[phase] = 0;
    timers_mark(lap, LAP_BEGINS, STREAM_MAIN);
    return lap;
}

void timers_mark(struct lap *lap, enum lap_mark mark, enum stream stream)
{
    if (!lap)
        return;
    if (!lap->event[mark])
        lap->event[mark] = device_event_create(true);
    device_record(lap->event[mark], stream);
    lap->overlapped |= mark == LAP_INTERIOR_BEGINS;
}

void timers_release_laps(void)
{
    settle_laps();
    for (struct lap *lap = laps; lap < laps + LAPS; lap++) {
        for (int mark = 0; mark < LAP_MARKS; mark++)
            if (lap->event[mark])
                device_event_destroy(lap->event[mark]);
        *lap = (struct lap){0};
    }
    laps_settled = laps_begun;
}

/* ---- Totals ---- */

void timers_add_hidden_io(double seconds)
{
    elapsed[TIMER_IO_HIDDEN] += seconds;
}

void timers_restart_loop(void)
{
    settle_laps();
    for (int timer = 0; timer < TIMER_COUNT; timer++)
        calls[timer] = unsampled[timer] = 0;
    memset(exchanges_in_bin, 0, sizeof exchanges_in_bin);
    elapsed[TIMER_SETUP] += elapsed[TIMER_LOOP];
    elapsed[TIMER_COMPUTE] = elapsed[TIMER_HALO] = elapsed[TIMER_REDUCE] = 0;
    elapsed[TIMER_HALO_HIDDEN] = elapsed[TIMER_LOOP] = 0;
}

double timers_seconds(enum timer timer)
{
    charge();
    return elapsed[timer];
}

double timers_compute_seconds(void)
{
    settle_laps();
    return elapsed[TIMER_COMPUTE];
}

double timers_as_spread(enum timer timer)
{
    return as_spread[timer];
}

void timers_spread(struct spread spreads[TIMER_COUNT])
{
    settle_laps();
    memcpy(as_spread, elapsed, sizeof elapsed);
    for (int timer = 0; timer < TIMER_COUNT; timer++)
        spreads[timer] = reduce_spread(elapsed[timer]);
}

const char *timers_name(enum timer timer)
{
    static const char *const names[TIMER_COUNT] = {
        "setup", "compute", "halo", "reduce", "io", "halo_hidden", "io_hidden", "loop", "total"};
    return names[timer];
}
