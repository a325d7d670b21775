#include "grid/multigrid_levels.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* All levels of up to so many cells smooth. */
enum { SMALL_CELLS = 1 << 10 };

/* From this size down every rank does the whole of a level, which takes less time than its messages
 * would. No result depends on it. */
static int64_t gathered_cells(void)
{
    return device_is_gpu() ? 1 << 16 : 1 << 12;
}

static int halvings(const int64_t shape[3])
{
    int count = 0;
    for (int axis = 0; axis < 3; axis++)
        for (int64_t cells = shape[axis]; cells > 1; cells = divide_up(cells, 2))
            count++;
    return count;
}

/* Smoothing works only along the shortest side of a cell. Of equal sides x is last, since halving
 * it suits memory least. */
static int axis_to_halve(const int64_t shape[3], const double spacing[3])
{
    int best = -1;
    for (int axis = 2; axis >= 0; axis--)
        if (shape[axis] > 1 && (best < 0 || spacing[axis] < spacing[best]))
            best = axis;
    return (int)max64(best, 0);
}

/* With an axis of -1, a copy. */
static struct decomposition halved(const struct decomposition *fine, int axis)
{
    struct decomposition coarse = decomposition_create(fine->dims, fine->shape, fine->ranks);
    coarse.loopback = fine->loopback;
    for (int each = 0; each < 3; each++) {
        const int64_t factor = each == axis ? 2 : 1;
        coarse.shape[each] = divide_up(fine->shape[each], factor);
        for (int64_t place = 0; place <= fine->ranks[each]; place++)
            coarse.cuts[each][place] = divide_up(fine->cuts[each][place], factor);
    }
    return coarse;
}

static bool has_empty_box(const struct decomposition *parts)
{
    bool found = false;
    for (int axis = 0; axis < 3; axis++)
        for (int64_t place = 0; place < parts->ranks[axis]; place++)
            found = found || parts->cuts[axis][place + 1] == parts->cuts[axis][place];
    return found;
}

static bool is_divided(const struct decomposition *decomposition)
{
    return decomposition->loopback || box_cells(box_of_shape(decomposition->ranks)) > 1;
}

static void plan_grid(struct level_plan *level, const struct level_plan *finer,
                      const struct grid *finest)
{
    const struct grid *above = finer ? &finer->grid : finest;
    level->parts = halved(above->decomposition, finer ? finer->axis : -1);
    const int64_t *shape = level->parts.shape;
    level->whole = decomposition_create(level->parts.dims, shape, (const int64_t[3]){1, 1, 1});
    level->gathers =
        finer && is_divided(&level->parts) &&
        (box_cells(box_of_shape(shape)) <= gathered_cells() || has_empty_box(&level->parts));
    enum face faces[3][2];
    memcpy(faces, finest->faces, sizeof faces);
    level->grid =
        grid_create(level->gathers ? &level->whole : &level->parts,
                    level->gathers ? 0 : above->rank, faces, finest->depth, sizeof(double));
    level->is_divided = is_divided(level->grid.decomposition);
    level->is_small = box_cells(box_of_shape(shape)) <= SMALL_CELLS && !level->is_divided;
}

/* The largest levels cost most. One smoothing does for them, until an axis comes again. */
static bool must_smooth(const struct level_plan *levels, int index)
{
    if (index == 0 || index >= levels->parts.dims ||
        box_cells(box_of_shape(levels[index].parts.shape)) <= SMALL_CELLS)
        return true;
    int finer = index - 1;
    while (!levels[finer].smooths && levels[finer].axis != levels[index].axis)
        finer--;
    return levels[finer].axis == levels[index].axis;
}

static void plan_below(const struct level_plans *plans, int finer)
{
    for (int index = finer + 1; index < plans->count; index++) {
        struct level_plan *level = &plans->levels[index];
        decomposition_destroy(&level->parts);
        decomposition_destroy(&level->whole);
        plan_grid(level, level - 1, &plans->levels->grid);
        memcpy(level->spacing, level[-1].spacing, sizeof level->spacing);
        level->spacing[level[-1].axis] *= 2;
        level->axis = axis_to_halve(level->parts.shape, level->spacing);
        level->smooths = must_smooth(plans->levels, index);
    }
}

struct level_plans level_plans_create(const struct grid *finest, const double spacing[3])
{
    const int count = 1 + halvings(finest->layout.shape);
    const struct level_plans plans = {memory_alloc(count, sizeof *plans.levels), count};
    plan_grid(plans.levels, NULL, finest);
    memcpy(plans.levels->spacing, spacing, sizeof plans.levels->spacing);
    level_plans_halve(&plans, 0, axis_to_halve(finest->layout.shape, spacing));
    return plans;
}

void level_plans_halve(const struct level_plans *plans, int index, int axis)
{
    plans->levels[index].axis = axis;
    plans->levels[index].smooths = must_smooth(plans->levels, index);
    plan_below(plans, index);
}

void level_plans_destroy(struct level_plans *plans)
{
    for (int index = 0; index < plans->count; index++) {
        decomposition_destroy(&plans->levels[index].parts);
        decomposition_destroy(&plans->levels[index].whole);
    }
    free(plans->levels);
}
