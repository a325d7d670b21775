/* In a round, each rank of a group of up to eight tells all the others. So up to 8 ranks take one
 * round, and up to 8^k take k. A rank count that is no small multiple of a power of eight takes two
 * more: the ranks left over hand in their words first, and get the result last. */
#include "parallel/allreduce.h"

#include "parallel/neighbour.h"
#include "parallel/ranks.h"
#include "parallel/timers.h"
#include "parallel/trace.h"
#include "parallel/waits.h"

#include <assert.h>

enum { RADIX = REDUCTION_MAX_LINKS + 1, MAX_ROUNDS = 13 };

struct round {
    int links, merged;
    bool keeps_own;
    int neighbour[REDUCTION_MAX_LINKS];
};

static struct round round_of_group(int rank, int stride, int size)
{
    struct round round = {.merged = size - 1, .keeps_own = true};
    const int place = rank / stride % size;
    for (int other = 0; other < size; other++)
        if (other != place)
            round.neighbour[round.links++] = rank + (other - place) * stride;
    return round;
}

static int plan_rounds(int rank, int ranks, struct round rounds[MAX_ROUNDS])
{
    int top = 1, count = 0;
    while (top * RADIX < ranks)
        top *= RADIX;
    const int grouped = ranks / top * top;
    const int partner = rank >= grouped ? rank - grouped : rank + grouped;
    if (partner < ranks)
        rounds[count++] = (struct round){1, 1, true, {partner}};
    for (int stride = 1; rank < grouped && stride < grouped; stride *= RADIX)
        rounds[count++] = round_of_group(rank, stride, (int)min64(grouped / stride, RADIX));
    if (partner < ranks)
        rounds[count++] = (struct round){1, rank >= grouped, rank < grouped, {partner}};
    return count;
}

/* With loopback its words make the whole journey, but count only once. */
static struct round round_of_one_rank(void)
{
    struct round round = {.keeps_own = true};
    for (; links_loop_back() && round.links < LOOPBACK_LINKS; round.links++)
        round.neighbour[round.links] = neighbour_by_loopback(round.links + 1);
    return round;
}

bool allreduce_has_links(void)
{
    return ranks_count() > 1 || links_loop_back();
}

bool allreduce_all_but(const struct reduction *reduction, enum stream stream,
                       struct reduction_round *last)
{
    assert(reduction_words(reduction) <= REDUCTION_MAX_WORDS);
    const int64_t bytes = (int64_t)reduction_words(reduction) * REDUCTION_WORD_BYTES;
    struct round rounds[MAX_ROUNDS];
    int count = bytes > 0 ? plan_rounds(ranks_self(), ranks_count(), rounds) : 0;
    if (count == 0)
        rounds[count++] = bytes > 0 ? round_of_one_rank() : (struct round){.keeps_own = true};

    for (const struct round *round = rounds; round < rounds + count; round++) {
        struct transfer transfer = {.channel = CHANNEL_WORDS, .stream = stream};
        for (int link = 0; link < round->links; link++)
            transfer_add(&transfer, round->neighbour[link], bytes, bytes);
        transfer_prepare(&transfer);

        const bool is_last = round == rounds + count - 1;
        *last = (struct reduction_round){*reduction,    waits_guard(),    round->links,
                                         round->merged, round->keeps_own, {{0}}};
        last->reduction.reported = is_last ? reduction->reported : 0;
        for (int link = 0; link < round->links; link++)
            last->boxes[link] = transfer.pair[link].boxes;
        if (!transfer_is_polled(&transfer)) {
            messages_reduce(last, MESSAGES_PUT, stream);
            transfer_send(&transfer);
            transfer_receive(&transfer);
            messages_reduce(last, MESSAGES_GET, stream);
        } else if (is_last) {
            return round->links > 0 || reduction->reported > 0;
        } else {
            messages_reduce(last, MESSAGES_SWAP, stream);
        }
    }
    return false;
}

void allreduce(const struct reduction *reduction)
{
    struct lap *lap = allreduce_has_links() ? timers_begin_lap(TIMER_REDUCE) : NULL;
    struct traced *traced = trace_begin("reduce", STREAM_MAIN);
    struct reduction_round last;
    if (allreduce_all_but(reduction, STREAM_MAIN, &last))
        messages_reduce(&last, MESSAGES_SWAP, STREAM_MAIN);
    timers_mark(lap, LAP_ARRIVED, STREAM_MAIN);
    trace_end(traced);
}
