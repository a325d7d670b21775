#include "parallel/exchange.h"

#include "parallel/allreduce.h"
#include "parallel/timers.h"
#include "parallel/trace.h"
#include "parallel/waits.h"

enum parts { PARTS_LOCAL = 1, PARTS_REMOTE = 2, PARTS_ALL = PARTS_LOCAL | PARTS_REMOTE };

bool exchange_has_messages(const struct exchange *exchange)
{
    return exchange->count > 1 ||
           (exchange->count == 1 && exchange->part[0].neighbour != NEIGHBOUR_SELF);
}

static void prepare(const struct exchange *exchange, enum parts parts, enum stream stream,
                    struct exchange_under_way *under_way)
{
    struct transfer *transfer = &under_way->transfer;
    const struct item_range *items[MESSAGE_MAX_LINKS];
    int count = 0;
    *transfer = (struct transfer){.channel = CHANNEL_COLUMNS, .stream = stream};
    for (int index = 0; index < exchange->count; index++) {
        const struct exchange_part *part = &exchange->part[index];
        if (!(parts & (part->neighbour == NEIGHBOUR_SELF ? PARTS_LOCAL : PARTS_REMOTE)))
            continue;
        items[count++] = &part->items;
        transfer_add(transfer, part->neighbour,
                     message_bytes(&exchange->copy, part->items.count[SENT]),
                     message_bytes(&exchange->copy, part->items.count[RECEIVED]));
    }
    transfer_prepare(transfer);

    under_way->messages =
        (struct messages){.copy = exchange->copy, .gate = exchange->gate, .guard = waits_guard()};
    for (int index = 0; index < count; index++)
        messages_add(&under_way->messages, transfer->pair[index].boxes, *items[index]);
}

static void pack(struct exchange_under_way *under_way)
{
    messages_move(&under_way->messages, MESSAGES_PUT, NULL, under_way->transfer.stream);
}

/* Over polled links, packing is the sending. */
void exchange_send(struct exchange_under_way *under_way)
{
    if (transfer_is_polled(&under_way->transfer))
        pack(under_way);
    else
        transfer_send(&under_way->transfer);
}

void exchange_receive(struct exchange_under_way *under_way)
{
    transfer_receive(&under_way->transfer);
    messages_move(&under_way->messages, MESSAGES_GET, NULL, under_way->transfer.stream);
}

static void swap_with_reduction(const struct messages *messages, const struct reduction *reduction,
                                enum stream stream)
{
    struct reduction_round last;
    const bool rides = reduction && allreduce_all_but(reduction, stream, &last);
    messages_move(messages, MESSAGES_SWAP, rides ? &last : NULL, stream);
}

/* Where all links are polled, it is one kernel. */
void exchange_run(const struct exchange *exchange)
{
    struct lap *lap = exchange_has_messages(exchange) ? timers_begin_lap(TIMER_HALO) : NULL;
    struct traced *traced =
        trace_begin(exchange_has_messages(exchange) ? "halo" : "copy", STREAM_MAIN);
    struct exchange_under_way under_way;
    prepare(exchange, PARTS_ALL, STREAM_MAIN, &under_way);
    if (transfer_is_polled(&under_way.transfer)) {
        swap_with_reduction(&under_way.messages, exchange->along, STREAM_MAIN);
        timers_mark(lap, LAP_ARRIVED, STREAM_MAIN);
        trace_end(traced);
        return;
    }
    pack(&under_way);
    exchange_send(&under_way);
    exchange_receive(&under_way);
    timers_mark(lap, LAP_ARRIVED, STREAM_MAIN);
    trace_end(traced);
    if (exchange->along)
        allreduce(exchange->along);
}

void exchange_open(const struct exchange *exchange, enum stream stream,
                   struct exchange_under_way *under_way)
{
    prepare(exchange, PARTS_LOCAL, stream, under_way);
    swap_with_reduction(&under_way->messages, exchange->along, stream);
    prepare(exchange, PARTS_REMOTE, stream, under_way);
    if (!transfer_is_polled(&under_way->transfer))
        pack(under_way);
}
