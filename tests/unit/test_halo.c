/* Random grids, faces, depths and cuts, exchanged over the ranks that the test is started on. */
#include "grid/halo.h"
#include "on_device.h"

#include "parallel/reduce.h"

enum { UNTOUCHED = -1 };

/* What a cell shows along one axis, in closed form; false where nothing is defined. */
static bool shown_index(const struct grid *grid, int axis, int64_t index, int64_t *shown)
{
    const int64_t n = grid->layout.shape[axis];
    const bool low = grid->faces[axis][0] == FACE_MIRROR,
               high = grid->faces[axis][1] == FACE_MIRROR;
    if (grid->faces[axis][0] == FACE_WRAP) {
        *shown = (index % n + n) % n;
    } else if (low && high) {
        const int64_t phase = (index % (2 * n) + 2 * n) % (2 * n);
        *shown = min64(phase, 2 * n - 1 - phase);
    } else {
        *shown = low ? max64(index, -1 - index) : high ? min64(index, 2 * n - 1 - index) : index;
    }
    return *shown >= -1 && *shown <= n;
}

/* A number that names the cell which this one shows. */
static double expected(const struct grid *grid, int64_t x, int64_t y, int64_t z)
{
    if (!shown_index(grid, 0, x, &x) || !shown_index(grid, 1, y, &y) ||
        !shown_index(grid, 2, z, &z))
        return UNTOUCHED;
    return (double)(1 + (x + 1) + 100 * (y + 1) + 10000 * (z + 1));
}

/* The rank's cells and rims. */
static struct box held_box(const struct grid *grid)
{
    struct box held = grid->layout.owned;
    for (int axis = 0; axis < grid->layout.dims; axis++) {
        held.lo[axis] -= !grid_has_halo(grid, axis, 0);
        held.hi[axis] += !grid_has_halo(grid, axis, 1);
    }
    return held;
}

/* Any grid of ranks, and uneven cuts. */
static struct decomposition draw_decomposition(int dims)
{
    int64_t ranks[3] = {1, 1, 1}, shape[3] = {1, 1, 1};
    for (int left = ranks_count(), factor = 2; left > 1; factor++)
        for (; left % factor == 0; left /= factor)
            ranks[draw(0, dims - 1)] *= factor;
    for (int axis = 0; axis < dims; axis++)
        shape[axis] = ranks[axis] + draw(0, draw(0, 1) ? 4 : 40);
    struct decomposition decomposition = decomposition_create(dims, shape, ranks);
    for (int axis = 0; axis < dims; axis++) {
        int64_t *cuts = decomposition.cuts[axis];
        for (int64_t place = 1; place < ranks[axis]; place++)
            cuts[place] = draw(cuts[place - 1] + 1, cuts[place + 1] - 1);
    }
    return decomposition;
}

static void check_exchange(const struct grid *grid)
{
    const struct grid_layout *layout = &grid->layout;
    const struct box all = box_grow(layout->owned, layout->dims, grid->depth),
                     held = held_box(grid);
    struct field field = field_create(grid);
    void *host = field_to_host(&field);
    FOR_EACH_CELL(all, x, y, z)
    grid_set(layout, host, grid_offset(layout, x, y, z),
             box_holds(held, x, y, z) ? expected(grid, x, y, z) : UNTOUCHED);
    field_from_host(&field, host);
    free(host);

    struct halo *halo = halo_create(grid);
    const struct exchange exchange = halo_exchange(halo, &field);
    exchange_run(&exchange);

    host = field_to_host(&field);
    FOR_EACH_CELL(all, x, y, z)
    assert_int_equal((int64_t)grid_get(layout, host, grid_offset(layout, x, y, z)),
                     (int64_t)expected(grid, x, y, z));
    free(host);
    halo_destroy(halo);
    field_destroy(&field);
}

static void every_ghost_cell_shows_its_source(void **state)
{
    (void)state;
    int thin_cases = 0;
    enum { TRIALS_IN_A_ROW = 10 };
    const int trials = 2 * TRANSPORTS * TRIALS_IN_A_ROW;
    for (int trial = 0; trial < trials; trial++) {
        const bool loopback = trial / TRIALS_IN_A_ROW >= TRANSPORTS;
        if (trial % TRIALS_IN_A_ROW == 0)
            open_transport_number(trial / TRIALS_IN_A_ROW % TRANSPORTS, loopback);
        const int dims = (int)draw(2, 3), depth = (int)draw(1, dims == 2 ? 16 : 4);
        enum face faces[3][2];
        draw_faces(faces);
        struct decomposition decomposition = draw_decomposition(dims);
        decomposition.loopback = loopback;
        const struct grid grid = grid_create(&decomposition, ranks_self(), faces, depth,
                                             draw(0, 1) ? sizeof(double) : sizeof(float));
        check_exchange(&grid);
        thin_cases += reduce_any(box_size(grid.layout.owned, dims - 1) < depth);
        decomposition_destroy(&decomposition);
        if ((trial + 1) % TRIALS_IN_A_ROW == 0)
            transport_close();
    }
    assert_in_range(thin_cases, trials / 6, trials - trials / 6);
}

int main(void)
{
    device_tests_begin();
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_ghost_cell_shows_its_source)};
    return device_tests_end(cmocka_run_group_tests(tests, NULL, NULL));
}
