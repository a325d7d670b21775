/* Among boxes, a region's volume is exact. Where a surface takes part, it is the sum of the chords
 * that lines along x have in the region and in no later one. Those lines are the rows of cells,
 * moved across a cell in several passes. So faces that lie between cells change nothing. */
#include "workloads/heat/watts.h"

#include "base/memory.h"
#include "base/pulse.h"
#include "geometry/primitives.h"
#include "workloads/heat/boxes.h"

#include <stdlib.h>

/* The passes are a power of two. The budget is of their lines and triangles: about a second. A
 * region that is over it in one pass is thousands of cells across, and some of its tiles stand for
 * all. */
enum { FEWEST_PASSES = 2, MOST_PASSES = 512, BUDGET = 1 << 22 };
static const int64_t TILE[3] = {INT32_MAX, 256, 256};

static struct box cells_around(const struct heat_regions *regions, int index)
{
    return box_intersect(box_grow(heat_region_cells(regions, index), regions->raster.dims, 1),
                         box_of_shape(regions->shape));
}

static bool meets(const struct heat_regions *regions, int index, struct box cells)
{
    return box_cells(box_intersect(cells_around(regions, index), cells)) > 0;
}

static int compare_chords(const void *first, const void *second)
{
    const struct solid_span *a = first, *b = second;
    for (int index = 0; index < 2; index++)
        if (a->line[index] != b->line[index])
            return a->line[index] < b->line[index] ? -1 : 1;
    return (a->from > b->from) - (a->from < b->from);
}

/* In cells, within the domain. */
static void add_chords(struct solid_spans *all, const struct heat_regions *regions, int index,
                       struct box window, bool rounded)
{
    const struct heat_region *region = &regions->items[index];
    struct solid_spans own;
    if (region->mesh.count > 0) {
        own = heat_region_spans(regions, index, window, 0);
    } else {
        const double top = regions->raster.dims == 3 ? region->hi[2] : region->lo[2] + 1;
        struct mesh box = mesh_of_box(region->lo, (double[]){region->hi[0], region->hi[1], top});
        own = spans_find(&regions->raster, &box, window, (int[]){1, 2, 0});
        mesh_destroy(&box);
    }
    for (struct solid_span *chord = own.items; chord < own.items + own.count; chord++) {
        chord->from = heat_regions_in_cells(regions, 0, chord->from, rounded);
        chord->to = heat_regions_in_cells(regions, 0, chord->to, rounded);
        all->items = memory_grow(all->items, all->count, sizeof *all->items);
        all->items[all->count++] = *chord;
    }
    free(own.items);
}

static double length_of_union(struct solid_spans *chords)
{
    if (chords->count == 0)
        return 0;
    qsort(chords->items, (size_t)chords->count, sizeof *chords->items, compare_chords);
    double length = 0, reached = 0;
    for (const struct solid_span *each = chords->items; each < chords->items + chords->count;
         each++) {
        if (each > chords->items &&
            (each->line[0] != each[-1].line[0] || each->line[1] != each[-1].line[1]))
            reached = 0;
        length += fmax(each->to - fmax(each->from, reached), 0);
        reached = fmax(reached, each->to);
    }
    return length;
}

/* What a region adds to the later ones, in cells, in every `every`th tile. */
static double one_pass(const struct heat_regions *regions, int index, int64_t every, bool rounded)
{
    const struct box cells = cells_around(regions, index);
    double volume = 0;
    for (int64_t number = 0; number < box_tile_count(cells, TILE); number += every) {
        const struct box window = box_tile(cells, TILE, number);
        struct solid_spans chords = {0};
        pulse_beat();
        for (int later = index + 1; later < regions->count; later++)
            if (meets(regions, later, window))
                add_chords(&chords, regions, later, window, rounded);
        const double covered = length_of_union(&chords);
        add_chords(&chords, regions, index, window, rounded);
        volume += length_of_union(&chords) - covered;
        free(chords.items);
    }
    return volume;
}

/* No two passes share their y or their z, so each finds a flat face more closely. */
static double sampled_volume(const struct heat_regions *regions, int index, int64_t every,
                             int passes)
{
    const double golden_section = 0.618;
    const int stride[3] = {0, 1, (int)(golden_section * passes) | 1};
    double volume = 0;
    for (int pass = 0; pass < passes; pass++) {
        struct heat_regions moved = *regions;
        for (int axis = 1; axis < 3 && axis < regions->raster.dims; axis++)
            moved.raster.lo[axis] += regions->raster.spacing[axis] *
                                     ((pass * stride[axis] % passes + 0.5) / passes - 0.5);
        volume += one_pass(&moved, index, every, false);
    }
    return volume / passes;
}

/* The true volume over that of the cells. */
static double share_of(const struct heat_regions *regions, int index)
{
    const struct box cells = cells_around(regions, index);
    int64_t triangles = 0, parts = 0;
    for (int other = index; other < regions->count; other++)
        if (meets(regions, other, cells)) {
            triangles += regions->items[other].mesh.count;
            parts++;
        }
    if (triangles == 0)
        return heat_boxes_true_share(regions, index);

    const int64_t work =
        parts * box_size(cells, 1) * box_size(cells, 2) + triangles * box_tile_count(cells, TILE);
    const int64_t every = divide_up(work, BUDGET);
    int passes = MOST_PASSES;
    while (passes > FEWEST_PASSES && work > BUDGET / passes)
        passes /= 2;
    const double rounded = one_pass(regions, index, every, true);
    return rounded > 0 ? sampled_volume(regions, index, every, passes) / rounded : 1;
}

void heat_keep_watts(const struct heat_regions *regions, struct heat_materials *materials)
{
    for (int index = 0; index < regions->count; index++) {
        const char *key = input_key_in(regions->input, regions->items[index].section, "power");
        if (input_given(regions->input, key))
            materials->items[1 + index].constant.power +=
                input_real(regions->input, key) * (share_of(regions, index) - 1);
    }
}
