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
    int link, column;
    int64_t first; /* item */
    int count;     /* -1 for a packet that is not sent */
    uint64_t sequence, length;
    struct packet_header *header; /* the values follow; NULL for a copy within the device */
};

PACKET_INLINE struct packet packet_of(const struct messages *all, enum direction direction,
                                      int32_t number, bool cancelled)
{
    struct packet packet;
    packet.link = 0;
    while (number >= all->first_packet[direction][packet.link + 1])
        packet.link++;
    number -= all->first_packet[direction][packet.link];
    const int64_t items = cancelled ? 0 : all->items[packet.link].count[direction];
    const int64_t stretch = (uint32_t)number / (uint32_t)all->copy.columns;
    packet.column = number - (int)stretch * all->copy.columns;
    packet.first = all->items[packet.link].first[direction] + stretch * PACKET_VALUES;
    packet.count =
        cancelled && number > 0 ? -1 : (int)min64(items - stretch * PACKET_VALUES, PACKET_VALUES);
    packet.sequence = all->boxes[packet.link].sequence;
    packet.length = (uint64_t)(items * all->copy.item_bytes);

    const struct column_copying *column = &all->copy.column[packet.column];
    const int64_t packets_before = packet.column * divide_up(items, PACKET_VALUES) + stretch;
    const int64_t offset = packets_before * PACKET_HEADER_BYTES +
                           message_padded_items(items) * column->offset +
                           stretch * PACKET_VALUES * column->bytes;
    char *box = direction == SENT ? all->boxes[packet.link].out : all->boxes[packet.link].in;
    packet.header = box ? (struct packet_header *)(box + offset) : NULL;
    return packet;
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

PACKET_INLINE int64_t entry_of(const struct copying *copy, const struct entries *entries,
                               int64_t item)
{
    if (!entries->index)
        return item;
    return copy->wide ? ((const int64_t *)entries->index)[item]
                      : ((const int32_t *)entries->index)[item];
}

PACKET_INLINE struct packet_value entry_load(const struct copying *copy, int column, int64_t entry,
                                             int bytes)
{
    const uint64_t ones = bytes == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
    const struct packet_value none = {{ones, ones}};
    const int64_t stride = copy->from.stride ? copy->from.stride : bytes;
    return entry < 0 ? none : value_load(copy->column[column].from + entry * stride, bytes);
}

/* 0 for an item that stays as it is. */
PACKET_INLINE int entry_image(const struct copying *copy, int column, int64_t item)
{
    return copy->image && copy->column[column].shift != SHIFT_NONE ? 256 | copy->image[item] : 0;
}

PACKET_INLINE void entry_store(const struct copying *copy, int column, int64_t entry, int image,
                               struct packet_value value, int bytes)
{
    const int shift = copy->column[column].shift;
    if (image && bytes == sizeof(double)) {
        double x;
        memcpy(&x, &value.word[0], sizeof x);
        value.word[0] =
            hash_double_bits(x + image_along((uint8_t)image, shift) * copy->length[shift]);
    } else if (image && bytes == sizeof(struct point)) {
        struct point point;
        memcpy(&point, &value, sizeof point);
        for (int axis = 0; axis < 3; axis++)
            point.at[axis] +=
                (uint32_t)image_along((uint8_t)image, axis) * copy->length_in_ticks[axis];
        memcpy(&value, &point, sizeof value);
    }
    const int64_t stride = copy->to.stride ? copy->to.stride : bytes;
    value_store(copy->column[column].to + entry * stride, value, bytes);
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
                                const struct boxes *boxes)
{
    volatile uint64_t *word = guard->fault;
    if (*word == 0 || (*word == MESSAGE_CALLED_OFF && fault == MESSAGE_MISSING))
        *word = message_fault_word(fault, boxes->neighbour);
}
