#include "grid/multigrid.h"

#include "grid/gather.h"
#include "grid/multigrid_levels.h"
#include "parallel/allreduce.h"

#include <assert.h>
#include <stdlib.h>

struct level {
    struct multigrid_level on_device;
    const struct level_plan *plan;
    struct box computed; /* from the finer level, by this rank */
    struct buffer memory;
    struct halo *halo;
    struct gather gather;
};

struct multigrid {
    struct level_plans plans;
    struct level *levels;
    struct buffer small; /* a copy of the small levels' descriptions */
    int small_count;
};

/* Links and walls for each axis, the leak, and for all but the finest level two shares. */
static int64_t level_bytes(const struct grid *grid, bool is_finest)
{
    const int floats = 2 * grid->layout.dims + 1 + (is_finest ? 0 : 2);
    return 2 * grid->field_bytes + floats * grid->field_bytes / 2;
}

static void *take(char **memory, int64_t bytes)
{
    return (*memory += bytes) - bytes;
}

static struct level level_create(const struct level_plan *plan, int rank, bool is_finest)
{
    const struct grid *grid = &plan->grid;
    struct level level = {
        .on_device = {.grid = grid->layout},
        .plan = plan,
        .computed = plan->gathers ? decomposition_box(&plan->parts, rank) : grid->layout.owned,
        .memory = buffer_create(MEMORY_DEVICE, level_bytes(grid, is_finest)),
        .halo = halo_create(grid),
        .gather = plan->gathers ? gather_create(grid, &plan->parts, rank) : (struct gather){0}};
    struct multigrid_level *arrays = &level.on_device;
    char *memory = level.memory.data;
    arrays->b = take(&memory, grid->field_bytes);
    arrays->x = take(&memory, grid->field_bytes);
    arrays->leak = take(&memory, grid->field_bytes / 2);
    for (int axis = 0; axis < grid->layout.dims; axis++) {
        arrays->periodic[axis] = grid->faces[axis][0] == FACE_WRAP;
        arrays->link[axis] = take(&memory, grid->field_bytes / 2);
        arrays->wall[axis] = take(&memory, grid->field_bytes / 2);
    }
    for (int side = 0; side < 2 && !is_finest; side++)
        arrays->share[side] = take(&memory, grid->field_bytes / 2);
    return level;
}

struct multigrid *multigrid_create(const struct grid *grid, const double spacing[3])
{
    assert(grid->depth == MULTIGRID_DEPTH && grid->layout.real_bytes == sizeof(double));
    struct multigrid *multigrid = memory_alloc(1, sizeof *multigrid);
    const struct level_plans plans = multigrid->plans = level_plans_create(grid, spacing);
    multigrid->levels = memory_alloc(plans.count, sizeof *multigrid->levels);
    *multigrid->levels = level_create(plans.levels, grid->rank, true);
    return multigrid;
}

void multigrid_destroy(struct multigrid *multigrid)
{
    for (int index = 0; index < multigrid->plans.count; index++) {
        buffer_destroy(&multigrid->levels[index].memory);
        halo_destroy(multigrid->levels[index].halo);
        gather_destroy(&multigrid->levels[index].gather);
    }
    buffer_destroy(&multigrid->small);
    level_plans_destroy(&multigrid->plans);
    free(multigrid->levels);
    free(multigrid);
}

const struct multigrid_level *multigrid_finest(const struct multigrid *multigrid)
{
    return &multigrid->levels->on_device;
}

static void spread_floats(const struct level *level, void *const arrays[], int count)
{
    gather_run(&level->gather, arrays, count, sizeof(float), gate_open());
    halo_refresh(level->halo, arrays, count, sizeof(float), gate_open());
}

static void find_equations(const struct level *level, bool is_finest)
{
    const struct multigrid_level *own = &level->on_device;
    if (!is_finest) {
        multigrid_find_shares(&level[-1].on_device, own, level->computed);
        spread_floats(level, (void *[]){own->share[0], own->share[1]}, 2);
        multigrid_coarsen(&level[-1].on_device, own, level->computed);
    }
    spread_floats(level,
                  (void *[]){own->leak, own->link[0], own->wall[0], own->link[1], own->wall[1],
                             own->link[2], own->wall[2]},
                  1 + 2 * own->grid.dims);
}

static double weakness(const struct level *level, int axis)
{
    struct tally sum = tally_empty(1);
    struct buffer on_device = buffer_upload(&sum, sizeof sum);
    multigrid_add_weakness(&level->on_device, axis, on_device.data);
    if (level->plan->is_divided)
        allreduce(&(struct reduction){.words = on_device.data, .highest = 1, .sums = TALLY_LIMBS});
    buffer_download(&sum, &on_device);
    buffer_destroy(&on_device);
    return tally_total(sum);
}

/* Smoothing leaves an error smooth only along strong links. So the planned axis gives way where
 * the materials make another clearly stronger: along fins, say, which halving across would join. */
static int strongest_axis(const struct level *level)
{
    const double clearly = 1.5;
    const struct grid_layout *grid = &level->on_device.grid;
    int best = level->plan->axis;
    double least = weakness(level, best) / clearly;
    for (int axis = grid->dims - 1; axis >= 0; axis--) {
        if (axis == level->plan->axis || grid->shape[axis] == 1)
            continue;
        const double own = weakness(level, axis);
        best = own < least ? axis : best;
        least = fmin(least, own);
    }
    return best;
}

static void upload_small_levels(struct multigrid *multigrid)
{
    struct multigrid_level *small = memory_alloc(multigrid->plans.count, sizeof *small);
    for (int index = 0; index < multigrid->plans.count; index++)
        if (multigrid->plans.levels[index].is_small)
            small[multigrid->small_count++] = multigrid->levels[index].on_device;
    multigrid->small = buffer_upload(small, multigrid->small_count * (int64_t)sizeof *small);
    free(small);
}

void multigrid_build(struct multigrid *multigrid)
{
    const struct level_plans *plans = &multigrid->plans;
    for (int index = 0; index < plans->count; index++) {
        struct level *level = &multigrid->levels[index];
        if (index > 0)
            *level = level_create(&plans->levels[index], plans->levels->grid.rank, false);
        find_equations(level, index == 0);
        level_plans_halve(plans, index, strongest_axis(level));
        level->on_device.axis = level->plan->axis;
        level->on_device.smooths = level->plan->smooths;
    }
    upload_small_levels(multigrid);
}

void multigrid_update(const struct multigrid *multigrid)
{
    for (int index = 0; index < multigrid->plans.count; index++)
        find_equations(&multigrid->levels[index], index == 0);
}

static void refresh(const struct level *level, void *array, struct gate gate)
{
    halo_refresh(level->halo, &array, 1, sizeof(double), gate);
}

static void relax(const struct level *level, enum colour colour, struct gate gate)
{
    refresh(level, level->on_device.x, gate);
    multigrid_relax(&level->on_device, colour, gate);
}

static void cycle(const struct multigrid *multigrid, const struct level *level, struct gate gate)
{
    const struct multigrid_level *own = &level->on_device;
    if (level->plan->is_small) {
        multigrid_small_cycle(multigrid->small.data, multigrid->small_count, gate);
        return;
    }
    if (own->smooths) {
        multigrid_relax_first(own, gate);
        relax(level, COLOUR_BLACK, gate);
    }
    if (level == multigrid->levels + multigrid->plans.count - 1)
        return;

    const struct level *next = level + 1;
    refresh(level, own->smooths ? own->x : own->b, gate);
    multigrid_restrict(own, &next->on_device, next->computed, gate);
    gather_run(&next->gather, (void *[]){next->on_device.b}, 1, sizeof(double), gate);
    cycle(multigrid, next, gate);
    if (!next->plan->is_small)
        refresh(next, next->on_device.x, gate);
    multigrid_prolong(own, &next->on_device, gate);

    if (own->smooths) {
        relax(level, COLOUR_BLACK, gate);
        relax(level, COLOUR_RED, gate);
    }
}

void multigrid_cycle(const struct multigrid *multigrid, struct gate gate)
{
    cycle(multigrid, multigrid->levels, gate);
}

struct multigrid_cost multigrid_cost(const struct grid *grid, const double spacing[3])
{
    struct level_plans plans = level_plans_create(grid, spacing);
    struct multigrid_cost cost = {.traffic = halo_plan_traffic(grid, 1)};
    cost.traffic.messages = cost.traffic.bytes = 0;
    for (int index = 0; index < plans.count; index++) {
        const struct level_plan *level = &plans.levels[index];
        const double cells = (double)box_cells(box_of_shape(level->parts.shape));
        const struct halo_traffic halo = halo_plan_traffic(&level->grid, 1);
        const int exchanges = (level->smooths ? 4 : 1) + (index > 0);
        cost.device_bytes +=
            level_bytes(&level->grid, index == 0) + halo_device_bytes(&level->grid);
        cost.cells += cells;
        cost.smoothed_cells += level->smooths ? cells : 0;
        cost.traffic.messages += exchanges * halo.messages;
        cost.traffic.bytes += exchanges * halo.bytes;
        if (level->gathers) {
            const int64_t *ranks = level->parts.ranks;
            cost.traffic.messages += (double)(ranks[0] + ranks[1] + ranks[2] - 3);
            cost.traffic.bytes +=
                sizeof(double) * cells * (1 - 1.0 / (double)(ranks[0] * ranks[1] * ranks[2]));
        }
    }
    level_plans_destroy(&plans);
    return cost;
}
