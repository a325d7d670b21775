/* A link joins two sites that are next to each other along an axis. Where a link passes through a
 * solid that holds neither of its ends, the lattice has a leak. At a corner that does no harm, as
 * the fluid can go round just as well. Elsewhere it is a thin wall, which takes the nearer end. */
#include "workloads/sph/solid.h"

#include "base/memory.h"
#include "workloads/sph/spans.h"

#include <stdlib.h>

/* It leads to `site` from the one before it along `axis`. */
struct link {
    int64_t site[3];
    int axis;
};

struct leak {
    int64_t number; /* of the link */
    struct link link;
    bool nearer_the_start, has_way_round;
};

struct filling {
    struct obstacle *obstacle;
    const struct scene *scene;
    struct box window;
    int64_t *crossed, crossed_count; /* the numbers of the links that meet the surface */
    struct leak *leaks;
    int64_t leak_count, leak_room;
};

/* ---- Runs ---- */

static struct solid_run run_at(const struct scene *scene, const int64_t site[3])
{
    const int32_t first = (int32_t)site[scene->along];
    return (struct solid_run){(int32_t)site[scene->wide], (int32_t)site[2], first, first + 1};
}

static int compare_runs(const void *first, const void *second)
{
    const struct solid_run *a = first, *b = second;
    return a->slab != b->slab ? a->slab - b->slab
           : a->row != b->row ? a->row - b->row
                              : a->end - b->end;
}

const struct solid_run *solid_run_from(const struct obstacle *obstacle, const struct scene *scene,
                                       const int64_t site[3])
{
    const struct solid_run wanted = run_at(scene, site);
    int64_t first = 0, end = obstacle->run_count;
    while (first < end) {
        const int64_t middle = (first + end) / 2;
        if (compare_runs(&obstacle->runs[middle], &wanted) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return &obstacle->runs[first];
}

bool solid_holds(const struct obstacle *obstacle, const struct scene *scene, const int64_t site[3])
{
    if (!sites_hold(obstacle->sites, site))
        return false;
    if (!obstacle->runs)
        return true;
    const struct solid_run *run = solid_run_from(obstacle, scene, site);
    return run < obstacle->runs + obstacle->run_count &&
           sites_hold(scene_run_sites(scene, run), site);
}

static void take_runs(struct filling *filling, const struct spans *spans)
{
    const struct scene *scene = filling->scene;
    struct obstacle *obstacle = filling->obstacle;
    const int along = scene->along;
    obstacle->runs = memory_alloc(spans->count + 1, sizeof *obstacle->runs);
    for (const struct span *span = spans->items; span < spans->items + spans->count; span++) {
        const int64_t first =
            max64(scene_site_from(scene, along, span->from), filling->window.lo[along]);
        const int64_t end =
            min64(scene_site_from(scene, along, span->to), filling->window.hi[along]);
        if (first < end)
            obstacle->runs[obstacle->run_count++] =
                (struct solid_run){span->line[0], span->line[1], (int32_t)first, (int32_t)end};
    }
}

/* ---- Leaks ---- */

/* -1 for a link that leaves the window. */
static int64_t number_of(const struct filling *filling, struct link link)
{
    struct box ends = filling->window;
    ends.lo[link.axis]++;
    return sites_hold(ends, link.site)
               ? 3 * box_cell_number(ends, link.site[0], link.site[1], link.site[2]) + link.axis
               : -1;
}

static struct link moved(struct link link, int axis, int64_t sites)
{
    link.site[axis] += sites;
    return link;
}

/* Also of leaks, which start with their numbers. */
static int compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* The runs have the last word on what is solid: lines along other axes round differently where a
 * face goes through the centres of sites. */
static void follow_span(struct filling *filling, const struct span *span, int along)
{
    const struct scene *scene = filling->scene;
    struct link link = {.axis = along};
    int axes[2];
    spans_axes(scene, along, axes);
    link.site[axes[0]] = span->line[0];
    link.site[axes[1]] = span->line[1];
    link.site[along] = scene_site_from(scene, along, span->from);
    const int64_t held = scene_site_from(scene, along, span->to) - link.site[along];
    const int64_t number = number_of(filling, link);
    filling->crossed[filling->crossed_count++] = number;
    filling->crossed[filling->crossed_count++] = number_of(filling, moved(link, along, held));

    bool leaks = number >= 0 && held <= 2;
    for (int64_t site = -1; site <= held && leaks; site++)
        leaks = !solid_holds(filling->obstacle, scene, moved(link, along, site).site);
    if (!leaks)
        return;
    if (filling->leak_count == filling->leak_room)
        filling->leaks =
            memory_resize(filling->leaks, filling->leak_room *= 2, sizeof *filling->leaks);
    filling->leaks[filling->leak_count++] = (struct leak){
        .number = number,
        .link = link,
        .nearer_the_start =
            scene_site_holding(scene, along, (span->from + span->to) / 2) < link.site[along]};
}

static bool is_clear(const struct filling *filling, struct link link)
{
    const int64_t number = number_of(filling, link);
    return number >= 0 && !bsearch(&number, filling->crossed, (size_t)filling->crossed_count,
                                   sizeof number, compare_numbers);
}

/* One step to a side, along, and back. */
static bool has_way_round(const struct filling *filling, struct link link)
{
    bool found = false;
    for (int side = 0; side < 2 * filling->scene->dims && !found; side++) {
        const int axis = side / 2, upward = side % 2;
        struct link back = moved(link, axis, upward);
        back.axis = axis;
        found = axis != link.axis && is_clear(filling, moved(back, link.axis, -1)) &&
                is_clear(filling, moved(link, axis, upward ? 1 : -1)) && is_clear(filling, back);
    }
    return found;
}

/* There is a way round the rim of a wall too, but a wall goes on next to it. */
static bool is_in_a_wall(const struct filling *filling, const struct leak *leak)
{
    bool found = !leak->has_way_round;
    for (int near = 0; near < 3 * 27 && !found; near++) {
        struct link link = {.axis = near / 27};
        for (int axis = 0, digits = near; axis < 3; axis++, digits /= 3)
            link.site[axis] = leak->link.site[axis] + digits % 3 - 1;
        const int64_t number = number_of(filling, link);
        const struct leak *other = bsearch(&number, filling->leaks, (size_t)filling->leak_count,
                                           sizeof *other, compare_numbers);
        found = other && !other->has_way_round;
    }
    return found;
}

static void close_walls(struct filling *filling)
{
    struct obstacle *obstacle = filling->obstacle;
    struct leak *leaks = filling->leaks, *end = leaks + filling->leak_count;
    qsort(filling->crossed, (size_t)filling->crossed_count, sizeof(int64_t), compare_numbers);
    qsort(leaks, (size_t)filling->leak_count, sizeof *leaks, compare_numbers);
    for (struct leak *leak = leaks; leak < end; leak++)
        leak->has_way_round = has_way_round(filling, leak->link);

    obstacle->runs = memory_resize(obstacle->runs, obstacle->run_count + filling->leak_count + 1,
                                   sizeof *obstacle->runs);
    struct solid_run *plugs = obstacle->runs + obstacle->run_count;
    int64_t count = 0, joined = 0;
    for (const struct leak *leak = leaks; leak < end; leak++)
        if (is_in_a_wall(filling, leak))
            plugs[count++] = run_at(
                filling->scene, moved(leak->link, leak->link.axis, -leak->nearer_the_start).site);
    qsort(plugs, (size_t)count, sizeof *plugs, compare_runs);
    for (int64_t index = 0; index < count; index++) {
        const struct solid_run plug = plugs[index];
        struct solid_run *last = &plugs[max64(joined - 1, 0)];
        if (joined > 0 && last->slab == plug.slab && last->row == plug.row &&
            last->end >= plug.first)
            last->end = plug.end;
        else
            plugs[joined++] = plug;
    }
    obstacle->run_count += joined;
    qsort(obstacle->runs, (size_t)obstacle->run_count, sizeof *plugs, compare_runs);
}

bool solid_fill(struct obstacle *obstacle, const struct scene *scene, const struct mesh *mesh,
                struct box window)
{
    struct filling filling = {
        .obstacle = obstacle, .scene = scene, .window = window, .leak_room = 64};
    filling.leaks = memory_alloc(filling.leak_room, sizeof *filling.leaks);
    obstacle->sites = window;
    bool fits = true;
    for (int turn = 0; turn < scene->dims && fits; turn++) {
        const int along = (scene->along + turn) % scene->dims;
        const struct spans spans = spans_find(scene, mesh, window, along);
        fits = spans.count >= 0;
        if (fits && along == scene->along)
            take_runs(&filling, &spans);
        filling.crossed = memory_resize(
            filling.crossed, filling.crossed_count + 2 * max64(spans.count, 1), sizeof(int64_t));
        for (int64_t index = 0; index < spans.count; index++)
            follow_span(&filling, &spans.items[index], along);
        free(spans.items);
    }
    if (fits && filling.leak_count > 0)
        close_walls(&filling);
    free(filling.crossed);
    free(filling.leaks);

    obstacle->sites = (struct box){0};
    for (int64_t index = 0; index < obstacle->run_count; index++)
        obstacle->sites =
            sites_around(obstacle->sites, scene_run_sites(scene, &obstacle->runs[index]));
    return fits;
}
