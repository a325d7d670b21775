#include "parallel/decomposition.h"

#include "base/memory.h"
#include "base/text.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { ANY = 0 }; /* number of ranks along an axis */

static bool fits(const int64_t shape[3], bool per_rank, const int64_t ranks[3])
{
    return per_rank || (ranks[0] <= shape[0] && ranks[1] <= shape[1] && ranks[2] <= shape[2]);
}

static double cells_cut(const int64_t shape[3], bool per_rank, const int64_t ranks[3])
{
    double cut = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double section = (double)shape[(axis + 1) % 3] * (double)shape[(axis + 2) % 3];
        cut += (double)(ranks[axis] - 1) * (per_rank ? 1 : section);
    }
    return cut;
}

static bool agrees(const int64_t asked[3], const int64_t ranks[3])
{
    bool same = true;
    for (int axis = 0; axis < 3; axis++)
        same = same && (asked[axis] == ANY || asked[axis] == ranks[axis]);
    return same;
}

static bool best_as_asked(const int64_t asked[3], const int64_t shape[3], bool per_rank, int count,
                          int64_t ranks[3])
{
    /* Of equal grids the first wins. It has the fewest cuts across x, whose halos are scattered. */
    double least = INFINITY;
    for (int64_t x = 1; x <= count && (per_rank || x <= shape[0]); x++)
        for (int64_t y = 1; count % x == 0 && y <= count / x && (per_rank || y <= shape[1]); y++) {
            const int64_t tried[3] = {x, y, count / x / y};
            if (x * y * tried[2] != count || !agrees(asked, tried) ||
                !fits(shape, per_rank, tried) || cells_cut(shape, per_rank, tried) >= least)
                continue;
            least = cells_cut(shape, per_rank, tried);
            for (int axis = 0; axis < 3; axis++)
                ranks[axis] = tried[axis];
        }
    return least < INFINITY;
}

bool decomposition_best_ranks(int dims, const int64_t shape[3], bool per_rank, int count,
                              int64_t ranks[3])
{
    return best_as_asked((const int64_t[3]){ANY, ANY, dims == 2 ? 1 : ANY}, shape, per_rank, count,
                         ranks);
}

/* Across the slowest axis that has enough cells. */
static bool choose_slabs(int dims, const int64_t shape[3], bool per_rank, int count,
                         int64_t ranks[3])
{
    for (int across = dims - 1; across >= 0; across--) {
        for (int axis = 0; axis < 3; axis++)
            ranks[axis] = axis == across ? count : 1;
        if (fits(shape, per_rank, ranks))
            return true;
    }
    return false;
}

static void take_counts(const struct input *input, int dims, int count, int64_t asked[3])
{
    const char *key = "parallel.decomposition";
    const struct value *counts = input_get(input, key);
    double product = 1;
    bool is_open = false;
    for (int axis = 0; axis < 3; axis++) {
        asked[axis] = axis < counts->count ? counts->integer[axis] : 1;
        product *= (double)max64(asked[axis], 1);
        is_open = is_open || asked[axis] == ANY;
    }
    if (dims == 2 && asked[2] != 1)
        input_refuse(input, key, "cuts along z, but the problem is 2-D. Give two counts.");
    if (is_open ? fmod(count, product) != 0 : product != count)
        input_refuse(input, key, "is for %s%.0f ranks, but the run has %d. Change it, or use auto.",
                     is_open ? "a multiple of " : "", product, count);
}

void decomposition_choose_ranks(const struct input *input, int dims, const int64_t shape[3],
                                const char *cells, bool per_rank, int count, int64_t ranks[3])
{
    const char *key = "parallel.decomposition";
    bool found;
    if (input_is(input, key, "auto")) {
        found = decomposition_best_ranks(dims, shape, per_rank, count, ranks);
    } else if (input_is(input, key, "slab")) {
        found = choose_slabs(dims, shape, per_rank, count, ranks);
    } else {
        int64_t asked[3];
        take_counts(input, dims, count, asked);
        found = best_as_asked(asked, shape, per_rank, count, ranks);
    }
    if (found)
        return;
    int most = (int)fmin(count, (double)shape[0] * (double)shape[1] * (double)shape[2]);
    while (!decomposition_best_ranks(dims, shape, per_rank, most, ranks))
        most--;
    input_refuse(input, key,
                 "cannot give each of %d ranks a part of %s %s. Use a larger problem, or auto with "
                 "%d ranks.",
                 count, text_shape(dims, shape).text, cells, most);
}

void decomposition_choose_line(const struct input *input, int axis, int count, int64_t ranks[3])
{
    const char *key = "parallel.decomposition";
    for (int other = 0; other < 3; other++)
        ranks[other] = other == axis ? count : 1;
    int64_t asked[3] = {ANY, ANY, ANY};
    if (!input_is(input, key, "auto") && !input_is(input, key, "slab"))
        take_counts(input, 2, count, asked);
    if (!agrees(asked, ranks))
        input_refuse(input, key, "does not suit this workload, whose ranks lie along %c. Use auto.",
                     'x' + axis);
}

struct decomposition decomposition_create(int dims, const int64_t shape[3], const int64_t ranks[3])
{
    assert(ranks[0] > 0 && ranks[1] > 0 && ranks[2] > 0 && (dims == 3 || ranks[2] == 1));
    struct decomposition decomposition = {.dims = dims};
    for (int axis = 0; axis < 3; axis++) {
        decomposition.ranks[axis] = ranks[axis];
        decomposition.shape[axis] = shape[axis];
        decomposition.cuts[axis] = memory_alloc(ranks[axis] + 1, sizeof(int64_t));
        for (int64_t place = 0; place <= ranks[axis]; place++)
            decomposition.cuts[axis][place] = place * shape[axis] / ranks[axis];
    }
    return decomposition;
}

void decomposition_destroy(struct decomposition *decomposition)
{
    for (int axis = 0; axis < 3; axis++)
        free(decomposition->cuts[axis]);
}

void decomposition_place(const struct decomposition *decomposition, int rank, int64_t place[3])
{
    const int64_t *ranks = decomposition->ranks;
    place[0] = rank % ranks[0];
    place[1] = rank / ranks[0] % ranks[1];
    place[2] = rank / ranks[0] / ranks[1];
}

int decomposition_rank(const struct decomposition *decomposition, const int64_t place[3])
{
    return (int)cell_number(decomposition->ranks, place[0], place[1], place[2]);
}

struct box decomposition_box(const struct decomposition *decomposition, int rank)
{
    int64_t place[3];
    decomposition_place(decomposition, rank, place);
    struct box box;
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] = decomposition->cuts[axis][place[axis]];
        box.hi[axis] = decomposition->cuts[axis][place[axis] + 1];
    }
    return box;
}

int64_t decomposition_owner(const struct decomposition *decomposition, int axis, int64_t cell)
{
    return interval_holding(decomposition->cuts[axis], decomposition->ranks[axis], cell);
}

int decomposition_neighbour(const struct decomposition *decomposition, int rank, int other,
                            int axes)
{
    return other != rank ? other : neighbour_by_loopback(decomposition->loopback ? axes : 0);
}

bool decomposition_sends_along(const struct decomposition *decomposition, int axis)
{
    return decomposition->ranks[axis] > 1 || decomposition->loopback;
}

int decomposition_middle_rank(const struct decomposition *decomposition)
{
    const int64_t *ranks = decomposition->ranks;
    return decomposition_rank(decomposition,
                              (const int64_t[3]){ranks[0] / 2, ranks[1] / 2, ranks[2] / 2});
}
