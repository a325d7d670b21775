/* Picks the heat kernel for a pass. */
#include "heat_pass.h"

static void launch_3d(heat_pass<float> pass, stream queue)
{
    heat_launch_deep_3d(pass, queue);
}

static void launch_3d(heat_pass<double> pass, stream queue)
{
    if (heat_can_queue_3d(pass.steps))
        heat_launch_queued_3d(pass, queue);
    else
        heat_launch_deep_3d(pass, queue);
}

template <typename real>
static void advance(const heat_problem *problem, void *next, const void *u, box cells, int steps,
                    stream queue)
{
    const heat_pass<real> pass = pass_create<real>(problem, next, u, cells, steps);
    if (steps == 1)
        heat_launch_one_step(pass, problem->grid.dims, queue);
    else if (problem->grid.dims == 2)
        heat_launch_deep_2d(pass, queue);
    else
        launch_3d(pass, queue);
}

void heat_advance(const heat_problem *problem, void *next, const void *u, box cells, int steps,
                  stream queue)
{
    if (box_cells(cells) == 0)
        return;
    if (problem->grid.real_bytes == sizeof(double))
        advance<double>(problem, next, u, cells, steps, queue);
    else
        advance<float>(problem, next, u, cells, steps, queue);
}

int heat_best_steps(int dims)
{
    return dims == 2 ? HEAT_MAX_STEPS_2D : HEAT_MAX_STEPS_3D;
}

template <typename real>
static void thinnest_box(int dims, int steps, int64_t size[3])
{
    size[0] = size[1] = size[2] = steps;
    if (steps == 1)
        size[0] = GRID_ROW_ALIGNMENT / sizeof(real);
    else if (dims == 2)
        heat_section_deep_2d<real>(steps, size);
    else if (sizeof(real) == sizeof(double) && heat_can_queue_3d(steps))
        heat_section_queued_3d(size);
    else
        heat_section_deep_3d<real>(steps, size);
}

void heat_thinnest_box(const grid_layout *grid, int steps, int64_t size[3])
{
    if (grid->real_bytes == sizeof(double))
        thinnest_box<double>(grid->dims, steps, size);
    else
        thinnest_box<float>(grid->dims, steps, size);
}
