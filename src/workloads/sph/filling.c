/* A surface takes the sites whose centres it holds. Where it is thin, those leave two kinds of gap,
 * which further sites plug.
 *
 * A leak is a link, from one site to the next along an axis, that passes through the solid and has
 * both ends open. A seam is where solid sites touch only at an edge, so that a particle can squeeze
 * between them. At a corner neither does harm, as the fluid can go round just as well. */
#include "workloads/sph/filling.h"

#include "base/memory.h"
#include "geometry/spans.h"

#include <stdlib.h>

struct leak {
    struct site end; /* the link comes from the site before it */
    int axis;
    bool nearer_the_start, has_way_round;
};

struct filling {
    struct shape *shape;
    const struct scene *scene;
    struct box window;
    struct leak *leaks;
    struct solid_run *plugs;
    int64_t leak_count, plug_count;
};

/* ---- Runs ---- */

static int compare_runs(const void *first, const void *second)
{
    return run_order(first, second);
}

static void take_runs(struct filling *filling, const struct solid_spans *spans)
{
    const struct raster raster = scene_raster(filling->scene);
    struct shape *shape = filling->shape;
    const int along = spans->axes[2];
    shape->runs = memory_alloc(spans->count + 1, sizeof *shape->runs);
    for (int64_t index = 0; index < spans->count; index++) {
        const int32_t *line = spans->items[index].line;
        const struct box sites = box_intersect(span_sites(spans, &raster, index), filling->window);
        if (box_cells(sites) > 0)
            shape->runs[shape->run_count++] = (struct solid_run){
                line[0], line[1], (int32_t)sites.lo[along], (int32_t)sites.hi[along]};
    }
}

static void plug(struct filling *filling, struct site site)
{
    filling->plugs = memory_grow(filling->plugs, filling->plug_count, sizeof *filling->plugs);
    filling->plugs[filling->plug_count++] = run_at(filling->scene->wide, site.at);
}

static void take_plugs(struct filling *filling)
{
    struct shape *shape = filling->shape;
    const int64_t count = shape->run_count + filling->plug_count;
    if (filling->plug_count == 0)
        return;
    struct solid_run *runs = shape->runs = memory_resize(shape->runs, count, sizeof *runs);
    while (filling->plug_count > 0)
        runs[shape->run_count++] = filling->plugs[--filling->plug_count];
    qsort(runs, (size_t)count, sizeof *runs, compare_runs);
    struct solid_run *last = runs;
    for (const struct solid_run *run = runs + 1; run < runs + count; run++)
        if (last->slab == run->slab && last->row == run->row && last->end >= run->first)
            last->end = run->end;
        else
            *++last = *run;
    shape->run_count = last + 1 - runs;
    free(filling->plugs);
    filling->plugs = NULL;
}

static bool is_open(const struct filling *filling, struct site site)
{
    return sites_hold(filling->window, site.at) &&
           !shape_holds(filling->shape, filling->scene->wide, site.at);
}

/* ---- Leaks ---- */

/* The runs have the last word on what is solid: lines along other axes round differently where a
 * face goes through the centres of sites. So a span that seems to hold a site or two may leak. */
static void note_leak(struct filling *filling, const struct solid_span *span, const int axes[3])
{
    const struct scene *scene = filling->scene;
    struct site end;
    const int along = axes[2];
    end.at[axes[0]] = span->line[0];
    end.at[axes[1]] = span->line[1];
    end.at[along] = scene_site_from(scene, along, span->from);
    const int64_t held = scene_site_from(scene, along, span->to) - end.at[along];
    for (int64_t site = -1; site <= held; site++)
        if (held > 2 || !is_open(filling, site_moved(end, along, site)))
            return;
    filling->leaks = memory_grow(filling->leaks, filling->leak_count, sizeof *filling->leaks);
    const int64_t nearest = scene_site_holding(scene, along, (span->from + span->to) / 2);
    filling->leaks[filling->leak_count++] =
        (struct leak){.end = end, .axis = along, .nearer_the_start = nearest < end.at[along]};
}

static int compare_leaks(const void *first, const void *second)
{
    const struct leak *a = first, *b = second;
    for (int axis = 0; axis < 3; axis++)
        if (a->end.at[axis] != b->end.at[axis])
            return a->end.at[axis] < b->end.at[axis] ? -1 : 1;
    return a->axis - b->axis;
}

static const struct leak *leak_at(const struct filling *filling, struct site end, int axis)
{
    return bsearch(&(struct leak){.end = end, .axis = axis}, filling->leaks,
                   (size_t)filling->leak_count, sizeof *filling->leaks, compare_leaks);
}

/* Whether a step of 1 or -1 from an open site stays clear of the solid. */
static bool can_step(const struct filling *filling, struct site from, int axis, int step)
{
    const struct site to = site_moved(from, axis, step);
    return is_open(filling, to) && !leak_at(filling, step > 0 ? to : from, axis);
}

/* One step to a side, along, and back. */
static bool has_way_round(const struct filling *filling, const struct leak *leak)
{
    const struct site start = site_moved(leak->end, leak->axis, -1);
    for (int axis = 0; axis < filling->scene->dims; axis++)
        for (int step = -1; step <= 1 && axis != leak->axis; step += 2)
            if (can_step(filling, start, axis, step) && can_step(filling, leak->end, axis, step) &&
                can_step(filling, site_moved(start, axis, step), leak->axis, 1))
                return true;
    return false;
}

/* There is a way round the rim of a wall too, but a wall goes on next to it. */
static bool is_in_a_wall(const struct filling *filling, const struct leak *leak)
{
    for (int near = 0; near < 3 * 27; near++) {
        struct site end = leak->end;
        for (int axis = 0, digits = near; axis < 3; axis++, digits /= 3)
            end.at[axis] += digits % 3 - 1;
        const struct leak *other = leak_at(filling, end, near / 27);
        if (other && !other->has_way_round)
            return true;
    }
    return false;
}

static void close_leaks(struct filling *filling)
{
    struct leak *leaks = filling->leaks, *end = leaks + filling->leak_count;
    qsort(leaks, (size_t)filling->leak_count, sizeof *leaks, compare_leaks);
    for (struct leak *leak = leaks; leak < end; leak++)
        leak->has_way_round = has_way_round(filling, leak);
    for (const struct leak *leak = leaks; leak < end; leak++)
        if (!leak->has_way_round || is_in_a_wall(filling, leak))
            plug(filling, site_moved(leak->end, leak->axis, -leak->nearer_the_start));
    take_plugs(filling);
}

/* ---- Seams ---- */

/* Whether a solid site is the corner of a solid square, which goes on by these steps. A wall that
 * is thin enough to have seams has no such square. */
static bool is_thick(const struct filling *filling, struct site corner, const int axes[2],
                     int first, int second)
{
    const struct site next = site_moved(corner, axes[0], first);
    return !is_open(filling, next) && !is_open(filling, site_moved(next, axes[1], second)) &&
           !is_open(filling, site_moved(corner, axes[1], second));
}

/* In the two squares of sites that go from a solid one up `axis`, and either way `across`. */
static void plug_seams_at(struct filling *filling, struct site solid, int axis, int across)
{
    const int third = 3 - axis - across;
    const struct site next = site_moved(solid, axis, 1);
    for (int step = -1; step <= 1; step += 2) {
        const struct site beside = site_moved(solid, across, step);
        const struct site opposite = site_moved(next, across, step);
        bool seam =
            is_open(filling, beside) && is_open(filling, next) && !is_open(filling, opposite);
        for (int side = -1; side <= 1 && seam; side += 2)
            seam = !(is_open(filling, site_moved(beside, third, side)) &&
                     is_open(filling, site_moved(next, third, side)) &&
                     (is_open(filling, site_moved(solid, third, side)) ||
                      is_open(filling, site_moved(opposite, third, side))));
        const int axes[2] = {axis, across};
        if (seam && !(is_thick(filling, solid, axes, -1, -step) &&
                      is_thick(filling, opposite, axes, 1, step)))
            plug(filling, next);
    }
}

static void close_seams(struct filling *filling)
{
    const struct scene *scene = filling->scene;
    const struct shape *shape = filling->shape;
    const int along = scene->along, wide = scene->wide;
    for (const struct solid_run *run = shape->runs; run < shape->runs + shape->run_count; run++) {
        const struct box sites = scene_run_sites(scene, run);
        struct site site = {{sites.lo[0], sites.lo[1], sites.lo[2]}};
        for (; site.at[along] < run->end; site.at[along]++) {
            const struct site next = site_moved(site, wide, 1);
            if (shape_holds(shape, wide, next.at)) {
                site.at[along] = shape_run_from(shape, wide, next.at)->end - 1;
                continue;
            }
            plug_seams_at(filling, site, wide, along);
            plug_seams_at(filling, site, wide, 2);
        }
        site.at[along] = run->end - 1;
        plug_seams_at(filling, site, along, 2);
    }
    take_plugs(filling);
}

bool filling_take(struct shape *shape, const struct scene *scene, const struct mesh *mesh,
                  struct box window, bool watertight)
{
    struct filling filling = {.shape = shape, .scene = scene, .window = window};
    const struct raster raster = scene_raster(scene);
    shape->sites = window;
    bool fits = true;
    for (int turn = 0; turn < (watertight ? scene->dims : 1) && fits; turn++) {
        const int along = (scene->along + turn) % scene->dims;
        const int first = along == scene->wide ? scene->along : scene->wide;
        const struct solid_spans spans =
            spans_find(&raster, mesh, window, (int[]){first, 3 - along - first, along});
        fits = spans.count >= 0;
        if (fits && along == scene->along)
            take_runs(&filling, &spans);
        for (int64_t index = 0; index < spans.count && watertight; index++)
            note_leak(&filling, &spans.items[index], spans.axes);
        free(spans.items);
    }
    if (fits && filling.leak_count > 0)
        close_leaks(&filling);
    if (fits && watertight)
        close_seams(&filling);
    free(filling.leaks);

    shape->sites = (struct box){0};
    for (int64_t index = 0; index < shape->run_count; index++)
        shape->sites = sites_around(shape->sites, scene_run_sites(scene, &shape->runs[index]));
    return fits;
}
