/* A halo is two lists of offsets into a field: the cells to send, and the ghosts to receive. */
#include "grid/halo.h"

#include <assert.h>
#include <stdlib.h>

struct halo {
    struct buffer offsets[2]; /* by direction */
    bool wide;
    struct exchange_part *parts;
    int part_count;
    int rank, rounds;
};

static struct item_range *items_of(struct halo *halo, int neighbour)
{
    for (int index = 0; index < halo->part_count; index++)
        if (halo->parts[index].neighbour == neighbour)
            return &halo->parts[index].items;
    halo->parts = memory_grow(halo->parts, halo->part_count, sizeof *halo->parts);
    halo->parts[halo->part_count] = (struct exchange_part){.neighbour = neighbour};
    return &halo->parts[halo->part_count++].items;
}

/* Returns the end of the list. */
static int64_t list_piece(const struct halo_piece *piece, bool wide, void *list, int64_t at)
{
    for (int64_t z = 0; z < piece->size[2]; z++)
        for (int64_t y = 0; y < piece->size[1]; y++)
            for (int64_t x = 0; x < piece->size[0]; x++, at++) {
                const int64_t offset = piece->first + x * piece->stride[0] + y * piece->stride[1] +
                                       z * piece->stride[2];
                if (wide)
                    ((int64_t *)list)[at] = offset;
                else
                    ((int32_t *)list)[at] = (int32_t)offset;
            }
    return at;
}

static void list_pieces(struct halo *halo, enum direction direction, struct halo_pieces pieces)
{
    const int64_t offset_bytes = halo->wide ? sizeof(int64_t) : sizeof(int32_t);
    int64_t cells = 0;
    for (int index = 0; index < pieces.count; index++)
        cells += box_cells(box_of_shape(pieces.items[index].size));
    void *list = memory_alloc(cells, offset_bytes);
    int64_t at = 0;
    for (const struct halo_piece *piece = pieces.items; piece < pieces.items + pieces.count;
         piece++) {
        struct item_range *items = items_of(halo, piece->neighbour);
        if (items->count[direction] == 0)
            items->first[direction] = at;
        at = list_piece(piece, halo->wide, list, at);
        items->count[direction] = at - items->first[direction];
    }
    halo->offsets[direction] = buffer_upload(list, cells * offset_bytes);
    free(list);
    free(pieces.items);
}

/* Ranks that are thinner than the halo can have more neighbours than an exchange has links. Then
 * two ranks talk in the round that the sum of their numbers gives. */
static int rounds_needed(const struct grid *grid)
{
    const struct decomposition *decomposition = grid->decomposition;
    const int64_t ranks = box_cells(box_of_shape(decomposition->ranks));
    for (int axis = 0; axis < 3; axis++)
        for (int64_t place = 0;
             decomposition->ranks[axis] > 1 && place < decomposition->ranks[axis]; place++)
            if (decomposition->cuts[axis][place + 1] - decomposition->cuts[axis][place] <
                grid->depth)
                return (int)divide_up(ranks, MESSAGE_MAX_LINKS - 1 - LOOPBACK_LINKS);
    return 1;
}

static bool needs_wide_offsets(const struct grid *grid)
{
    return grid->field_bytes / grid->layout.real_bytes > INT32_MAX;
}

struct halo *halo_of_pieces(const struct grid *grid, struct halo_pieces sent,
                            struct halo_pieces received)
{
    struct halo *halo = memory_alloc(1, sizeof *halo);
    halo->wide = needs_wide_offsets(grid);
    halo->rank = grid->rank;
    halo->rounds = 1;
    list_pieces(halo, SENT, sent);
    list_pieces(halo, RECEIVED, received);
    return halo;
}

struct halo *halo_create(const struct grid *grid)
{
    struct halo *halo = halo_of_pieces(grid, halo_plan_sends(grid), halo_plan_receives(grid));
    halo->rounds = rounds_needed(grid);
    return halo;
}

void halo_destroy(struct halo *halo)
{
    buffer_destroy(&halo->offsets[SENT]);
    buffer_destroy(&halo->offsets[RECEIVED]);
    free(halo->parts);
    free(halo);
}

/* Each ghost has two offsets, and with room to grow two places in boxes. */
int64_t halo_device_bytes(const struct grid *grid)
{
    const struct box owned = grid->layout.owned;
    struct box held = owned;
    for (int axis = 0; axis < 3; axis++)
        if (grid_has_halo(grid, axis, 0) || grid_has_halo(grid, axis, 1))
            held.hi[axis] += 2 * (int64_t)grid->depth;
    const int64_t offset_bytes = needs_wide_offsets(grid) ? sizeof(int64_t) : sizeof(int32_t);
    return (box_cells(held) - box_cells(owned)) *
           (2 * offset_bytes + 5 * grid->layout.real_bytes / 2);
}

/* Runs the other rounds. */
static struct exchange last_round(const struct halo *halo, void *const arrays[], int count,
                                  int value_bytes, struct gate gate)
{
    struct exchange exchange = {.copy = {.from = {.index = halo->offsets[SENT].data},
                                         .to = {.index = halo->offsets[RECEIVED].data},
                                         .wide = halo->wide},
                                .gate = gate};
    for (int array = 0; array < count; array++)
        copying_add_array(&exchange.copy, arrays[array], value_bytes);
    for (int round = halo->rounds - 1;; round--) {
        exchange.count = 0;
        for (const struct exchange_part *part = halo->parts; part < halo->parts + halo->part_count;
             part++)
            if (round == (part->neighbour < 0 ? 0 : (halo->rank + part->neighbour) % halo->rounds))
                exchange_add(&exchange, part->neighbour, part->items);
        if (round == 0)
            return exchange;
        exchange_run(&exchange);
    }
}

struct exchange halo_exchange(const struct halo *halo, struct field *field)
{
    assert(field->grid->rank == halo->rank);
    return last_round(halo, &field->values.data, 1, field->grid->layout.real_bytes,
                      (struct gate){0});
}

void halo_refresh(const struct halo *halo, void *const arrays[], int count, int value_bytes,
                  struct gate gate)
{
    if (halo->part_count == 0)
        return;
    const struct exchange exchange = last_round(halo, arrays, count, value_bytes, gate);
    exchange_run(&exchange);
}
