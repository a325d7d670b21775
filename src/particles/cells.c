#include "particles/cells.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Cells per range. They are short along x, so that particles which are close in memory are close
 * in space, and a search can cut its rows of cells to size. */
static const int REACH[3] = {4, 1, 1};

/* A dilute system gets wider cells, so that their memory stays in step with the particles'. */
static const double CELLS_PER_PARTICLE = 4, CELLS_IN_ANY_CASE = 1 << 21;

/* Differences of points wrap around at no less than this many times the reach of a search. */
static const double POINT_HEADROOM = 16;

void cells_choose(struct space *space, int dims, int64_t particles)
{
    const double most =
        fmin(fmax(CELLS_PER_PARTICLE * (double)particles, CELLS_IN_ANY_CASE), 0x1p60);
    double cells[3], width = space->range;
    do {
        for (int axis = 0; axis < 3; axis++)
            cells[axis] = axis < dims
                              ? fmax(floor(REACH[axis] * space->length[axis] / width), REACH[axis])
                              : 1;
        width *= 1.25;
    } while (cells[0] * cells[1] * cells[2] > most);

    double widest = space->range;
    for (int axis = 0; axis < 3; axis++) {
        space->cells[axis] = (int64_t)cells[axis];
        space->reach[axis] = axis < dims ? REACH[axis] : 0;
        /* A closed axis that is shorter than the range gets cells that stick out. */
        space->per_length[axis] =
            fmin(cells[axis] / space->length[axis], REACH[axis] / space->range);
        widest = fmax(widest, space->reach[axis] / space->per_length[axis]);
    }
    space->tick = ldexp(1, ilogb(POINT_HEADROOM * widest) + 1 - 31);
    space->per_tick = 1 / space->tick;
}

/* Of the busiest rank in an evenly filled space, in cells. A ghost from another rank counts half.
 */
static double cost_of(const struct space *space, const int64_t ranks[3])
{
    double owned = 1, held = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t thickest = divide_up(space->cells[axis], ranks[axis]);
        owned *= (double)thickest;
        held *= (double)(thickest + (ranks[axis] > 1 ? 2 * space->reach[axis] : 0));
    }
    return owned + (held - owned) / 2;
}

/* Cuts lie between cells, which are few and wide except along x. So the grid with the least halo
 * can leave one rank well over its share. Another must gain clearly, since halos across x are
 * scattered. */
static void improve_ranks(const struct space *space, const int64_t slices[3], int count,
                          int64_t ranks[3])
{
    double least = 0.97 * cost_of(space, ranks);
    for (int64_t x = 1; x <= min64(count, slices[0]); x++)
        for (int64_t y = 1; count % x == 0 && y <= min64(count / x, slices[1]); y++) {
            const int64_t tried[3] = {x, y, count / x / y};
            if (x * y * tried[2] != count || tried[2] > slices[2] || cost_of(space, tried) >= least)
                continue;
            least = cost_of(space, tried);
            memcpy(ranks, tried, sizeof tried);
        }
}

void cells_choose_ranks(const struct space *space, int dims, const struct input *input,
                        const char *range_name, int spared, int count, int64_t ranks[3])
{
    int64_t slices[3];
    for (int axis = 0; axis < 3; axis++)
        slices[axis] = space->cells[axis] / max64(space->reach[axis], 1);
    if (spared >= 0 && input_get(input, "parallel.decomposition")->text) {
        int64_t flat[3] = {slices[0], slices[1], slices[2]};
        flat[spared] = 1;
        if (input_is(input, "parallel.decomposition", "slab")
                ? count <= max64(flat[0], max64(flat[1], flat[2]))
                : decomposition_best_ranks(dims, flat, false, count, ranks))
            slices[spared] = 1;
    }
    char *noun = text_format("cells, each as wide as %s", range_name);
    decomposition_choose_ranks(input, dims, slices, noun, false, count, ranks);
    free(noun);
    if (input_is(input, "parallel.decomposition", "auto") && space->periodic[0] &&
        space->periodic[1] && space->periodic[2])
        improve_ranks(space, slices, count, ranks);
}

struct box cells_held(const struct space *space, struct box owned)
{
    for (int axis = 0; axis < 3; axis++) {
        owned.lo[axis] -= space->reach[axis];
        owned.hi[axis] += space->reach[axis];
    }
    return owned;
}
