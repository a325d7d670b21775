/* Which cells the regions take: those whose centres they hold. Nothing here communicates. */
#pragma once

#include "base/text.h"
#include "geometry/spans.h"
#include "grid/grid.h"
#include "workloads/heat/materials.h"

/* How much the cells may change a region's thickness, or the steps a time table, without a warning.
 */
#define HEAT_UNTOLD_CHANGE 0.02

struct heat_regions {
    const struct input *input;
    struct raster raster;
    int64_t shape[3]; /* the cells that they lie in, which weak scaling repeats */
    int count;
    struct heat_region {
        const char *section;
        double lo[3], hi[3];
        struct mesh mesh; /* without triangles for a box */
    } * items;
};

struct heat_regions heat_regions_read(const struct input *input, int dims, const double spacing[3],
                                      const int64_t shape[3]);
void heat_regions_destroy(struct heat_regions *regions);

/* A coordinate in cells, within the domain. `rounded` moves it between cells, as a region's face
 * is. */
double heat_regions_in_cells(const struct heat_regions *regions, int axis, double x, bool rounded);

/* Those of its bounding box, which may reach outside the grid. */
struct box heat_region_cells(const struct heat_regions *regions, int index);

/* Where the rows along an axis that pass through some cells run inside an STL region. */
struct solid_spans heat_region_spans(const struct heat_regions *regions, int index,
                                     struct box window, int axis);

/* For a message: the centre of the cell with this number, in a grid of this shape. */
struct label heat_regions_place(const struct heat_regions *regions, const int64_t shape[3],
                                int64_t number);

/* Refuse a region that is outside the grid, or too thin for its cells. */
void heat_regions_check(const struct heat_regions *regions);

/* The number of each cell's material, one layer of ghosts included, in the grid's layout. The
 * caller frees it. */
uint8_t *heat_regions_paint(const struct heat_regions *regions,
                            const struct heat_materials *materials, const struct grid *grid);
