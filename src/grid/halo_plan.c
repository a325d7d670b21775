/* The decomposition is Cartesian, so the problem splits by axis: cut the indices that a rank holds
 * into runs that have one owner, and take one run from each axis to make a piece. */
#include "grid/halo_plan.h"

#include "base/memory.h"

#include <stdlib.h>

/* Along one axis: the receiver's indices to, to + 1, ... are the owner's from, from + step, ... */
struct run {
    int64_t receiver, owner; /* places in the grid of ranks */
    int64_t to, from, count;
    int step;
    bool wraps;
};

struct runs {
    struct run *items;
    int count;
};

/* Follow a ghost index through mirrors and wraps to the cell that it shows. False beyond a rim. */
static bool find_source(const struct grid *grid, int axis, struct run *run)
{
    const int64_t cells = grid->layout.shape[axis];
    while (run->from < 0 || run->from >= cells) {
        const int side = run->from >= cells;
        switch (grid->faces[axis][side]) {
        case FACE_RIM:
            return run->from == -1 || run->from == cells;
        case FACE_MIRROR:
            run->from = (side ? 2 * cells : 0) - 1 - run->from;
            run->step = -run->step;
            break;
        case FACE_WRAP:
            run->from += side ? -cells : cells;
            run->wraps = true;
            break;
        }
    }
    return true;
}

static void add_run(struct runs *runs, struct run run)
{
    if (runs->count > 0) {
        struct run *last = &runs->items[runs->count - 1];
        if (last->receiver == run.receiver && last->owner == run.owner && last->step == run.step &&
            last->to + last->count == run.to && last->from + last->count * run.step == run.from) {
            last->count += run.count;
            return;
        }
    }
    runs->items = memory_resize(runs->items, runs->count + 1, sizeof run);
    runs->items[runs->count++] = run;
}

/* The runs that the place `mine` sends, or receives. */
static struct runs find_runs(const struct grid *grid, int axis, int64_t mine, bool sending)
{
    const struct decomposition *decomposition = grid->decomposition;
    const int depth = axis < grid->layout.dims ? grid->depth : 0;
    struct runs runs = {0};
    for (int64_t place = 0; place < decomposition->ranks[axis]; place++) {
        const int64_t lo = decomposition->cuts[axis][place];
        const int64_t hi = decomposition->cuts[axis][place + 1];
        for (int64_t index = lo - depth, count; index < hi + depth; index += count) {
            count = index == lo ? hi - lo : 1;
            struct run run = {place, 0, index, index, count, 1, false};
            if (!find_source(grid, axis, &run))
                continue;
            run.owner = decomposition_owner(decomposition, axis, run.from);
            if ((sending ? run.owner : run.receiver) == mine)
                add_run(&runs, run);
        }
    }
    return runs;
}

/* False if the piece is the rank's own cells, which are in place already. */
static bool make_piece(const struct grid *grid, const struct run *const runs[3], bool sending,
                       struct halo_piece *piece)
{
    int64_t place[3], first[3];
    bool moves = false;
    int wrapped_axes = 0;
    *piece = (struct halo_piece){0};
    for (int axis = 0; axis < 3; axis++) {
        const struct run *run = runs[axis];
        moves = moves || run->owner != run->receiver || run->from != run->to;
        wrapped_axes |= run->wraps << axis;
        place[axis] = sending ? run->receiver : run->owner;
        first[axis] = sending ? run->from : run->to;
        piece->size[axis] = run->count;
        piece->stride[axis] = grid->layout.stride[axis] * (sending ? run->step : 1);
    }
    piece->neighbour =
        decomposition_neighbour(grid->decomposition, grid->rank,
                                decomposition_rank(grid->decomposition, place), wrapped_axes);
    piece->first = grid_offset(&grid->layout, first[0], first[1], first[2]);
    return moves;
}

/* Behind all pieces of the same or a lower neighbour, so that each one's pieces keep their order.
 */
static void insert_piece(struct halo_pieces *pieces, struct halo_piece piece)
{
    int at = pieces->count++;
    for (; at > 0 && pieces->items[at - 1].neighbour > piece.neighbour; at--)
        pieces->items[at] = pieces->items[at - 1];
    pieces->items[at] = piece;
}

static struct halo_pieces plan(const struct grid *grid, bool sending)
{
    int64_t place[3];
    decomposition_place(grid->decomposition, grid->rank, place);
    struct runs runs[3];
    for (int axis = 0; axis < 3; axis++)
        runs[axis] = find_runs(grid, axis, place[axis], sending);

    const int64_t most = (int64_t)runs[0].count * runs[1].count * runs[2].count;
    struct halo_pieces pieces = {memory_alloc(most, sizeof *pieces.items), 0};
    for (int z = 0; z < runs[2].count; z++)
        for (int y = 0; y < runs[1].count; y++)
            for (int x = 0; x < runs[0].count; x++) {
                const struct run *const chosen[3] = {&runs[0].items[x], &runs[1].items[y],
                                                     &runs[2].items[z]};
                struct halo_piece piece;
                if (make_piece(grid, chosen, sending, &piece))
                    insert_piece(&pieces, piece);
            }
    for (int axis = 0; axis < 3; axis++)
        free(runs[axis].items);
    return pieces;
}

struct halo_pieces halo_plan_sends(const struct grid *grid)
{
    return plan(grid, true);
}

struct halo_pieces halo_plan_receives(const struct grid *grid)
{
    return plan(grid, false);
}

struct halo_traffic halo_plan_traffic(const struct grid *grid, int steps)
{
    const struct halo_pieces pieces = halo_plan_receives(grid);
    int neighbours = 0;
    double cells = 0;
    for (const struct halo_piece *piece = pieces.items; piece < pieces.items + pieces.count;
         piece++)
        if (piece->neighbour != NEIGHBOUR_SELF) {
            neighbours += piece == pieces.items || piece[-1].neighbour != piece->neighbour;
            cells += (double)box_cells(box_of_shape(piece->size));
        }
    free(pieces.items);
    return (struct halo_traffic){neighbours, (double)neighbours / steps,
                                 cells * grid->layout.real_bytes / steps,
                                 cells / (double)box_cells(grid->layout.owned)};
}
