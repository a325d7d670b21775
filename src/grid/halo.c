/* One device buffer holds a whole exchange, in three parts:
 *
 *     | for other ranks | for this rank | from other ranks |
 *
 * One kernel packs the first two, MPI fills the third, and one kernel unpacks the last two. */
#include "grid/halo.h"

#include "grid/halo_plan.h"
#include "parallel/exchange.h"

#include <stdlib.h>

/* A list of pieces on the device. */
struct table {
    struct buffer memory;
    struct grid_pieces list;
};

struct halo {
    struct table packing, unpacking;
    struct buffer buffer;
    int64_t received_offset; /* in bytes */
    struct exchange *exchange;
    int peer_count;

    /* Of the exchange under way. */
    struct field *field;
    enum stream stream;
};

static int64_t piece_cells(const struct halo_piece *piece)
{
    return box_cells(box_of_shape(piece->cells.size));
}

/* Lay this rank's own pieces, or else all others, end to end from `at`. Returns the end. */
static int64_t lay_out(const struct halo_pieces *pieces, int rank, bool own, int64_t at)
{
    for (struct halo_piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++)
        if ((piece->peer == rank) == own) {
            piece->cells.packed = at;
            at += piece_cells(piece);
        }
    return at;
}

static struct table table_create(const struct halo_pieces *pieces, int real_bytes)
{
    struct grid_piece *host = memory_alloc(pieces->count, sizeof *host);
    struct table table = {.list = {.count = pieces->count, .real_bytes = real_bytes}};
    for (int index = 0; index < pieces->count; index++) {
        host[index] = pieces->items[index].cells;
        table.list.most_cells = max64(table.list.most_cells, piece_cells(&pieces->items[index]));
    }
    table.memory = buffer_upload(host, pieces->count * (int64_t)sizeof *host);
    table.list.pieces = table.memory.data;
    free(host);
    return table;
}

static int64_t cells_for(const struct halo_pieces *pieces, int peer)
{
    int64_t cells = 0;
    for (int index = 0; index < pieces->count; index++)
        cells += pieces->items[index].peer == peer ? piece_cells(&pieces->items[index]) : 0;
    return cells;
}

static void connect_peers(struct halo *halo, const struct grid *grid, enum transport transport,
                          const struct halo_pieces *sends, const struct halo_pieces *receives)
{
    const int real_bytes = grid->layout.real_bytes;
    const int64_t ranks = box_cells(box_of_shape(grid->decomposition->ranks));
    const int local = decomposition_local_rank(grid->decomposition, grid->rank);
    struct exchange_peer *peers = memory_alloc(sends->count + receives->count, sizeof *peers);
    for (int rank = 0; rank < ranks; rank++) {
        const struct exchange_peer peer = {rank, cells_for(sends, rank) * real_bytes,
                                           cells_for(receives, rank) * real_bytes};
        if (rank != local && peer.send_bytes + peer.receive_bytes > 0)
            peers[halo->peer_count++] = peer;
    }
    halo->exchange = exchange_create(transport);
    exchange_set_peers(halo->exchange, peers, halo->peer_count);
    free(peers);
}

struct halo *halo_create(const struct grid *grid, enum transport transport)
{
    const int real_bytes = grid->layout.real_bytes;
    const struct halo_pieces sends = halo_plan_sends(grid), receives = halo_plan_receives(grid);
    const int local = decomposition_local_rank(grid->decomposition, grid->rank);
    const int64_t own_start = lay_out(&sends, local, false, 0);
    lay_out(&sends, local, true, own_start);
    const int64_t received_start = lay_out(&receives, local, true, own_start);
    const int64_t end = lay_out(&receives, local, false, received_start);

    struct halo *halo = memory_alloc(1, sizeof *halo);
    halo->packing = table_create(&sends, real_bytes);
    halo->unpacking = table_create(&receives, real_bytes);
    halo->buffer = buffer_create(MEMORY_DEVICE, end * real_bytes);
    halo->received_offset = received_start * real_bytes;
    connect_peers(halo, grid, transport, &sends, &receives);
    free(sends.items);
    free(receives.items);
    return halo;
}

void halo_destroy(struct halo *halo)
{
    exchange_destroy(halo->exchange);
    buffer_destroy(&halo->buffer);
    buffer_destroy(&halo->packing.memory);
    buffer_destroy(&halo->unpacking.memory);
    free(halo);
}

int64_t halo_device_bytes(const struct grid *grid)
{
    const struct box owned = grid->layout.owned;
    struct box held = owned;
    for (int axis = 0; axis < 3; axis++)
        if (grid_has_halo(grid, axis, 0) || grid_has_halo(grid, axis, 1))
            held.hi[axis] += 2 * (int64_t)grid->depth;
    return 2 * (box_cells(held) - box_cells(owned)) * grid->layout.real_bytes;
}

bool halo_has_peers(const struct halo *halo)
{
    return halo->peer_count > 0;
}

void halo_begin(struct halo *halo, struct field *field, enum stream stream)
{
    char *buffer = halo->buffer.data;
    halo->field = field;
    halo->stream = stream;
    grid_pack(buffer, field->values.data, &halo->packing.list, stream);
    exchange_begin(halo->exchange, buffer, buffer + halo->received_offset, stream);
}

void halo_end(struct halo *halo)
{
    exchange_end(halo->exchange);
    grid_unpack(halo->field->values.data, halo->buffer.data, &halo->unpacking.list, halo->stream);
}
