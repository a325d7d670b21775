/* The rows of cells along each axis cut chords from the solid. Any curved or slanting surface has
 * some short ones, but those lie next to long ones. A place is thin if no long chord is near. */
#include "workloads/heat/thin_walls.h"

#include "base/memory.h"
#include "base/pulse.h"
#include "parallel/reduce.h"

#include <stdlib.h>

/* In cells. This lets pass the edge of a wedge of about 30 degrees. */
enum { NEAR = 2 };

struct search {
    const struct raster *raster;
    const struct grid_layout *grid;
    struct box window; /* the rank's cells, and those near them, around the region */
    bool *thick;       /* for each of those: a long chord passes through it */

    /* Of the rank's cells. */
    int64_t chords[2]; /* all, and the thin ones */
    int64_t first;     /* the number of the first thin cell */
};

static struct box cell_holding(const struct raster *raster, const double point[3])
{
    struct box cell = {{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < raster->dims; axis++)
        cell = box_shift(cell, axis,
                         raster_site_from(raster, axis, point[axis] - raster->spacing[axis] / 2));
    return cell;
}

/* That holds the point at this share of a chord's length. */
static struct box cell_along(const struct raster *raster, const struct solid_spans *chords,
                             int64_t index, double share)
{
    const struct solid_span *chord = &chords->items[index];
    double point[3];
    for (int other = 0; other < 2; other++)
        point[chords->axes[other]] = raster_centre(raster, chords->axes[other], chord->line[other]);
    point[chords->axes[2]] = chord->from + share * (chord->to - chord->from);
    return cell_holding(raster, point);
}

/* Solids that overlap or touch give a span each. */
static void join_spans(struct solid_spans *spans, double rounding)
{
    int64_t kept = 0;
    for (int64_t index = 0; index < spans->count; index++) {
        const struct solid_span next = spans->items[index];
        struct solid_span *last = &spans->items[max64(kept - 1, 0)];
        if (kept > 0 && last->line[0] == next.line[0] && last->line[1] == next.line[1] &&
            next.from <= last->to + rounding)
            last->to = next.to;
        else if (next.to > next.from + rounding)
            spans->items[kept++] = next;
    }
    spans->count = kept;
}

static void mark_if_long(struct search *search, const struct solid_spans *chords, int64_t index)
{
    const int along = chords->axes[2];
    const struct solid_span *chord = &chords->items[index];
    if (chord->to - chord->from < (1 - HEAT_UNTOLD_CHANGE) * search->raster->spacing[along])
        return;
    struct box cells = cell_along(search->raster, chords, index, 0);
    cells.hi[along] = cell_along(search->raster, chords, index, 1).hi[along];
    cells = box_intersect(cells, search->window);
    for (; box_cells(cells) > 0; cells.lo[along]++)
        search->thick[box_cell_number(search->window, cells.lo[0], cells.lo[1], cells.lo[2])] =
            true;
}

static bool is_mine(const struct search *search, struct box cell)
{
    return box_cells(box_intersect(cell, search->grid->owned)) > 0;
}

static bool note_if_thin(struct search *search, struct box cell)
{
    const struct box near = box_intersect(box_grow(cell, search->grid->dims, NEAR), search->window);
    for (int64_t z = near.lo[2]; z < near.hi[2]; z++)
        for (int64_t y = near.lo[1]; y < near.hi[1]; y++)
            for (int64_t x = near.lo[0]; x < near.hi[0]; x++)
                if (search->thick[box_cell_number(search->window, x, y, z)])
                    return false;
    search->first =
        min64(search->first, cell_number(search->grid->shape, cell.lo[0], cell.lo[1], cell.lo[2]));
    return true;
}

/* A wire may pass between all rows. Its triangles give it away. */
static void search_triangles(struct search *search, const struct mesh *mesh)
{
    for (const struct triangle *each = mesh->triangles; each < mesh->triangles + mesh->count;
         each++) {
        double centre[3];
        for (int axis = 0; axis < 3; axis++)
            centre[axis] =
                (each->corner[0][axis] + each->corner[1][axis] + each->corner[2][axis]) / 3;
        const struct box cell = cell_holding(search->raster, centre);
        if (is_mine(search, cell))
            (void)note_if_thin(search, cell);
    }
}

static void search_along(struct search *search, const struct heat_regions *regions, int index,
                         int axis)
{
    pulse_beat();
    struct solid_spans chords = heat_region_spans(regions, index, search->window, axis);
    join_spans(&chords, RASTER_ROUNDING * search->raster->spacing[axis]);
    search->thick = memory_alloc(box_cells(search->window), sizeof *search->thick);
    for (int64_t chord = 0; chord < chords.count; chord++)
        mark_if_long(search, &chords, chord);
    for (int64_t chord = 0; chord < chords.count; chord++) {
        const struct box middle = cell_along(search->raster, &chords, chord, 0.5);
        if (is_mine(search, middle)) {
            search->chords[0]++;
            search->chords[1] += note_if_thin(search, middle);
        }
    }
    if (search->grid->dims == 3)
        search_triangles(search, &regions->items[index].mesh);
    free(search->thick);
    free(chords.items);
}

static void check_region(const struct heat_regions *regions, int index,
                         const struct grid_layout *grid)
{
    const struct box window =
        box_intersect(box_grow(heat_region_cells(regions, index), grid->dims, 1),
                      box_grow(grid->owned, grid->dims, NEAR));
    struct search search = {&regions->raster, grid, window, .first = INT64_MAX};
    for (int axis = 0; axis < grid->dims && box_cells(window) > 0; axis++)
        search_along(&search, regions, index, axis);
    reduce_sum_each(search.chords, LENGTH(search.chords));
    const int64_t first = reduce_min(search.first);
    if (first == INT64_MAX)
        return;

    const char *section = regions->items[index].section;
    const struct label place = heat_regions_place(regions, grid->shape, first);
    if (2 * search.chords[1] >= search.chords[0])
        input_refuse_section(regions->input, section,
                             "is mostly thinner than a cell, as at %s. Use finer cells, or a "
                             "thicker region.",
                             place.text);
    warn("a part of [%s] is thinner than a cell, as at %s, and so is lost, broken or too thick. "
         "Use finer cells.",
         section, place.text);
}

void heat_check_walls(const struct heat_regions *regions, const struct grid_layout *grid)
{
    for (int index = 0; index < regions->count; index++)
        if (regions->items[index].mesh.count > 0)
            check_region(regions, index, grid);
}
