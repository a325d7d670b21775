/* The ranks of each line along x swap their boxes, then those along y what they now have, and then
 * those along z. */
#include "grid/gather.h"

#include <stdlib.h>

/* What a rank has before the swaps along an axis. */
static struct halo_piece piece_of(const struct grid *whole, const struct decomposition *parts,
                                  int rank, int axis, int neighbour)
{
    const struct grid_layout *layout = &whole->layout;
    struct box box = decomposition_box(parts, rank);
    struct halo_piece piece = {.neighbour = neighbour};
    for (int each = 0; each < 3; each++) {
        box.lo[each] = each < axis ? 0 : box.lo[each];
        piece.size[each] = each < axis ? layout->shape[each] : box_size(box, each);
        piece.stride[each] = layout->stride[each];
    }
    piece.first = grid_offset(layout, box.lo[0], box.lo[1], box.lo[2]);
    return piece;
}

/* A long line takes several rounds. Two ranks talk in the one that the sum of their places gives.
 */
static struct halo *stage_of(const struct grid *whole, const struct decomposition *parts, int rank,
                             int axis, int64_t round, int64_t rounds)
{
    struct halo_pieces sent = {memory_alloc(MESSAGE_MAX_LINKS, sizeof *sent.items), 0};
    struct halo_pieces received = {memory_alloc(MESSAGE_MAX_LINKS, sizeof *received.items), 0};
    int64_t place[3];
    decomposition_place(parts, rank, place);
    const int64_t mine = place[axis];
    for (place[axis] = 0; place[axis] < parts->ranks[axis]; place[axis]++) {
        const int other = decomposition_rank(parts, place);
        if (other == rank || (mine + place[axis]) % rounds != round)
            continue;
        sent.items[sent.count++] = piece_of(whole, parts, rank, axis, other);
        received.items[received.count++] = piece_of(whole, parts, other, axis, other);
    }
    return halo_of_pieces(whole, sent, received);
}

struct gather gather_create(const struct grid *whole, const struct decomposition *parts, int rank)
{
    struct gather gather = {0};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t rounds = divide_up(parts->ranks[axis], MESSAGE_MAX_LINKS);
        for (int64_t round = 0; round < rounds; round++) {
            gather.stages = memory_grow(gather.stages, gather.count, sizeof(struct halo *));
            gather.stages[gather.count++] = stage_of(whole, parts, rank, axis, round, rounds);
        }
    }
    return gather;
}

void gather_destroy(struct gather *gather)
{
    for (int stage = 0; stage < gather->count; stage++)
        halo_destroy(gather->stages[stage]);
    free(gather->stages);
}

void gather_run(const struct gather *gather, void *const arrays[], int count, int value_bytes,
                struct gate gate)
{
    for (int stage = 0; stage < gather->count; stage++)
        halo_refresh(gather->stages[stage], arrays, count, value_bytes, gate);
}
