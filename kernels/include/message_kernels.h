/* Kernels that write messages into boxes, and read and verify them. What carries the bytes from one
 * rank's outbox to another's inbox is not their concern: often the two are the same memory.
 * physics/packet.h has the format. */
#pragma once

#include "copy_kernels.h"

enum direction { SENT, RECEIVED };

/* What has gone wrong with a message. */
enum message_fault { MESSAGE_MISSING = 1, MESSAGE_STALE, MESSAGE_TORN };

/* As a fault, from the host: whatever is being waited for counts as missing. */
#define MESSAGE_CALLED_OFF UINT64_C(1)

/* Every wait ends: after `patience`, or once there is a fault. */
struct message_guard {
    uint64_t *fault; /* pinned; 0, or message_fault_word() of the first failure */
    double patience; /* seconds; 0 for no limit */
    double delay;    /* seconds that each receiver holds back, to imitate a slow link */
};

SHARED_INLINE uint64_t message_fault_word(enum message_fault fault, int32_t neighbour)
{
    return (uint64_t)fault << 32 | (uint32_t)neighbour;
}

/* The two ends of a link, for one message each way. */
struct boxes {
    char *out; /* NULL for a copy within the device */
    char *in;
    uint64_t sequence; /* of these two messages */
    int32_t neighbour;
    bool polled; /* another device writes `in` at a time of its own, and reads `out` likewise */
};

/* ---- Columns ---- */

enum { MESSAGE_MAX_LINKS = 27, PACKET_VALUES = 512, PACKET_HEADER_BYTES = 32 };

/* The items from `first` on, in each direction. */
struct item_range {
    int64_t first[2], count[2];
};

struct messages {
    struct copying copy;
    struct gate gate; /* once it is closed, the messages are empty */
    struct message_guard guard;
    int links;
    int32_t first_packet[2][MESSAGE_MAX_LINKS + 1];
    struct boxes boxes[MESSAGE_MAX_LINKS];
    struct item_range items[MESSAGE_MAX_LINKS];
};

/* Even an empty message has one. */
SHARED_INLINE int64_t message_packets(const struct copying *copy, int64_t items)
{
    return items > 0 ? divide_up(items, PACKET_VALUES) * copy->columns : 1;
}

/* Each column is padded, so that all packets are aligned. */
SHARED_INLINE int64_t message_padded_items(int64_t items)
{
    return round_up(items, PACKET_HEADER_BYTES / sizeof(int32_t));
}

SHARED_INLINE int64_t message_bytes(const struct copying *copy, int64_t items)
{
    return message_packets(copy, items) * PACKET_HEADER_BYTES +
           message_padded_items(items) * copy->item_bytes;
}

static inline void messages_add(struct messages *all, struct boxes boxes, struct item_range items)
{
    const int link = all->links++;
    all->boxes[link] = boxes;
    all->items[link] = items;
    for (int direction = SENT; direction <= RECEIVED; direction++) {
        const bool has_packets = boxes.out || (direction == SENT && items.count[SENT] > 0);
        all->first_packet[direction][link + 1] =
            all->first_packet[direction][link] +
            (has_packets ? (int32_t)message_packets(&all->copy, items.count[direction]) : 0);
    }
}

/* ---- Reductions ---- */

enum { REDUCTION_MAX_WORDS = 32, REDUCTION_MAX_LINKS = 7, REDUCTION_WORD_BYTES = 16 };

/* Words of device memory: first those to take the least of, then the greatest, then the sum. */
struct reduction {
    uint64_t *words;
    int lowest, highest, sums;

    /* Afterwards, copy so many words from `words` on to pinned memory, and perhaps open the gate
     * whose halt is the first. */
    uint64_t *report;
    int reported;
    bool reopens;
};

SHARED_INLINE int reduction_words(const struct reduction *reduction)
{
    return reduction->lowest + reduction->highest + reduction->sums;
}

/* Send the words over every link, and merge those that come over the first `merged`. */
struct reduction_round {
    struct reduction reduction;
    struct message_guard guard;
    int links, merged;
    bool keeps_own; /* else the first link's words take the place of this rank's */
    struct boxes boxes[REDUCTION_MAX_LINKS];
};

/* ---- Launchers ---- */

/* To put and get in one launch, all links must be polled, and no other rank may use the device. */
enum { MESSAGES_PUT = 1, MESSAGES_GET = 2, MESSAGES_SWAP = MESSAGES_PUT | MESSAGES_GET };

/* Copies within the device are part of putting. A round may ride along with a swap, or be NULL. */
C_LINKAGE void messages_move(const struct messages *all, int halves,
                             const struct reduction_round *riding, enum stream stream);
C_LINKAGE void messages_reduce(const struct reduction_round *round, int halves, enum stream stream);
