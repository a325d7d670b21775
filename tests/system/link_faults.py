"""Ways to break the links between ranks. One build has them all, and $FAULT chooses."""

EXCHANGE = "src/parallel/exchange.c"
OVERLAP = "src/parallel/overlap.c"
WAITS = [
    "device_await(STREAM_URGENT, updated);",
    "device_await(STREAM_MAIN, opened);",
    "device_await(STREAM_MAIN, edges_done);",
]

SWITCH = """
#include "parallel/ranks.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static inline bool fault_is(const char *name)
{
    return strcmp(getenv("FAULT"), name) == 0;
}
static inline bool strikes(const char *name, int rank)
{
    return fault_is(name) && ranks_self() == rank &&
           access("out/checkpoint-000000020.h5", F_OK) == 0;
}
"""

SEND = """
    if (strikes("short", 1))
        under_way->messages.items[0].count[SENT]--;
    if (strikes("unsent", 1))
        return;
    if (!strikes("unpacked", 1))
        messages_move(&under_way->messages, MESSAGES_PUT,"""

# The first value of the first packet, once that has arrived.
TEAR = """
    if (strikes("torn", 0)) {
        device_wait(under_way->transfer.stream);
        usleep(300000);
        device_fill(under_way->messages.boxes[0].in + PACKET_HEADER_BYTES, 0x55, 1,
                    under_way->transfer.stream);
    }
    messages_move(&under_way->messages, MESSAGES_GET,"""

SEND_WORDS = """
        for (int link = 0; link < round->links && strikes("unsent-words", 1); link++)
            last->boxes[link].sequence += 2;
        if (!transfer_is_polled(&transfer)) {
            if (!strikes("unpacked-words", 1))"""

ATTACH = """(link->mailbox[SENT].memory = NULL, fault_is("hidden") && ranks_self() == 1)
    ? "invalid device ordinal"
    : fault_is("cramped") && ranks_self() == 2 && link->mailbox[SENT].bytes > 4 * LEAST_SLOT_BYTES
    ? "out of memory"
    : device_share_attach("""


def with_switch(file, header):
    return (file, f'#include "parallel/{header}.h"', f'#include "parallel/{header}.h"{SWITCH}')


LINK_EDITS = [
    *(
        with_switch(f"src/parallel/{name}.c", name)
        for name in ("exchange", "allreduce", "mpi_exchange", "overlap", "peer", "peer_trial")
    ),
    (EXCHANGE, "    messages_move(&under_way->messages, MESSAGES_PUT,", SEND),
    (EXCHANGE, "    messages_move(&under_way->messages, MESSAGES_GET,", TEAR),
    ("src/parallel/allreduce.c", "        if (!transfer_is_polled(&transfer)) {", SEND_WORDS),
    (
        "src/parallel/mpi_exchange.c",
        "out->parts[part].rank, TAG_PART",
        'strikes("lost", 1) ? MPI_PROC_NULL : out->parts[part].rank, TAG_PART',
    ),
    ("src/parallel/peer.c", "device_share_attach(", ATTACH),
    (
        "src/parallel/peer_trial.c",
        "{count, count}",
        '{count - (fault_is("trial") && ranks_self() == 1 && turn == 2), count}',
    ),
    *((OVERLAP, wait, f'if (!fault_is("{wait}")) {wait}') for wait in WAITS),
]
