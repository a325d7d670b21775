/* The format of messages, in which every message proves itself.
 *
 * Columns travel in packets of up to PACKET_VALUES values of one column. The sender writes the
 * values, the length and a checksum, makes them visible, and then writes the stamp. The receiver
 * waits for the stamp, and stores the values only if those that it has read give that checksum.
 *
 * A reduction is too short for that. Each half of a word travels in 8 bytes with its own tag, so it
 * needs no order among the writes. */
#pragma once

#include "hash.h"
#include "message_kernels.h"
#include "space.h"

#ifdef __cplusplus
#define PACKET_INLINE __device__ static __forceinline__
#else
#define PACKET_INLINE static inline __attribute__((always_inline))
#endif

struct packet_header {
    uint64_t stamp;  /* from the message's sequence number */
    uint64_t length; /* of the whole message */
    uint64_t checksum;
    uint64_t unused;
};

/* An earlier message may have left a value where the stamp will be. This is like no id or count. */
PACKET_INLINE uint64_t packet_stamp(uint64_t sequence)
{
    return UINT64_C(0xfff5a3c900000000) ^ sequence;
}

struct packet {
    struct column_copying column;
    int32_t neighbour;
    bool polled;
    int64_t first, arrives; /* its first item; in a copy within the device, that at either end */
    int count;              /* -1 for a packet that is not sent */
    bool leads;             /* its message */
    uint64_t sequence, length;
    struct packet_header *header; /* the values follow; NULL for a copy within the device */
};

PACKET_INLINE struct packet packet_of(const struct messages *all, enum direction direction,
                                      int32_t number)
{
    int link = 0;
    while (number >= all->first_packet[direction][link + 1])
        link++;
    number -= all->first_packet[direction][link];
    const struct item_range *range = &all->items[link];
    const int64_t items = range->count[direction];
    const int64_t stretch = (uint32_t)number / (uint32_t)all->copy.columns;
    const int column = number - (int)stretch * all->copy.columns;

    struct packet packet;
    packet.column = all->copy.column[column];
    packet.neighbour = all->boxes[link].neighbour;
    packet.polled = all->boxes[link].polled;
    packet.first = range->first[direction] + stretch * PACKET_VALUES;
    packet.arrives = range->first[RECEIVED] + stretch * PACKET_VALUES;
    packet.count = (int)min64(items - stretch * PACKET_VALUES, PACKET_VALUES);
    packet.leads = number == 0;
    packet.sequence = all->boxes[link].sequence;
    packet.length = (uint64_t)(items * all->copy.item_bytes);

    const int64_t packets_before = column * divide_up(items, PACKET_VALUES) + stretch;
    const int64_t offset = packets_before * PACKET_HEADER_BYTES +
                           message_padded_items(items) * packet.column.offset +
                           stretch * PACKET_VALUES * packet.column.bytes;
    char *box = direction == SENT ? all->boxes[link].out : all->boxes[link].in;
    packet.header = box ? (struct packet_header *)(box + offset) : NULL;
    return packet;
}

/* Behind a closed gate a message is one packet, with no values. */
PACKET_INLINE void packet_cancel(struct packet *packet)
{
    packet->count = packet->leads ? 0 : -1;
    packet->length = 0;
}

/* ---- Values. `bytes` is known at compile time. ---- */

struct packet_value {
    alignas(16) uint64_t word[2];
};

PACKET_INLINE struct packet_value value_load(const void *at, int bytes)
{
    struct packet_value value = {{0, 0}};
    if (bytes == sizeof value)
        value = *(const struct packet_value *)at;
    else
        value.word[0] = bytes == sizeof(uint64_t) ? *(const uint64_t *)at : *(const uint32_t *)at;
    return value;
}

PACKET_INLINE void value_store(void *at, struct packet_value value, int bytes)
{
    if (bytes == sizeof value)
        *(struct packet_value *)at = value;
    else if (bytes == sizeof(uint64_t))
        *(uint64_t *)at = value.word[0];
    else
        *(uint32_t *)at = (uint32_t)value.word[0];
}

PACKET_INLINE char *packet_place(const struct packet *packet, int at, int bytes)
{
    return (char *)(packet->header + 1) + (int64_t)at * bytes;
}

/* A checksum is the sum of these. The odd factor makes a change of any one word show, and an
 * exchange of two; the shift does the same for changes that are only in high bits. */
PACKET_INLINE uint64_t checksum_term(struct packet_value value, int at, int bytes)
{
    uint64_t term = (value.word[0] ^ value.word[0] >> 32) * (uint32_t)(4 * at + 1);
    if (bytes == sizeof value)
        term += (value.word[1] ^ value.word[1] >> 32) * (uint32_t)(4 * at + 3);
    return term;
}

/* So that a sound packet of another message does not pass. */
PACKET_INLINE uint64_t checksum_of(uint64_t terms, uint64_t sequence)
{
    return terms ^ hash_mix(sequence);
}

/* Where an item lies, as read from its lists. Reading needs no branch and no arithmetic on what is
 * read, so a GPU thread's loads can all be under way at once. */
struct listed {
    int32_t low, high;
    uint8_t image;
};

PACKET_INLINE struct listed listed_read(const struct copying *copy, const struct entries *entries,
                                        const uint8_t *images, int64_t item)
{
    const int32_t *words = (const int32_t *)entries->index;
    const int64_t first = copy->wide ? 2 * item : item;
    const struct listed listed = {words ? words[first] : 0,
                                  words && copy->wide ? words[first + 1] : 0,
                                  images ? images[item] : (uint8_t)0};
    return listed;
}

PACKET_INLINE int64_t entry_of(const struct copying *copy, const struct entries *entries,
                               struct listed listed, int64_t item)
{
    const int64_t wide = (int64_t)((uint64_t)(uint32_t)listed.high << 32 | (uint32_t)listed.low);
    return !entries->index ? item : copy->wide ? wide : listed.low;
}

PACKET_INLINE struct listed source_of(const struct copying *copy, const struct packet *packet,
                                      int at)
{
    return listed_read(copy, &copy->from, NULL, packet->first + at);
}

PACKET_INLINE struct listed target_of(const struct copying *copy, const struct packet *packet,
                                      int at)
{
    return listed_read(copy, &copy->to, packet->column.shift != SHIFT_NONE ? copy->image : NULL,
                       packet->arrives + at);
}

PACKET_INLINE struct packet_value entry_load(const struct copying *copy,
                                             const struct packet *packet, int at,
                                             struct listed source, int bytes)
{
    const uint64_t ones = bytes == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
    const struct packet_value none = {{ones, ones}};
    const int64_t entry = entry_of(copy, &copy->from, source, packet->first + at);
    const int64_t stride = copy->from.stride ? copy->from.stride : bytes;
    return entry < 0 ? none : value_load(packet->column.from + entry * stride, bytes);
}

PACKET_INLINE void entry_store(const struct copying *copy, const struct packet *packet, int at,
                               struct listed target, struct packet_value value, int bytes)
{
    const int shift = packet->column.shift;
    const bool shifts = copy->image && shift != SHIFT_NONE;
    if (shifts && bytes == sizeof(double)) {
        double x;
        memcpy(&x, &value.word[0], sizeof x);
        value.word[0] =
            hash_double_bits(x + image_along(target.image, shift) * copy->length[shift]);
    } else if (shifts && bytes == sizeof(struct point)) {
        struct point point;
        memcpy(&point, &value, sizeof point);
        for (int axis = 0; axis < 3; axis++)
            point.at[axis] +=
                (uint32_t)image_along(target.image, axis) * copy->length_in_ticks[axis];
        memcpy(&value, &point, sizeof value);
    }
    const int64_t entry = entry_of(copy, &copy->to, target, packet->arrives + at);
    const int64_t stride = copy->to.stride ? copy->to.stride : bytes;
    value_store(packet->column.to + entry * stride, value, bytes);
}

/* ---- Reductions ---- */

/* `place` counts halves. No half of an earlier round, and no zero, has the tag that is due. */
PACKET_INLINE uint64_t tagged_half(uint32_t half, int place, uint64_t sequence)
{
    const uint32_t tag = (uint32_t)sequence ^ half * (0x9e3779b1U * (uint32_t)(2 * place + 1));
    return (uint64_t)tag << 32 | half;
}

PACKET_INLINE bool half_is_sound(uint64_t tagged, int place, uint64_t sequence)
{
    return tagged == tagged_half((uint32_t)tagged, place, sequence);
}

/* `theirs` holds the word from each link. */
PACKET_INLINE uint64_t reduction_merge(const struct reduction_round *round, int word,
                                       const uint64_t theirs[])
{
    const struct reduction *reduction = &round->reduction;
    uint64_t all = round->keeps_own ? reduction->words[word] : theirs[0];
    for (int link = !round->keeps_own; link < round->merged; link++)
        if (word >= reduction->lowest + reduction->highest)
            all += theirs[link];
        else if (word < reduction->lowest ? theirs[link] < all : theirs[link] > all)
            all = theirs[link];
    return all;
}

PACKET_INLINE void reduction_report(const struct reduction *reduction, int word)
{
    reduction->report[word] = reduction->words[word];
    if (word == 0 && reduction->reopens)
        reduction->words[word] = GATE_NO_HALT;
}

/* The first failure stands. */
PACKET_INLINE void message_fail(const struct message_guard *guard, enum message_fault fault,
                                int32_t neighbour)
{
    volatile uint64_t *word = guard->fault;
    if (*word == 0 || (*word == MESSAGE_CALLED_OFF && fault == MESSAGE_MISSING))
        *word = message_fault_word(fault, neighbour);
}
