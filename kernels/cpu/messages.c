/* Messages on the CPU: the same packets as on a GPU, a thread for each. */
#include "physics/packet.h"
#include "queue.h"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

/* Fewer are not worth waking the threads for. */
enum { THREADED_PACKETS = 64 };

/* Ranks may share cores, so one that waits gives way, and after a while sleeps. */
static const double SPIN_SECONDS = 2e-6, YIELD_SECONDS = 0.02;

struct waiting {
    const struct message_guard *guard;
    int32_t neighbour;
    bool polled;
    double waited, before;
};

/* Call it when something has not arrived. Time that the process spends suspended does not count. */
static bool goes_on_waiting(struct waiting *waiting)
{
    const struct message_guard *guard = waiting->guard;
    const double now = omp_get_wtime();
    waiting->waited += waiting->before > 0 ? fmin(now - waiting->before, 1) : 0;
    waiting->before = now;
    if (!waiting->polled)
        message_fail(guard, MESSAGE_STALE, waiting->neighbour);
    else if (guard->patience > 0 && waiting->waited > guard->patience)
        message_fail(guard, MESSAGE_MISSING, waiting->neighbour);
    else if (waiting->waited > YIELD_SECONDS)
        usleep(100);
    else if (waiting->waited > SPIN_SECONDS)
        sched_yield();
    const uint64_t fault = __atomic_load_n(guard->fault, __ATOMIC_RELAXED);
    if (fault == MESSAGE_CALLED_OFF)
        message_fail(guard, MESSAGE_MISSING, waiting->neighbour);
    return fault == 0;
}

static void hold_back(const struct message_guard *guard)
{
    const double until = guard->delay > 0 ? omp_get_wtime() + guard->delay : 0;
    while (until > 0 && omp_get_wtime() < until) {
    }
}

/* The usual kind of list, for which the loops below need no tests. NULL for any other. */
static const int32_t *plain_list(const struct copying *copy, const struct entries *entries)
{
    return copy->wide || entries->stride ? NULL : entries->index;
}

PACKET_INLINE void gather(const struct copying *copy, const struct packet *one, char *values,
                          int bytes)
{
    const int32_t *list = plain_list(copy, &copy->from);
    const char *from = one->column.from;
    const int64_t count = one->count, first = one->first;
    int64_t at = 0;
    for (; list && at < count && list[first + at] >= 0; at++)
        memcpy(values + at * bytes, from + (int64_t)list[first + at] * bytes, (size_t)bytes);
    for (; at < count; at++)
        value_store(values + at * bytes,
                    entry_load(copy, one, (int)at, source_of(copy, one, (int)at), bytes), bytes);
}

PACKET_INLINE void scatter(const struct copying *copy, const struct packet *one, const char *values,
                           int bytes)
{
    const bool shifts = copy->image && one->column.shift != SHIFT_NONE;
    const int32_t *list = shifts ? NULL : plain_list(copy, &copy->to);
    char *to = one->column.to;
    const int64_t count = one->count, first = one->arrives;
    for (int64_t at = 0; list && at < count; at++)
        memcpy(to + (int64_t)list[first + at] * bytes, values + at * bytes, (size_t)bytes);
    for (int64_t at = 0; !list && at < count; at++)
        entry_store(copy, one, (int)at, target_of(copy, one, (int)at),
                    value_load(values + at * bytes, bytes), bytes);
}

PACKET_INLINE uint64_t checksum(const struct packet *one, const char *values, int bytes)
{
    uint64_t terms = 0;
    for (int at = 0; at < one->count; at++)
        terms += checksum_term(value_load(values + (int64_t)at * bytes, bytes), at, bytes);
    return checksum_of(terms, one->sequence);
}

PACKET_INLINE void put(const struct messages *all, const struct packet *one, int bytes)
{
    struct packet_value held[PACKET_VALUES];
    char *values = one->header ? packet_place(one, 0, bytes) : (char *)held;
    gather(&all->copy, one, values, bytes);
    if (!one->header) {
        scatter(&all->copy, one, values, bytes);
        return;
    }
    one->header->length = one->length;
    one->header->checksum = checksum(one, values, bytes);
    __atomic_store_n(&one->header->stamp, packet_stamp(one->sequence), __ATOMIC_RELEASE);
}

PACKET_INLINE void get(const struct messages *all, const struct packet *one, int bytes)
{
    struct waiting waiting = {&all->guard, one->neighbour, one->polled, 0, 0};
    while (__atomic_load_n(&one->header->stamp, __ATOMIC_ACQUIRE) != packet_stamp(one->sequence))
        if (!goes_on_waiting(&waiting))
            return;

    struct packet_value held[PACKET_VALUES];
    memcpy(held, packet_place(one, 0, bytes), (size_t)one->count * (size_t)bytes);
    if (checksum(one, (char *)held, bytes) != one->header->checksum ||
        one->header->length != one->length)
        message_fail(&all->guard, MESSAGE_TORN, one->neighbour);
    else
        scatter(&all->copy, one, (char *)held, bytes);
}

static void move_packet(const struct messages *restrict all, enum direction way, int number,
                        bool cancelled)
{
    struct packet one = packet_of(all, way, number);
    const int bytes = one.column.bytes;
    if (cancelled)
        packet_cancel(&one);
    if (one.count < 0)
        return;
    if (bytes == 4)
        way == SENT ? put(all, &one, 4) : get(all, &one, 4);
    else if (bytes == 8)
        way == SENT ? put(all, &one, 8) : get(all, &one, 8);
    else
        way == SENT ? put(all, &one, 16) : get(all, &one, 16);
}

static void move_packets(const struct messages *all, enum direction way, bool cancelled)
{
    const int packets = all->first_packet[way][all->links];
#pragma omp parallel for schedule(static) if (packets >= THREADED_PACKETS)
    for (int number = 0; number < packets; number++)
        move_packet(all, way, number, cancelled);
}

static void put_words(const struct reduction_round *round)
{
    for (int link = 0; link < round->links; link++)
        for (int place = 0; place < 2 * reduction_words(&round->reduction); place++) {
            const uint32_t half = (uint32_t)(round->reduction.words[place / 2] >> place % 2 * 32);
            __atomic_store_n((uint64_t *)round->boxes[link].out + place,
                             tagged_half(half, place, round->boxes[link].sequence),
                             __ATOMIC_RELAXED);
        }
}

static uint64_t get_half(const struct reduction_round *round, int link, int place)
{
    const struct boxes *boxes = &round->boxes[link];
    struct waiting waiting = {&round->guard, boxes->neighbour, boxes->polled, 0, 0};
    uint64_t tagged;
    do
        tagged = __atomic_load_n((uint64_t *)boxes->in + place, __ATOMIC_ACQUIRE);
    while (!half_is_sound(tagged, place, round->boxes[link].sequence) && goes_on_waiting(&waiting));
    return (uint32_t)tagged;
}

static void get_words(const struct reduction_round *round)
{
    const struct reduction *reduction = &round->reduction;
    for (int word = 0; word < reduction_words(reduction); word++) {
        uint64_t theirs[REDUCTION_MAX_LINKS] = {0};
        for (int link = 0; link < round->links; link++)
            theirs[link] = get_half(round, link, 2 * word) | get_half(round, link, 2 * word + 1)
                                                                 << 32;
        reduction->words[word] = reduction_merge(round, word, theirs);
    }
    for (int word = 0; word < reduction->reported; word++)
        reduction_report(reduction, word);
}

struct job {
    struct messages all;
    struct reduction_round round;
    int halves;
};

static void run_job(const void *argument)
{
    const struct job *job = argument;
    const bool cancelled = gate_is_closed(job->all.gate);
    if (job->halves & MESSAGES_PUT) {
        move_packets(&job->all, SENT, cancelled);
        put_words(&job->round);
    }
    if (job->halves & MESSAGES_GET) {
        hold_back(job->all.links > 0 ? &job->all.guard : &job->round.guard);
        move_packets(&job->all, RECEIVED, cancelled);
        get_words(&job->round);
    }
}

void messages_move(const struct messages *all, int halves, const struct reduction_round *riding,
                   enum stream stream)
{
    const struct job job = {*all, riding ? *riding : (struct reduction_round){.links = 0}, halves};
    queue_call(run_job, &job, sizeof job, stream);
}

void messages_reduce(const struct reduction_round *round, int halves, enum stream stream)
{
    messages_move(&(struct messages){.links = 0}, halves, round, stream);
}
