/* Heat steps on the CPU.
 *
 * A thread takes a tile through all steps of a pass while it stays in cache. The first step reads
 * the field and the last one writes it; those between alternate between two scratch tiles. Each
 * step covers one cell less on every side than the one before, so tiles need nothing from each
 * other. */
#include "heat_kernels.h"
#include "queue.h"
#include "scratch.h"

#include <omp.h>
#include <string.h>

/* Two scratch tiles fit in a level 2 cache of 1 MiB. */
static const int64_t TILE_2D[3] = {512, 64, 1};
static const int64_t TILE_3D[3] = {256, 12, 8};

/* A field or a scratch tile, addressed by global cell indices. */
struct view {
    char *values;
    struct grid_layout grid;
};

static void *view_at(const struct view *view, int64_t x, int64_t y, int64_t z)
{
    return view->values + grid_offset(&view->grid, x, y, z) * view->grid.real_bytes;
}

static struct view scratch_view(char *values, const struct grid_layout *grid, struct box box)
{
    struct view view = {.grid = *grid};
    view.values = values;
    view.grid.stride[1] = box_size(box, 0);
    view.grid.stride[2] = box_size(box, 0) * box_size(box, 1);
    view.grid.origin = 0;
    view.grid.origin = -grid_offset(&view.grid, box.lo[0], box.lo[1], box.lo[2]);
    return view;
}

#define DEFINE_UPDATE_ROW(real)                                                                    \
    static void update_row_##real(real *restrict next, const real *restrict u, int64_t count,      \
                                  const struct grid_layout *grid, const double *weights)           \
    {                                                                                              \
        real weight[HEAT_WEIGHTS];                                                                 \
        for (int index = 0; index < HEAT_WEIGHTS; index++)                                         \
            weight[index] = (real)weights[index];                                                  \
        const int64_t dy = grid->stride[1], dz = grid->stride[2];                                  \
        if (grid->dims == 2)                                                                       \
            for (int64_t x = 0; x < count; x++)                                                    \
                next[x] = HEAT_UPDATE_2D(weight, u[x], u[x - 1], u[x + 1], u[x - dy], u[x + dy]);  \
        else                                                                                       \
            for (int64_t x = 0; x < count; x++)                                                    \
                next[x] = HEAT_UPDATE_3D(weight, u[x], u[x - 1], u[x + 1], u[x - dy], u[x + dy],   \
                                         u[x - dz], u[x + dz]);                                    \
    }

DEFINE_UPDATE_ROW(float)
DEFINE_UPDATE_ROW(double)

static void keep_cells(const struct view *next, const struct view *u, int64_t x, int64_t y,
                       int64_t z, int64_t count)
{
    if (count > 0)
        memcpy(view_at(next, x, y, z), view_at(u, x, y, z), (size_t)(count * u->grid.real_bytes));
}

static void step_box(const struct heat_problem *problem, const struct view *next,
                     const struct view *u, struct box box)
{
    const struct box live = box_intersect(box, problem->live);
    const int64_t x = live.lo[0], count = box_size(live, 0);
    for (int64_t z = box.lo[2]; z < box.hi[2]; z++)
        for (int64_t y = box.lo[1]; y < box.hi[1]; y++) {
            if (y < live.lo[1] || y >= live.hi[1] || z < live.lo[2] || z >= live.hi[2]) {
                keep_cells(next, u, box.lo[0], y, z, box_size(box, 0));
                continue;
            }
            keep_cells(next, u, box.lo[0], y, z, x - box.lo[0]);
            keep_cells(next, u, live.hi[0], y, z, box.hi[0] - live.hi[0]);
            void *to = view_at(next, x, y, z);
            const void *from = view_at(u, x, y, z);
            if (u->grid.real_bytes == sizeof(double))
                update_row_double(to, from, count, &u->grid, problem->weight);
            else
                update_row_float(to, from, count, &u->grid, problem->weight);
        }
}

struct pass {
    struct heat_problem problem;
    void *next;
    const void *u;
    struct box box;
    int steps;
};

static void run_pass(const void *argument)
{
    const struct pass *pass = argument;
    const struct heat_problem *problem = &pass->problem;
    const struct box box = pass->box;
    const int steps = pass->steps;
    const struct grid_layout *grid = &problem->grid;
    const int64_t *shape = grid->dims == 2 ? TILE_2D : TILE_3D;
    const int64_t tile_bytes =
        box_cells(box_grow(box_of_shape(shape), grid->dims, steps - 1)) * grid->real_bytes;
    char *scratch = scratch_per_thread(2 * tile_bytes);
    const int64_t tiles = box_tile_count(box, shape);

#pragma omp parallel for schedule(static) if (tiles > 1)
    for (int64_t index = 0; index < tiles; index++) {
        char *mine = scratch + 2 * tile_bytes * omp_get_thread_num();
        const struct box tile = box_tile(box, shape, index);
        struct view from = {(char *)pass->u, *grid};
        for (int left = steps - 1; left >= 0; left--) {
            const struct box region = box_grow(tile, grid->dims, left);
            const struct view to = left > 0
                                       ? scratch_view(mine + left % 2 * tile_bytes, grid, region)
                                       : (struct view){pass->next, *grid};
            step_box(problem, &to, &from, region);
            from = to;
        }
    }
}

void heat_advance(const struct heat_problem *problem, void *next, const void *u, struct box box,
                  int steps, enum stream stream)
{
    const struct pass pass = {*problem, next, u, box, steps};
    queue_call(run_pass, &pass, sizeof pass, stream);
}

int heat_best_steps(int dims)
{
    return dims == 2 ? 8 : 2;
}

void heat_thinnest_box(const struct grid_layout *grid, int steps, int64_t size[3])
{
    size[0] = max64(GRID_ROW_ALIGNMENT / grid->real_bytes, steps);
    size[1] = size[2] = steps;
}
