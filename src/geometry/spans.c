#include "geometry/spans.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct crossing {
    int32_t line[2];
    double at;
    int32_t shell, way;
};

struct finder {
    const struct raster *raster;
    const struct mesh *mesh;
    struct box window;
    int along, axes[2];
    struct crossing *crossings;
    int64_t count;

    /* On the way along a line: the shells that it is in, the largest first. */
    int32_t *entered, entered_count;
    int32_t *depth; /* in each shell: the crossings one way less those the other way */
    bool *exposed;  /* of each shell: it holds a site that no larger one does */
};

/* ---- Crossing the triangles ---- */

/* Whether the way from a to b rises (1) or falls (-1) through a plane, and where. An end on the
 * plane counts as below it, and the lower end goes first. So two triangles agree to the bit on the
 * edge that they share, and a slice of a closed surface is closed. */
static int meets(const double a[3], const double b[3], int axis, double at, double point[3])
{
    if ((a[axis] <= at) == (b[axis] <= at))
        return 0;
    const double *low = a[axis] <= at ? a : b, *high = a[axis] <= at ? b : a;
    const double share = (at - low[axis]) / (high[axis] - low[axis]);
    for (int other = 0; other < 3; other++)
        point[other] = low[other] + share * (high[other] - low[other]);
    return low == a ? 1 : -1;
}

static double plane_at(const struct finder *finder, int axis, int64_t site)
{
    return axis < finder->raster->dims ? raster_centre(finder->raster, axis, site)
                                       : (finder->mesh->lo[axis] + finder->mesh->hi[axis]) / 2;
}

/* The planes of sites that may pass between some points: from range[0] up to range[1]. */
static void planes_between(const struct finder *finder, int axis, const double *a, const double *b,
                           const double *c, int64_t range[2])
{
    const struct raster *raster = finder->raster;
    range[0] = finder->window.lo[axis];
    range[1] = finder->window.hi[axis];
    if (axis < raster->dims) {
        const double lo = fmin(a[axis], fmin(b[axis], c[axis]));
        const double hi = fmax(a[axis], fmax(b[axis], c[axis]));
        range[0] = max64(range[0], raster_site_from(raster, axis, lo) - 1);
        range[1] = min64(range[1], raster_site_from(raster, axis, hi) + 1);
    }
}

static void cross_segment(struct finder *finder, const double from[3], const double to[3],
                          int64_t slice, int32_t shell)
{
    const int axis = finder->axes[1];
    int64_t range[2];
    planes_between(finder, axis, from, to, to, range);
    for (int64_t site = range[0]; site < range[1]; site++) {
        double point[3];
        const int way = meets(from, to, axis, plane_at(finder, axis, site), point);
        if (way == 0)
            continue;
        finder->crossings =
            memory_grow(finder->crossings, finder->count, sizeof *finder->crossings);
        finder->crossings[finder->count++] =
            (struct crossing){{(int32_t)slice, (int32_t)site}, point[finder->along], shell, way};
    }
}

static void cross_triangle(struct finder *finder, int64_t index)
{
    const struct triangle *triangle = &finder->mesh->triangles[index];
    const int axis = finder->axes[0];
    int64_t range[2];
    planes_between(finder, axis, triangle->corner[0], triangle->corner[1], triangle->corner[2],
                   range);
    for (int64_t site = range[0]; site < range[1] && finder->count <= SPANS_MAX_CROSSINGS; site++) {
        double point[3], ends[2][3] = {0};
        bool cut = false;
        for (int corner = 0; corner < 3; corner++) {
            const int way = meets(triangle->corner[corner], triangle->corner[(corner + 1) % 3],
                                  axis, plane_at(finder, axis, site), point);
            if (way != 0)
                memcpy(ends[way > 0], point, sizeof point);
            cut = cut || way != 0;
        }
        if (cut)
            cross_segment(finder, ends[0], ends[1], site, finder->mesh->shell_of[index]);
    }
}

static int compare_crossings(const void *first, const void *second)
{
    const struct crossing *a = first, *b = second;
    for (int index = 0; index < 2; index++)
        if (a->line[index] != b->line[index])
            return a->line[index] < b->line[index] ? -1 : 1;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return a->shell != b->shell ? a->shell - b->shell : a->way - b->way;
}

/* ---- Following the lines. Each leaves every shell that it enters. ---- */

/* Where triangles are out of step, their ways mean nothing, and only their number counts. */
static void pass(struct finder *finder, const struct crossing *crossing)
{
    const struct shell *shells = finder->mesh->shells, *shell = &shells[crossing->shell];
    int32_t *depth = &finder->depth[crossing->shell], *entered = finder->entered;
    const bool enters = *depth == 0;
    *depth = shell->in_step ? *depth + crossing->way : enters;
    if (enters) {
        int32_t place = finder->entered_count++;
        for (; place > 0 && shells[entered[place - 1]].size < shell->size; place--)
            entered[place] = entered[place - 1];
        entered[place] = crossing->shell;
    } else if (*depth == 0) {
        int32_t kept = 0;
        for (int32_t place = 0; place < finder->entered_count; place++)
            if (entered[place] != crossing->shell)
                entered[kept++] = entered[place];
        finder->entered_count = kept;
    }
}

static void find_exposed(struct finder *finder)
{
    for (int64_t index = 0; index < finder->count; index++) {
        const struct crossing *crossing = &finder->crossings[index];
        pass(finder, crossing);
        if (finder->entered_count > 0 &&
            raster_site_from(finder->raster, finder->along, crossing[0].at) <
                raster_site_from(finder->raster, finder->along, crossing[1].at))
            finder->exposed[finder->entered[0]] = true;
    }
}

/* A mirrored part faces inward as a whole, so the outermost shell says which way is out. One that
 * faces no clear way undoes what is around it. */
static bool is_in_solid(const struct finder *finder)
{
    const struct shell *shells = finder->mesh->shells;
    if (finder->entered_count == 0)
        return false;
    const int out = shells[finder->entered[0]].facing < 0 ? -1 : 1;
    int solids = 1;
    for (int32_t place = 1; place < finder->entered_count; place++) {
        const int32_t shell = finder->entered[place];
        const int facing = shells[shell].facing;
        solids += finder->exposed[shell] || (facing == 0 ? solids <= 0 : facing == out) ? 1 : -1;
    }
    return solids > 0;
}

static struct solid_spans follow_lines(struct finder *finder)
{
    const int64_t shells = finder->mesh->shell_count;
    struct solid_spans spans = {.items = memory_alloc(finder->count, sizeof *spans.items)};
    finder->entered = memory_alloc(shells, sizeof *finder->entered);
    finder->depth = memory_alloc(shells, sizeof *finder->depth);
    finder->exposed = memory_alloc(shells, sizeof *finder->exposed);
    if (finder->count > 0)
        qsort(finder->crossings, (size_t)finder->count, sizeof *finder->crossings,
              compare_crossings);
    find_exposed(finder);
    for (int64_t index = 0; index < finder->count; index++) {
        const struct crossing *crossing = &finder->crossings[index];
        pass(finder, crossing);
        if (is_in_solid(finder))
            spans.items[spans.count++] = (struct solid_span){
                {crossing->line[0], crossing->line[1]}, crossing[0].at, crossing[1].at};
    }
    free(finder->entered);
    free(finder->depth);
    free(finder->exposed);
    return spans;
}

struct solid_spans spans_find(const struct raster *raster, const struct mesh *mesh,
                              struct box window, const int axes[3])
{
    struct finder finder = {.raster = raster,
                            .mesh = mesh,
                            .window = window,
                            .along = axes[2],
                            .axes = {axes[0], axes[1]}};
    for (int64_t index = 0; index < mesh->count; index++)
        cross_triangle(&finder, index);
    struct solid_spans spans = finder.count > SPANS_MAX_CROSSINGS
                                   ? (struct solid_spans){.count = -1}
                                   : follow_lines(&finder);
    memcpy(spans.axes, axes, sizeof spans.axes);
    free(finder.crossings);
    return spans;
}

struct box span_sites(const struct solid_spans *spans, const struct raster *raster, int64_t index)
{
    const struct solid_span *span = &spans->items[index];
    const int along = spans->axes[2];
    struct box sites;
    for (int other = 0; other < 2; other++) {
        sites.lo[spans->axes[other]] = span->line[other];
        sites.hi[spans->axes[other]] = span->line[other] + 1;
    }
    sites.lo[along] = raster_site_from(raster, along, span->from);
    sites.hi[along] = raster_site_from(raster, along, span->to);
    return sites;
}

double spans_volume(const struct mesh *mesh, int dims)
{
    const int64_t lines = dims == 2 ? 4096 : 128;
    const struct box window = {{0, 0, 0}, {lines, lines, dims == 2 ? 1 : lines}};
    struct raster raster = {.dims = dims, .spacing = {1, 1, 1}};
    for (int axis = 0; axis < dims; axis++) {
        raster.lo[axis] = mesh->lo[axis];
        raster.spacing[axis] = (mesh->hi[axis] - mesh->lo[axis]) / (double)lines;
        if (raster.spacing[axis] == 0)
            return 0;
    }
    const struct solid_spans spans = spans_find(&raster, mesh, window, (int[]){1, 2, 0});
    double length = 0;
    for (int64_t index = 0; index < spans.count; index++)
        length += spans.items[index].to - spans.items[index].from;
    free(spans.items);
    return length * raster.spacing[1] * raster.spacing[2];
}
