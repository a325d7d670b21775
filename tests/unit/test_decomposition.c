#include "parallel/decomposition.h"
#include "testing.h"

#include "base/memory.h"

#include <stdlib.h>

static void check_boxes(const struct decomposition *decomposition, int count)
{
    const struct box whole = box_of_shape(decomposition->shape);
    int *owners = memory_alloc(box_cells(whole), sizeof *owners);
    const struct box largest = decomposition_box(decomposition, count - 1);
    for (int rank = 0; rank < count; rank++) {
        const struct box box = decomposition_box(decomposition, rank);
        assert_true(box_cells(box) > 0);
        for (int axis = 0; axis < 3; axis++)
            assert_in_range(box_size(largest, axis) - box_size(box, axis), 0, 1);
        FOR_EACH_CELL(box, x, y, z)
        {
            const int64_t place[3] = {decomposition_owner(decomposition, 0, x),
                                      decomposition_owner(decomposition, 1, y),
                                      decomposition_owner(decomposition, 2, z)};
            assert_int_equal(decomposition_rank(decomposition, place), rank);
            owners[cell_number(decomposition->shape, x, y, z)]++;
        }
    }
    for (int64_t cell = 0; cell < box_cells(whole); cell++)
        assert_int_equal(owners[cell], 1);
    free(owners);
}

static bool some_grid_fits(const int64_t shape[3], int count)
{
    bool fits = false;
    FOR_EACH_CELL(box_of_shape(shape), x, y, z)
    fits = fits || (x + 1) * (y + 1) * (z + 1) == count;
    return fits;
}

static void every_cell_has_one_owner(void **state)
{
    (void)state;
    for (int trial = 0; trial < 1000; trial++) {
        const int dims = (int)draw(2, 3), count = (int)draw(1, 64);
        const int64_t shape[3] = {draw(1, 30), draw(1, 30), dims == 3 ? draw(1, 12) : 1};
        int64_t ranks[3];
        const bool found = decomposition_best_ranks(dims, shape, false, count, ranks);
        assert_int_equal(found, some_grid_fits(shape, count));
        if (!found)
            continue;
        struct decomposition decomposition = decomposition_create(dims, shape, ranks);
        assert_int_equal(ranks[0] * ranks[1] * ranks[2], count);
        check_boxes(&decomposition, count);
        decomposition_destroy(&decomposition);
    }
}

static void cuts_where_halos_are_smallest(void **state)
{
    (void)state;
    static const struct {
        int dims, count;
        bool per_rank;
        int64_t shape[3], ranks[3];
    } cases[] = {
        {2, 4, false, {100, 100, 1}, {2, 2, 1}}, {2, 2, false, {100, 100, 1}, {1, 2, 1}},
        {2, 4, false, {1000, 10, 1}, {4, 1, 1}}, {3, 27, false, {90, 90, 90}, {3, 3, 3}},
        {3, 7, false, {50, 99, 50}, {1, 7, 1}},  {3, 64, true, {2, 2, 2}, {4, 4, 4}},
    };
    for (int index = 0; index < LENGTH(cases); index++) {
        int64_t ranks[3];
        assert_true(decomposition_best_ranks(cases[index].dims, cases[index].shape,
                                             cases[index].per_rank, cases[index].count, ranks));
        assert_memory_equal(ranks, cases[index].ranks, sizeof ranks);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cell_has_one_owner),
        cmocka_unit_test(cuts_where_halos_are_smallest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
