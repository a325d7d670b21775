/* Replays one pass for a few patches of cells, and compares all ghost cells with their owners'. */
#include "grid/ghost_check.h"
#include "parallel/timers.h"
#include "physics/hash.h"
#include "workloads/heat/scheme.h"
#include "workloads/heat/state.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

static const int64_t PATCH[2][3] = {{8, 8, 1}, {4, 4, 4}};

/* For the kernel's rounding, that of its weights, and ours. */
static const double EPSILONS_PER_STEP = 12;

/* Some cells on the host. */
struct patch {
    struct box box;
    double *values;
};

static double *value_at(const struct patch *patch, const int64_t cell[3])
{
    return &patch->values[box_cell_number(patch->box, cell[0], cell[1], cell[2])];
}

static struct box cell_of(struct box box, int64_t index)
{
    return box_tile(box, (const int64_t[3]){1, 1, 1}, index);
}

static struct patch download(const struct field *field, struct box box)
{
    const struct patch patch = {box, memory_alloc(box_cells(box), sizeof(double))};
    void *stored = memory_alloc(box_cells(box), field->grid->layout.real_bytes);
    field_download(field, box, stored);
    for (int64_t index = 0; index < box_cells(box); index++)
        patch.values[index] = grid_get(&field->grid->layout, stored, index);
    free(stored);
    return patch;
}

/* Explicit Euler, as a textbook has it. Each step is right in one layer of cells less. */
static void take_plain_steps(const struct heat *heat, struct patch *patch, int64_t steps)
{
    const struct heat_config *config = &heat->config;
    const int64_t row = box_size(patch->box, 0);
    const int64_t stride[3] = {1, row, row * box_size(patch->box, 1)};
    const double fourier[3] = {heat_checked_fourier(config, 0), heat_checked_fourier(config, 1),
                               heat_checked_fourier(config, 2)};
    double *u = patch->values, *change = memory_alloc(box_cells(patch->box), sizeof *change);
    for (int64_t step = 1; step <= steps; step++) {
        const struct box box =
            box_intersect(box_grow(patch->box, config->dims, -step), heat->problem.live);
        for (int64_t z = box.lo[2]; z < box.hi[2]; z++)
            for (int64_t y = box.lo[1]; y < box.hi[1]; y++)
                for (int64_t x = box.lo[0]; x < box.hi[0]; x++) {
                    const int64_t at = box_cell_number(patch->box, x, y, z);
                    change[at] = config->rates.source * config->rates.dt;
                    for (int axis = 0; axis < config->dims; axis++)
                        change[at] += fourier[axis] * ((u[at - stride[axis]] - u[at]) +
                                                       (u[at + stride[axis]] - u[at]));
                }
        for (int64_t at = 0; at < box_cells(patch->box); at++) {
            u[at] += change[at];
            change[at] = 0;
        }
    }
    free(change);
}

static double tolerance(const struct heat *heat, const struct patch *input, int64_t steps)
{
    const struct heat_config *config = &heat->config;
    double size = config->real_bytes == sizeof(double) ? DBL_MIN : FLT_MIN;
    for (int64_t at = 0; at < box_cells(input->box); at++)
        size = fmax(size, fabs(input->values[at]));
    size += (double)steps * fabs(config->rates.source * config->rates.dt);
    return EPSILONS_PER_STEP * (double)steps * heat_epsilon(config) * size;
}

/* The pass has left its input in `next`, with the ghost cells that it read. A cell that should not
 * have changed is compared, but does not count as replayed. */
static void replay(const struct heat *heat, const struct patch *before, int64_t steps,
                   struct audit *audit)
{
    const struct patch after = download(&heat->now, before->box);
    struct patch plain = download(&heat->next, box_grow(before->box, heat->config.dims, steps));
    for (int64_t index = 0; index < box_cells(before->box); index++)
        *value_at(&plain, cell_of(before->box, index).lo) = before->values[index];
    const double allowed = tolerance(heat, &plain, steps);
    take_plain_steps(heat, &plain, steps);

    for (int64_t index = 0; index < box_cells(before->box); index++) {
        const struct box cell = cell_of(before->box, index);
        const double expected = *value_at(&plain, cell.lo);
        audit->replayed += fabs(expected - before->values[index]) > allowed;
        if (!(fabs(after.values[index] - expected) <= allowed))
            audit_note_wrong(audit,
                             "cell (%" PRId64 ", %" PRId64 ", %" PRId64
                             ") has %.15g, where a plain loop gives %.15g",
                             cell.lo[0], cell.lo[1], cell.lo[2], after.values[index], expected);
    }
    free(plain.values);
    free(after.values);
}

void heat_choose_patch(struct heat *heat)
{
    const int64_t *shape = PATCH[heat->config.dims - 2];
    struct buffer found = buffer_upload(&(uint64_t){UINT64_MAX}, sizeof(uint64_t));
    uint64_t key;
    heat_find_liveliest(&heat->problem, heat->now.values.data, shape, found.data);
    buffer_download(&key, &found);
    buffer_destroy(&found);
    heat->liveliest = box_tile(heat->grid.layout.owned, shape, (uint32_t)key);
}

int64_t heat_audit(struct heat *heat, int64_t steps, double end_time, struct audit *audit)
{
    const struct box owned = heat->grid.layout.owned;
    const int64_t *shape = PATCH[heat->config.dims - 2], tiles = box_tile_count(owned, shape);
    const int64_t anywhere = (int64_t)(hash_entry((uint64_t)heat->step, 0) % (uint64_t)tiles);

    timers_enter(TIMER_REDUCE);
    const struct patch before[] = {download(&heat->now, heat->liveliest),
                                   download(&heat->now, box_tile(owned, shape, 0)),
                                   download(&heat->now, box_tile(owned, shape, tiles - 1)),
                                   download(&heat->now, box_tile(owned, shape, anywhere))};
    timers_enter(TIMER_COMPUTE);
    steps = heat_take_steps(heat, steps, end_time);
    device_wait(STREAM_MAIN);

    timers_enter(TIMER_REDUCE);
    audit->ghosts = field_check_ghosts(&heat->next);
    for (int index = 0; index < LENGTH(before); index++) {
        replay(heat, &before[index], steps, audit);
        free(before[index].values);
    }
    return steps;
}
