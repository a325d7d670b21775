#include "run/ceilings.h"

#include "base/memory.h"
#include "parallel/mpi_exchange.h"
#include "parallel/ranks.h"
#include "parallel/timers.h"
#include "probe_kernels.h"

/* Copies are far larger than any cache. */
#define MIB (INT64_C(1) << 20)
static const int64_t GPU_COPY_BYTES = 2048 * MIB, HOST_COPY_BYTES = 128 * MIB;
static const int64_t LONG_MESSAGE_BYTES = 16 * MIB, SHORT_MESSAGE_BYTES = 8;
enum { SHORT_ROUND_TRIPS = 10 };

/* Long enough for an idle GPU to raise its clock. */
static const double TRIAL_SECONDS = 0.1;
enum { FEWEST_TRIALS = 3 };

struct trial {
    /* Returns how many bytes, operations or messages it was. */
    double (*run)(const struct trial *trial);
    void *to;
    const void *from;
    int64_t bytes;
    bool single_precision;

    /* For links. With neither rank, this one sits the trial out. */
    struct mpi_exchange *exchange;
    int calls, answers; /* a rank, or -1 */
    int round_trips;
};

/* All ranks take each trial together, so they share the node as they do in a run. */
static double best_rate(const struct trial *trial)
{
    const double first_began = timers_seconds(TIMER_TOTAL);
    double best = 0;
    for (int taken = 0; reduce_any(taken < FEWEST_TRIALS ||
                                   timers_seconds(TIMER_TOTAL) < first_began + TRIAL_SECONDS);
         taken++) {
        const double began = timers_seconds(TIMER_TOTAL), amount = trial->run(trial);
        device_wait(STREAM_MAIN);
        best = fmax(best, amount / (timers_seconds(TIMER_TOTAL) - began));
    }
    return best;
}

static double copy_on_device(const struct trial *trial)
{
    probe_copy(trial->to, trial->from, trial->bytes);
    return 2 * (double)trial->bytes;
}

static double copy_with_host(const struct trial *trial)
{
    device_copy(trial->to, trial->from, trial->bytes, STREAM_MAIN);
    return (double)trial->bytes;
}

static double multiply_add(const struct trial *trial)
{
    return probe_multiply_add(trial->single_precision, trial->to);
}

/* Counts the messages of a rank that calls. */
static double ping_pong(const struct trial *trial)
{
    const bool calling = trial->calls >= 0;
    const int peer = calling ? trial->calls : trial->answers;
    for (int message = 0; peer >= 0 && message < 2 * trial->round_trips; message++) {
        const bool sending = (message % 2 == 0) == calling;
        mpi_exchange_with(trial->exchange,
                          (struct mpi_peer){peer, sending * trial->bytes, !sending * trial->bytes},
                          trial->to, trial->to);
    }
    return calling ? 2 * trial->round_trips : 0;
}

/* No rank can call and answer at once. So the even ranks call first, then the odd ones, and the
 * last of an odd count has a round of its own. */
static int round_of(int rank)
{
    return rank % 2 == 0 && rank == ranks_count() - 1 ? 2 : rank % 2;
}

static double messages_per_second(enum mpi_path path, void *buffer, int64_t bytes, int round_trips)
{
    const int rank = ranks_self(), ranks = ranks_count();
    const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    struct trial trial = {ping_pong, buffer, .bytes = bytes, .exchange = mpi_exchange_create(path),
                          .round_trips = round_trips};
    double rate = 0;
    for (int round = 0; round < 2 + ranks % 2; round++) {
        trial.calls = round_of(rank) == round ? next : -1;
        trial.answers = round_of(previous) == round ? previous : -1;
        rate = fmax(rate, best_rate(&trial));
    }
    mpi_exchange_destroy(trial.exchange);
    return rate;
}

/* Sets the rate of messages, and that of bytes after it. */
static void measure_link(enum mpi_path path, const struct buffer *buffer, double rates[2])
{
    rates[0] = messages_per_second(path, buffer->data, SHORT_MESSAGE_BYTES, SHORT_ROUND_TRIPS);
    rates[1] =
        messages_per_second(path, buffer->data, LONG_MESSAGE_BYTES, 1) * (double)LONG_MESSAGE_BYTES;
}

struct ceilings ceilings_measure(const struct placement *placement, enum mpi_path path)
{
    const struct binding *binding = &placement->bindings[ranks_self()];
    const int64_t room =
        max64(binding->device.free_bytes / binding->sharing / 4, LONG_MESSAGE_BYTES);
    const int64_t bytes = min64(device_is_gpu() ? GPU_COPY_BYTES : HOST_COPY_BYTES, room);
    struct buffer from = buffer_create(MEMORY_DEVICE, bytes);
    struct buffer to = buffer_create(MEMORY_DEVICE, bytes);
    struct buffer host = buffer_create(MEMORY_PINNED, min64(HOST_COPY_BYTES, room));
    device_fill(from.data, 0x5a, bytes, STREAM_MAIN); /* zeros can be faster than real data */

    struct ceilings ceilings = {0};
    double *rate = ceilings.rate;
    rate[CEILING_COPY] =
        best_rate(&(struct trial){copy_on_device, to.data, from.data, .bytes = bytes});
    rate[CEILING_FP64] = best_rate(&(struct trial){multiply_add, .to = to.data});
    rate[CEILING_FP32] =
        best_rate(&(struct trial){multiply_add, to.data, .single_precision = true});
    rate[CEILING_DEVICE_TO_HOST] =
        best_rate(&(struct trial){copy_with_host, host.data, from.data, .bytes = host.bytes});
    rate[CEILING_HOST_TO_DEVICE] =
        best_rate(&(struct trial){copy_with_host, to.data, host.data, .bytes = host.bytes});

    /* A CPU's messages go through host memory anyway, so its one link counts as staged. */
    if (ranks_count() > 1)
        measure_link(device_is_gpu() ? MPI_PATH_STAGED : path, &from,
                     &rate[CEILING_STAGED_MESSAGES]);
    if (ranks_count() > 1 && device_is_gpu() && path == MPI_PATH_DIRECT)
        measure_link(MPI_PATH_DIRECT, &from, &rate[CEILING_GPU_AWARE_MESSAGES]);

    buffer_destroy(&from);
    buffer_destroy(&to);
    buffer_destroy(&host);
    return ceilings;
}
