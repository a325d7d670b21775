/* The back end's wavefront against a plain loop, bit for bit. */
#include "on_device.h"
#include "pipeline_kernels.h"

/* Of very different sizes, so that most operations round. */
static double draw_value(void)
{
    return ldexp((double)draw(-1000000007, 1000000007) / 3, (int)draw(-30, 0));
}

/* Every other value, ghosts and padding too, must stay as it was. */
static void compare_sweep(struct field *field, struct box cells, void *workspace)
{
    const struct grid_layout *grid = &field->grid->layout;
    double *wanted = field_to_host(field);
    for (int64_t at = 0; at < field->values.bytes / (int64_t)sizeof *wanted; at++)
        wanted[at] = draw_value();
    field_from_host(field, wanted);
    FOR_EACH_CELL(cells, x, y, z)
    {
        double *cell = wanted + grid_offset(grid, x, y, z);
        *cell = cell[-grid->stride[1]] + cell[-1] - cell[-grid->stride[1] - 1];
    }

    pipeline_sweep(grid, field->values.data, cells, workspace);
    double *found = field_to_host(field);
    assert_int_equal(memcmp(found, wanted, (size_t)field->values.bytes), 0);
    free(found);
    free(wanted);
}

/* Changing a cell also wrongs those to its right and below it, as far as there are any. */
static void count_damage(struct field *field)
{
    const struct grid_layout *grid = &field->grid->layout;
    assert_int_equal(pipeline_count_wrong(grid, field->values.data), 0);
    const int64_t x = draw(0, grid->shape[0] - 1), y = draw(0, grid->shape[1] - 1);
    const struct box cell = {{x, y, 0}, {x + 1, y + 1, 1}};
    const struct box wronged = {{x, y, 0}, {x + 2, y + 2, 1}};
    field_upload(field, cell, &(double){NAN});
    assert_int_equal(pipeline_count_wrong(grid, field->values.data),
                     box_cells(box_intersect(wronged, grid->owned)) - (x + y == 0));
}

static void check_shape(int64_t columns, int64_t rows)
{
    struct decomposition decomposition =
        decomposition_create(2, (int64_t[3]){columns, rows, 1}, (int64_t[3]){1, 1, 1});
    const struct grid grid =
        grid_create(&decomposition, 0, (enum face[3][2]){{FACE_RIM}}, 1, sizeof(double));
    struct field field = field_create(&grid);
    struct buffer workspace =
        buffer_create(MEMORY_DEVICE, pipeline_workspace_bytes(grid.layout.owned));
    device_fill(workspace.data, PIPELINE_WORKSPACE_BYTE, workspace.bytes, STREAM_MAIN);

    struct box part = grid.layout.owned;
    part.lo[1] = draw(0, rows - 1);
    part.hi[1] = draw(part.lo[1] + 1, rows);
    compare_sweep(&field, part, workspace.data);
    compare_sweep(&field, grid.layout.owned, workspace.data);
    count_damage(&field);

    buffer_destroy(&workspace);
    field_destroy(&field);
    decomposition_destroy(&decomposition);
}

static void sweeps_equal_a_plain_loop(void **state)
{
    (void)state;
    static const int64_t shapes[][2] = {{1, 1},   {1, 300}, {700, 1},  {128, 8},   {129, 9},
                                        {256, 4}, {257, 5}, {512, 64}, {1100, 150}};
    for (int index = 0; index < LENGTH(shapes); index++)
        check_shape(shapes[index][0], shapes[index][1]);
    for (int trial = 0; trial < 20; trial++)
        check_shape(draw(1, 900), draw(1, 200));
}

int main(void)
{
    device_tests_begin();
    const struct CMUnitTest tests[] = {cmocka_unit_test(sweeps_equal_a_plain_loop)};
    return device_tests_end(cmocka_run_group_tests(tests, NULL, NULL));
}
