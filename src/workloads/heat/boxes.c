#include "workloads/heat/boxes.h"

#include "base/memory.h"

#include <stdlib.h>

/* A spacing with few digits makes the domain longer than was meant, by up to this share. */
static const double SPACING_ROUNDING = 1e-3;

enum { OUTSIDE = -1, UNKNOWN = -2 };

/* In cells, within the domain. */
struct extent {
    double lo[3], hi[3];
};

/* By material, so the domain comes first. The caller frees them. */
static struct extent *extents_of(const struct heat_regions *regions, bool rounded)
{
    struct extent *all = memory_alloc(1 + regions->count, sizeof *all);
    for (int axis = 0; axis < 3; axis++)
        all->hi[axis] = (double)regions->shape[axis];
    for (int index = 0; index < regions->count; index++) {
        struct extent *own = &all[1 + index];
        *own = *all;
        for (int axis = 0; axis < regions->raster.dims; axis++) {
            own->lo[axis] =
                heat_regions_in_cells(regions, axis, regions->items[index].lo[axis], rounded);
            own->hi[axis] =
                heat_regions_in_cells(regions, axis, regions->items[index].hi[axis], rounded);
        }
    }
    return all;
}

static bool is_surface(const struct heat_regions *regions, int material)
{
    return material > 0 && regions->items[material - 1].mesh.count > 0;
}

static struct extent overlap_of(struct extent a, struct extent b)
{
    for (int axis = 0; axis < 3; axis++) {
        a.lo[axis] = fmax(a.lo[axis], b.lo[axis]);
        a.hi[axis] = fmin(a.hi[axis], b.hi[axis]);
    }
    return a;
}

static double volume_of(struct extent extent)
{
    double volume = 1;
    for (int axis = 0; axis < 3; axis++)
        volume *= fmax(extent.hi[axis] - extent.lo[axis], 0);
    return volume;
}

/* Of a piece, outside the boxes of the materials from `first` on. */
static double uncovered(const struct heat_regions *regions, const struct extent all[], int first,
                        struct extent piece)
{
    while (first <= regions->count &&
           (is_surface(regions, first) || volume_of(overlap_of(piece, all[first])) == 0))
        first++;
    if (first > regions->count)
        return volume_of(piece);
    const struct extent covered = overlap_of(piece, all[first]);
    double volume = 0;
    for (int axis = 0; axis < 3; axis++) {
        struct extent below = piece, above = piece;
        below.hi[axis] = piece.lo[axis] = covered.lo[axis];
        above.lo[axis] = piece.hi[axis] = covered.hi[axis];
        volume +=
            uncovered(regions, all, first + 1, below) + uncovered(regions, all, first + 1, above);
    }
    return volume;
}

double heat_boxes_true_share(const struct heat_regions *regions, int index)
{
    const int own = 1 + index;
    struct extent *exact = extents_of(regions, false), *rounded = extents_of(regions, true);
    const double cells = uncovered(regions, rounded, own + 1, rounded[own]);
    const double share = cells > 0 ? uncovered(regions, exact, own + 1, exact[own]) / cells : 1;
    free(exact);
    free(rounded);
    return share;
}

struct layers {
    const struct heat_regions *regions;
    const struct heat_materials *materials;
    const struct extent *all;
};

static int material_at(const struct layers *layers, const double point[3])
{
    for (int material = layers->regions->count; material >= 0; material--) {
        bool holds = true;
        for (int axis = 0; axis < 3; axis++)
            holds = holds && layers->all[material].lo[axis] <= point[axis] &&
                    point[axis] < layers->all[material].hi[axis];
        if (holds)
            return is_surface(layers->regions, material) ? UNKNOWN : material;
    }
    return OUTSIDE;
}

/* A background that was given no conductivity is not meant to be anywhere. */
static bool stands_out(const struct layers *layers, int own, int other)
{
    if (own < 0 || other == UNKNOWN || other == own)
        return false;
    const struct heat_material *items = layers->materials->items;
    const struct material *layer = &items[own].constant;
    return !isnan(layer->conductivity) &&
           (other == OUTSIDE || layer->kind != MATERIAL_SOLID ||
            layer->conductivity != items[other].constant.conductivity);
}

/* It is looked at in its middle, and at its edges and corners. */
static bool is_own_layer(const struct layers *layers, struct extent slab, int axis)
{
    const int across[2] = {(axis + 1) % 3, (axis + 2) % 3};
    bool found = false;
    for (int sample = 0; sample < 9 && !found; sample++) {
        double point[3];
        for (int other = 0; other < 2; other++) {
            const double lo = slab.lo[across[other]], width = slab.hi[across[other]] - lo;
            if (width < 1 - HEAT_UNTOLD_CHANGE)
                return false;
            point[across[other]] = lo + 0.5 + (width - 1) / 2 * (other ? sample / 3 : sample % 3);
        }
        point[axis] = (slab.lo[axis] + slab.hi[axis]) / 2;
        const int own = material_at(layers, point);
        point[axis] = slab.lo[axis] - HEAT_UNTOLD_CHANGE;
        const int below = material_at(layers, point);
        point[axis] = slab.hi[axis] + HEAT_UNTOLD_CHANGE;
        found =
            stands_out(layers, own, below) && stands_out(layers, own, material_at(layers, point));
    }
    return found;
}

/* Between a face of one material's box and a higher face of another's. One warning is enough. */
static void check_between(const struct layers *layers, int low, int high, int axis, bool *warned)
{
    const struct heat_regions *regions = layers->regions;
    const struct extent *all = layers->all;
    const char *section = layers->materials->items[max64(low, high)].section;
    const double spacing = regions->raster.spacing[axis], end = all->hi[axis];
    struct extent slab = overlap_of(all[low], all[high]);
    for (int sides = 0; sides < 4; sides++) {
        slab.lo[axis] = sides % 2 ? all[low].hi[axis] : all[low].lo[axis];
        slab.hi[axis] = sides / 2 ? all[high].hi[axis] : all[high].lo[axis];
        const double thickness = slab.hi[axis] - slab.lo[axis];
        const double from = slab.lo[axis] * spacing, to = slab.hi[axis] * spacing;
        if (thickness <= HEAT_UNTOLD_CHANGE ||
            (slab.hi[axis] == end && thickness < fmin(SPACING_ROUNDING * end, 0.5)) ||
            !is_own_layer(layers, slab, axis))
            continue;
        if (thickness < 1 - HEAT_UNTOLD_CHANGE)
            input_refuse_section(
                regions->input, section,
                "leaves a layer that is thinner than a cell: in %c from %g to %g, "
                "where the spacing is %g. Use finer cells, or make the faces meet.",
                'x' + axis, from, to, spacing);
        const double cells = heat_regions_in_cells(regions, axis, to, true) -
                             heat_regions_in_cells(regions, axis, from, true);
        if (*warned || fabs(cells - thickness) <= HEAT_UNTOLD_CHANGE * thickness)
            continue;
        warn("[%s] leaves a layer that is %g thick in %c, and its cells make that %g. Choose a "
             "spacing that puts its faces between cells.",
             section, to - from, 'x' + axis, cells * spacing);
        *warned = true;
    }
}

void heat_boxes_check_layers(const struct heat_regions *regions,
                             const struct heat_materials *materials)
{
    struct extent *all = extents_of(regions, false);
    bool warned = false;
    for (int low = 0; low <= regions->count; low++)
        for (int high = 0; high <= regions->count; high++)
            for (int axis = 0; axis < regions->raster.dims && low != high; axis++)
                check_between(&(struct layers){regions, materials, all}, low, high, axis, &warned);
    free(all);
}
