/* Where the lines of a lattice run inside a closed surface.
 *
 * To learn which cells of a box have their centres in an STL solid:
 *
 *     struct mesh mesh = mesh_read(path, scale, offset);
 *     struct solid_spans spans = spans_find(&raster, &mesh, box, (int[]){1, 2, 0});
 *     for (int64_t index = 0; index < spans.count; index++)
 *         fill(box_intersect(span_sites(&spans, &raster, index), box));
 *     free(spans.items);
 *     mesh_destroy(&mesh);
 *
 * Refuse the input if spans.count is -1. No site's answer depends on the box, so each rank may ask
 * for its own. In 2-D, the box runs from 0 to 1 in z.
 *
 * Solids that overlap are one. A shell is a cavity if it lies wholly inside another, and does not
 * face the same way. In 2-D, the lattice lies in the middle of the surface's range of z. */
#pragma once

#include "box.h"
#include "geometry/mesh.h"
#include "geometry/raster.h"

enum { SPANS_MAX_CROSSINGS = 50000000 };

struct solid_span {
    int32_t line[2]; /* its sites on the first two axes */
    double from, to;
};

/* Sorted by line, and along each. The caller frees `items`. */
struct solid_spans {
    struct solid_span *items;
    int64_t count; /* -1 if the lines cross the surface too often */
    int axes[3];
};

/* On the lines along axes[2] that pass through `window`. They are not cut to it. */
struct solid_spans spans_find(const struct raster *raster, const struct mesh *mesh,
                              struct box window, const int axes[3]);

/* The sites of one span, which may be none. */
struct box span_sites(const struct solid_spans *spans, const struct raster *raster, int64_t index);

/* What a surface holds, as a few thousand lines sample it; in 2-D, its slice's area. It is 0 if
 * they cross it too often. */
double spans_volume(const struct mesh *mesh, int dims);
