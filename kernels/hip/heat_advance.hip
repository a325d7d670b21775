/* Picks the heat kernel for a pass. */
#include "heat_pass.h"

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
        heat_launch_deep_3d(pass, queue);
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

void heat_thinnest_box(const grid_layout *grid, int steps, int64_t size[3])
{
    const bool wide = grid->real_bytes == sizeof(double);
    size[0] = size[1] = size[2] = steps;
    if (steps == 1)
        size[0] = GRID_ROW_ALIGNMENT / grid->real_bytes;
    else if (grid->dims == 2)
        (wide ? heat_section_deep_2d<double> : heat_section_deep_2d<float>)(steps, size);
    else
        (wide ? heat_section_deep_3d<double> : heat_section_deep_3d<float>)(steps, size);
}
