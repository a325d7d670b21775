#include "run/survey.h"

#include "parallel/allreduce.h"
#include "parallel/exchange.h"
#include "parallel/ranks.h"
#include "parallel/timers.h"
#include "parallel/transport.h"
#include "physics/hash.h"

enum { ITEM_BYTES = 16, TRIALS = 5, SHORT_TURNS = 32, LONG_TURNS = 2, MOST_AT_ONCE = 8 };

/* Partners differ in the bits of a mask. The first rounds join all ranks of a node, which has at
 * most 16 GPUs. A large job draws the rest, one from each of 16 ranges. */
int survey_partner(int rank, int ranks, int round)
{
    enum { NEAR = 16 };
    int masks = 2 * NEAR;
    while (masks < ranks)
        masks *= 2;
    const int range = (masks - NEAR) / NEAR, far = round + 1 - NEAR;
    const int mask =
        far < 0 ? round + 1 : NEAR + far * range + (int)(hash_mix((uint64_t)round) % range);
    return (rank ^ mask) < ranks ? rank ^ mask : -1;
}

struct cargo {
    struct buffer sent, received;
    int64_t items; /* of a long message */
};

static struct exchange exchange_with(const struct cargo *cargo, const int partners[], int count,
                                     int64_t items)
{
    struct exchange exchange = {0};
    copying_add(&exchange.copy, cargo->received.data, cargo->sent.data, ITEM_BYTES, SHIFT_NONE);
    for (int index = 0; index < count; index++)
        exchange_add(&exchange, partners[index],
                     (struct item_range){{0, index * items}, {items, items}});
    return exchange;
}

/* Of one exchange or reduction, in the best of some trials. Collective. */
static double best_seconds(const struct exchange *exchange, const struct reduction *reduction,
                           int turns)
{
    double best = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        reduce_barrier();
        const double began = timers_seconds(TIMER_TOTAL);
        for (int turn = 0; turn < turns; turn++)
            if (reduction)
                allreduce(reduction);
            else if (exchange->count > 0)
                exchange_run(exchange);
        device_wait(STREAM_MAIN);
        best = fmin(best, (timers_seconds(TIMER_TOTAL) - began) / turns);
    }
    return best;
}

/* Returns how many rounds have a pair. */
static int measure_pairs(const struct cargo *cargo, const struct binding bindings[],
                         enum link_kind kind, struct survey *survey)
{
    int round = 0;
    for (; round < MOST_ROUNDS; round++) {
        const int partner = survey_partner(ranks_self(), ranks_count(), round);
        if (!reduce_any(partner >= 0))
            break;
        const bool linked = partner >= 0 && (kind != LINK_PEER ||
                                             bindings[partner].node == bindings[ranks_self()].node);
        const struct exchange brief = exchange_with(cargo, &partner, linked, 1);
        const struct exchange bulky = exchange_with(cargo, &partner, linked, cargo->items);
        survey->messages_per_s[round] = linked / best_seconds(&brief, NULL, SHORT_TURNS);
        survey->bytes_per_s[round] =
            linked * (double)cargo->sent.bytes / best_seconds(&bulky, NULL, LONG_TURNS);
    }
    return round;
}

static double measure_together(const struct cargo *cargo, int rounds)
{
    const int chosen = (int)min64(rounds, MOST_AT_ONCE);
    int partners[MOST_AT_ONCE], count = 0;
    for (int index = 0; index < chosen; index++) {
        partners[count] = survey_partner(ranks_self(), ranks_count(), index * rounds / chosen);
        count += partners[count] >= 0;
    }
    const struct exchange all = exchange_with(cargo, partners, count, cargo->items);
    return count * (double)cargo->sent.bytes / best_seconds(&all, NULL, LONG_TURNS);
}

bool survey_take(const struct input *input, const struct placement *placement, enum link_kind kind,
                 struct survey *survey)
{
    if (!transport_try(input, placement, kind))
        return false;
    const int64_t bytes = (int64_t)(device_is_gpu() ? 16 : 1) << 20;
    struct cargo cargo = {buffer_create(MEMORY_DEVICE, bytes),
                          buffer_create(MEMORY_DEVICE, MOST_AT_ONCE * bytes), bytes / ITEM_BYTES};
    *survey = (struct survey){0};
    const int rounds = measure_pairs(&cargo, placement->bindings, kind, survey);
    survey->together_bytes_per_s = measure_together(&cargo, rounds);
    const struct reduction sum = {.words = cargo.sent.data, .sums = 1};
    survey->sum_seconds = best_seconds(NULL, &sum, SHORT_TURNS);
    transport_close();
    buffer_destroy(&cargo.sent);
    buffer_destroy(&cargo.received);
    return true;
}
