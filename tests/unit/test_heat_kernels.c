/* The back end's heat kernels against a plain loop, bit for bit. */
#include "heat_kernels.h"
#include "on_device.h"

/* Written out here, and not taken from physics/heat.h, to be independent of it. */
static double plain_update(const struct heat_problem *problem, const void *u, int64_t at)
{
    const struct grid_layout *grid = &problem->grid;
    const double *weight = problem->weight;
    if (grid->real_bytes == sizeof(float)) {
        const float *cell = (const float *)u + at;
        float sum = fmaf((float)weight[HEAT_CENTRE], *cell, (float)weight[HEAT_SOURCE]);
        for (int axis = 0; axis < grid->dims; axis++)
            sum = fmaf((float)weight[axis], cell[-grid->stride[axis]] + cell[grid->stride[axis]],
                       sum);
        return sum;
    }
    const double *cell = (const double *)u + at;
    double sum = fma(weight[HEAT_CENTRE], *cell, weight[HEAT_SOURCE]);
    for (int axis = 0; axis < grid->dims; axis++)
        sum = fma(weight[axis], cell[-grid->stride[axis]] + cell[grid->stride[axis]], sum);
    return sum;
}

/* Returns a new host field, in which only `box` is meaningful. */
static void *plain_steps(const struct heat_problem *problem, const struct field *start,
                         struct box box, int steps)
{
    const struct grid_layout *grid = &problem->grid;
    void *u = field_to_host(start), *next = field_to_host(start);
    for (int left = steps - 1; left >= 0; left--) {
        const struct box region = box_intersect(box_grow(box, grid->dims, left), problem->live);
        FOR_EACH_CELL(region, x, y, z)
        {
            const int64_t at = grid_offset(grid, x, y, z);
            grid_set(grid, next, at, plain_update(problem, u, at));
        }
        void *newest = next;
        next = u;
        u = newest;
    }
    free(next);
    return u;
}

/* Noise wherever the pass may look, and NaN, which would spread, everywhere else. */
static void fill_with_noise(struct field *field, struct box needed)
{
    const struct grid_layout *grid = &field->grid->layout;
    void *host = field_to_host(field);
    for (int64_t at = 0; at < field->values.bytes / grid->real_bytes; at++)
        grid_set(grid, host, at, NAN);
    FOR_EACH_CELL(needed, x, y, z)
    grid_set(grid, host, grid_offset(grid, x, y, z), (double)draw(1, 1000000007) / 1e7);
    field_from_host(field, host);
    free(host);
}

static void check_pass(const struct grid *grid, struct box box, int steps)
{
    const struct grid_layout *layout = &grid->layout;
    const struct heat_problem problem = {
        *layout, grid_within_rims(grid), {0.125, 0.1875, 0.09375, 0.21875, 0.015625}};
    struct field u = field_create(grid), next = field_create(grid);
    fill_with_noise(&u, box_grow(box, layout->dims, steps));
    heat_advance(&problem, next.values.data, u.values.data, box, steps, STREAM_MAIN);

    void *found = field_to_host(&next), *wanted = plain_steps(&problem, &u, box, steps);
    FOR_EACH_CELL(box, x, y, z)
    {
        const int64_t at = grid_offset(layout, x, y, z);
        assert_true(grid_get(layout, found, at) == grid_get(layout, wanted, at));
        grid_set(layout, found, at, 0);
    }
    for (int64_t at = 0; at < next.values.bytes / layout->real_bytes; at++)
        assert_true(grid_get(layout, found, at) == 0); /* nothing outside the box was written */
    free(found);
    free(wanted);
    field_destroy(&u);
    field_destroy(&next);
}

/* The middle or a corner rank of a grid that is up to `most` cells per rank. */
static void check_random_case(int dims, int steps, int real_bytes, const int64_t most[3])
{
    int64_t ranks[3] = {1, 1, 1}, shape[3] = {1, 1, 1};
    for (int axis = 0; axis < dims; axis++) {
        ranks[axis] = draw(1, 3);
        shape[axis] = ranks[axis] * draw(divide_up(most[axis], 2), most[axis]);
    }
    enum face faces[3][2];
    draw_faces(faces);
    struct decomposition decomposition = decomposition_create(dims, shape, ranks);
    const int rank = (int)draw(0, box_cells(box_of_shape(ranks)) - 1);
    const struct grid grid = grid_create(&decomposition, rank, faces, steps, real_bytes);

    struct box box = grid.layout.owned;
    for (int axis = 0; axis < dims; axis++) {
        box.lo[axis] += draw(0, 1) * draw(0, box_size(box, axis) / 3);
        box.hi[axis] -= draw(0, 1) * draw(0, box_size(box, axis) / 3);
    }
    check_pass(&grid, box, steps);
    decomposition_destroy(&decomposition);
}

static void check_all_steps(int dims, int most_steps, const int64_t sizes[3][3], int repeats)
{
    for (int steps = 1; steps <= most_steps; steps++)
        for (int trial = 0; trial < 3 * repeats; trial++) {
            check_random_case(dims, steps, sizeof(double), sizes[trial % 3]);
            check_random_case(dims, steps, sizeof(float), sizes[trial % 3]);
        }
}

static void passes_in_2d_equal_single_steps(void **state)
{
    (void)state;
    static const int64_t sizes[3][3] = {{3, 3, 1}, {90, 300, 1}, {2400, 120, 1}};
    check_all_steps(2, HEAT_MAX_STEPS_2D, sizes, 1);
}

static void passes_in_3d_equal_single_steps(void **state)
{
    (void)state;
    static const int64_t sizes[3][3] = {{3, 3, 3}, {40, 30, 70}, {400, 90, 20}};
    check_all_steps(3, HEAT_MAX_STEPS_3D, sizes, 2);
}

/* The first known answer of Philox4x32-10, from Random123: a counter and a key of zeros. */
static void noise_is_philox(void **state)
{
    (void)state;
    const int64_t one[3] = {1, 1, 1};
    struct decomposition decomposition = decomposition_create(2, one, one);
    const struct grid grid =
        grid_create(&decomposition, 0, (enum face[3][2]){0}, 1, sizeof(double));
    struct field field = field_create(&grid);
    heat_fill(&grid.layout, field.values.data, grid.layout.owned,
              &(struct heat_pattern){.shape = HEAT_SHAPE_NOISE, .amplitude = 1});
    double value;
    field_download(&field, grid.layout.owned, &value);
    assert_int_equal((uint64_t)(value * 0x1p53), UINT64_C(0x6627e8d5e169c58d) >> 11);
    field_destroy(&field);
    decomposition_destroy(&decomposition);
}

int main(void)
{
    device_tests_begin();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_in_2d_equal_single_steps),
        cmocka_unit_test(passes_in_3d_equal_single_steps),
        cmocka_unit_test(noise_is_philox),
    };
    return device_tests_end(cmocka_run_group_tests(tests, NULL, NULL));
}
