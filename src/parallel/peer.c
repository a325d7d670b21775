/* A mailbox has two slots for each channel, which messages use in turn:
 *
 *     | words | words | columns | columns |
 *
 * A slot is free again when the next pair has crossed, so nothing else acknowledges a message. */
#include "parallel/peer.h"

#include "parallel/communicator.h"
#include "parallel/doorbells.h"
#include "parallel/ranks.h"
#include "parallel/waits.h"

#include <stdio.h>

enum {
    SLOTS = 2,
    WORDS_SLOT_BYTES = REDUCTION_MAX_WORDS * REDUCTION_WORD_BYTES,
    LEAST_SLOT_BYTES = 1 << 16
};

/* What one end tells the other while their mailboxes grow. */
struct note {
    struct device_share mailbox;
    char cause[128]; /* of a failure */
};

static struct note refusal;

const char *peer_open(bool shares_gpus)
{
    refusal = (struct note){0};
    return shares_gpus ? doorbells_open() : NULL;
}

void peer_close(void)
{
    doorbells_close();
}

const char *peer_refusal(void)
{
    return refusal.cause[0] ? refusal.cause : NULL;
}

static bool is_loopback(const struct link *link)
{
    return link->rank == ranks_self();
}

void peer_detach(struct link *link)
{
    if (!is_loopback(link))
        device_share_detach(&link->mailbox[SENT]);
}

void peer_destroy(struct link *link)
{
    device_share_destroy(&link->mailbox[RECEIVED]);
}

static int64_t slot_bytes(const struct device_share *mailbox)
{
    return mailbox->bytes / SLOTS - WORDS_SLOT_BYTES;
}

static char *slot_of(const struct device_share *mailbox, enum channel channel, uint64_t sequence)
{
    const int64_t slot = (int64_t)(sequence % SLOTS);
    return (char *)mailbox->memory + (channel == CHANNEL_WORDS ? slot * WORDS_SLOT_BYTES
                                                               : (int64_t)SLOTS * WORDS_SLOT_BYTES +
                                                                     slot * slot_bytes(mailbox));
}

/* Both ends know both sizes, so they need not ask each other. */
static bool has_room(const struct pair *pair)
{
    return pair->bytes[SENT] <= slot_bytes(&pair->link->mailbox[SENT]) &&
           pair->bytes[RECEIVED] <= slot_bytes(&pair->link->mailbox[RECEIVED]);
}

static void note_cause(struct note *note, const char *cause)
{
    if (cause)
        snprintf(note->cause, sizeof note->cause, "%s", cause);
}

/* NOLINTBEGIN(*MPI-Checker): it does not see waits_complete() */
static void swap_notes(const struct pairs *pairs, const struct note mine[], struct note theirs[])
{
    MPI_Request requests[MESSAGE_MAX_LINKS][2];
    for (int index = 0; index < pairs->count; index++) {
        const int rank = pairs->pair[index]->link->rank;
        MPI_CHECK(MPI_Irecv(&theirs[index], sizeof *theirs, MPI_BYTE, rank, TAG_MAILBOX,
                            ranks_communicator(), &requests[index][RECEIVED]));
        MPI_CHECK(MPI_Isend(&mine[index], sizeof *mine, MPI_BYTE, rank, TAG_MAILBOX,
                            ranks_communicator(), &requests[index][SENT]));
    }
    waits_for_ranks();
    for (int index = 0; index < pairs->count; index++)
        for (int direction = SENT; direction <= RECEIVED; direction++)
            waits_complete(&requests[index][direction], pairs->pair[index]->link->rank);
}
/* NOLINTEND(*MPI-Checker) */

static const char *renew_inbox(const struct pair *pair)
{
    struct device_share *inbox = &pair->link->mailbox[RECEIVED];
    const int64_t wanted =
        max64(pair->bytes[RECEIVED] + pair->bytes[RECEIVED] / 4, LEAST_SLOT_BYTES);
    const int64_t slot = round_up(max64(wanted, slot_bytes(inbox)), WORDS_SLOT_BYTES);
    peer_destroy(pair->link);
    return device_share_create(inbox, SLOTS * (WORDS_SLOT_BYTES + slot));
}

/* Memory that another process has mapped must not be freed. So both ends drain their streams and
 * let go of the other's mailbox, then each makes its own anew, and then each maps the other's. */
static void grow(const struct pairs *pairs)
{
    struct note mine[MESSAGE_MAX_LINKS] = {0}, theirs[MESSAGE_MAX_LINKS];
    pairs_drain();
    for (int index = 0; index < pairs->count; index++)
        peer_detach(pairs->pair[index]->link);
    swap_notes(pairs, mine, theirs);

    for (int index = 0; index < pairs->count; index++) {
        note_cause(&mine[index], renew_inbox(pairs->pair[index]));
        mine[index].mailbox = pairs->pair[index]->link->mailbox[RECEIVED];
    }
    swap_notes(pairs, mine, theirs);

    for (int index = 0; index < pairs->count; index++) {
        struct link *link = pairs->pair[index]->link;
        link->mailbox[SENT] = theirs[index].mailbox;
        if (!is_loopback(link) && !theirs[index].cause[0])
            note_cause(&mine[index], device_share_attach(&link->mailbox[SENT]));
    }
    swap_notes(pairs, mine, theirs);

    for (int index = 0; index < pairs->count; index++)
        if (mine[index].cause[0] || theirs[index].cause[0]) {
            refusal = mine[index].cause[0] ? mine[index] : theirs[index];
            pairs->pair[index]->link->kind = LINK_MPI;
        }
}

static bool has_doorbell(const struct pair *pair)
{
    return doorbells_are_open() && !is_loopback(pair->link);
}

static void prepare(const struct pairs *pairs)
{
    struct pairs growing = {0};
    for (int index = 0; index < pairs->count; index++)
        if (!has_room(pairs->pair[index]))
            growing.pair[growing.count++] = pairs->pair[index];
    if (growing.count > 0)
        grow(&growing);

    for (int index = 0; index < pairs->count; index++) {
        struct pair *pair = pairs->pair[index];
        if (pair->link->kind != LINK_PEER)
            continue;
        pair->boxes.out = slot_of(&pair->link->mailbox[SENT], pairs->channel, pair->boxes.sequence);
        pair->boxes.in =
            slot_of(&pair->link->mailbox[RECEIVED], pairs->channel, pair->boxes.sequence);
        pair->boxes.polled = !has_doorbell(pair);
    }
}

static void send(const struct pairs *pairs)
{
    for (int index = 0; index < pairs->count; index++)
        if (has_doorbell(pairs->pair[index]))
            doorbells_ring(pairs->pair[index], pairs->channel, pairs->stream);
}

static void receive(const struct pairs *pairs)
{
    for (int index = 0; index < pairs->count; index++)
        if (has_doorbell(pairs->pair[index]))
            doorbells_await(pairs->pair[index], pairs->channel, pairs->stream);
}

const struct link_methods peer_methods = {prepare, send, receive};
