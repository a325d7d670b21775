/* A probe sees the cells that fluid can flow to from its own, and not those behind a thin wall. */
#include "workloads/sph/gauge.h"

#include "base/memory.h"
#include "workloads/sph/obstacles.h"

#include <stdlib.h>

/* A height probe takes a column of sites that is a spacing further off only if this many more of
 * them are open. So it steps off a pier, but not down a beach. */
static const double SITES_PER_SPACING = 4;

/* In spacings: a face lies no further from an open site. */
static const double FURTHEST_COLUMN = 1.000001;

enum cell { CELL_HIDDEN, CELL_SOLID, CELL_SEEN };

struct gauge {
    const struct scene *scene;
    const struct sph_physics *physics;
    const struct sph_probe *probe;
    int axes; /* along which distances count */
    struct box sites;
    enum cell *cells;
};

static struct site site_in(struct box sites, int64_t number)
{
    const struct box one = box_tile(sites, (const int64_t[3]){1, 1, 1}, number);
    return (struct site){{one.lo[0], one.lo[1], one.lo[2]}};
}

static int64_t number_of(const struct gauge *gauge, struct site site)
{
    return box_cell_number(gauge->sites, site.at[0], site.at[1], site.at[2]);
}

static double offset_of(const struct gauge *gauge, struct site site, int axis)
{
    return fabs(scene_centre(gauge->scene, axis, site.at[axis]) - gauge->probe->at[axis]);
}

static double distance_of(const struct gauge *gauge, struct site site)
{
    double distance = 0;
    for (int axis = 0; axis < gauge->axes; axis++)
        distance = hypot(distance, offset_of(gauge, site, axis));
    return distance;
}

/* Of a periodic tank, a probe sees each particle once, at its nearest image. */
static struct box sites_in_reach(const struct gauge *gauge)
{
    const struct scene *scene = gauge->scene;
    struct box sites = {{0, 0, 0}, {1, 1, 1}};
    sites.hi[scene->up] = scene->top + scene->open;
    for (int axis = 0; axis < gauge->axes; axis++) {
        const double at = gauge->probe->at[axis];
        const int64_t period = scene->inner[axis] * (axis == scene->wide ? scene->copies : 1);
        const int64_t width =
            min64(2 * scene->layers + 2, scene->periodic[axis] ? period : INT64_MAX);
        sites.lo[axis] =
            scene_site_from(scene, axis, at - (double)width / 2 * scene->spacing[axis]);
        sites.hi[axis] = sites.lo[axis] + width;
    }
    return sites;
}

static struct gauge gauge_create(const struct scene *scene, const struct sph_physics *physics,
                                 const struct sph_probe *probe)
{
    struct gauge gauge = {.scene = scene,
                          .physics = physics,
                          .probe = probe,
                          .axes = scene->dims - (probe->kind == SPH_PROBE_HEIGHT)};
    gauge.sites = sites_in_reach(&gauge);
    gauge.cells = memory_alloc(box_cells(gauge.sites), sizeof *gauge.cells);
    for (int64_t cell = 0; cell < box_cells(gauge.sites); cell++)
        if (!obstacles_leave_open(scene, site_in(gauge.sites, cell).at))
            gauge.cells[cell] = CELL_SOLID;
    return gauge;
}

/* Mark what is seen from a site, along the axes that count, and return its weight. */
static double flood(struct gauge *gauge, struct site from)
{
    int64_t room = 1, waiting = 0;
    for (int axis = 0; axis < gauge->axes; axis++)
        room *= 2 * box_size(gauge->sites, axis);
    struct site *sites = memory_alloc(room, sizeof *sites);
    double weight = 0;
    for (sites[waiting++] = from; waiting > 0;) {
        const struct site site = sites[--waiting];
        if (!sites_hold(gauge->sites, site.at) ||
            gauge->cells[number_of(gauge, site)] != CELL_HIDDEN)
            continue;
        gauge->cells[number_of(gauge, site)] = CELL_SEEN;
        weight += sph_gauge_weight(gauge->physics, distance_of(gauge, site));
        for (int side = 0; side < 2 * gauge->axes; side++)
            sites[waiting++] = site_moved(site, side / 2, side % 2 ? 1 : -1);
    }
    free(sites);
    return weight;
}

/* The number of the nearest cell within the kernel that is not solid, or -1. */
static int64_t nearest_open_cell(const struct gauge *gauge)
{
    int64_t nearest = -1;
    double least = 2 * gauge->physics->smoothing;
    for (int64_t cell = 0; cell < box_cells(gauge->sites); cell++) {
        const double distance = distance_of(gauge, site_in(gauge->sites, cell));
        if (gauge->cells[cell] != CELL_SOLID && distance < least) {
            least = distance;
            nearest = cell;
        }
    }
    return nearest;
}

/* The number of the lowest cell of a height probe's column. A probe on a face is in the fluid,
 * though the lattice may have moved the face past it. */
static int64_t choose_column(const struct gauge *gauge, int64_t per_layer)
{
    const double *spacing = gauge->scene->spacing;
    int64_t best = 0;
    double least = INFINITY;
    for (int64_t column = 0; column < per_layer; column++) {
        const struct site site = site_in(gauge->sites, column);
        double cost = SITES_PER_SPACING * distance_of(gauge, site) / spacing[0];
        for (int axis = 0; axis < gauge->axes; axis++)
            cost += offset_of(gauge, site, axis) > FURTHEST_COLUMN * spacing[axis] ? INFINITY : 0;
        for (int64_t cell = column; cell < box_cells(gauge->sites); cell += per_layer)
            cost += gauge->cells[cell] == CELL_SOLID;
        if (cost < least) {
            least = cost;
            best = column;
        }
    }
    return best;
}

bool gauge_can_get_wet(const struct scene *scene, const struct sph_physics *physics,
                       const struct sph_probe *probe)
{
    const struct gauge gauge = gauge_create(scene, physics, probe);
    const bool found = nearest_open_cell(&gauge) >= 0;
    free(gauge.cells);
    return found;
}

/* For a height, each layer of sites that is full of fluid adds one spacing, however much of it is
 * solid, unless the probe's own column is. The other probes have one layer, which is all, and
 * a pressure's weights add up to 1 over what it sees. */
double *gauge_factors(const struct scene *scene, const struct sph_physics *physics,
                      struct sph_probe *probe)
{
    struct gauge gauge = gauge_create(scene, physics, probe);
    const bool height = probe->kind == SPH_PROBE_HEIGHT;
    const int64_t count = box_cells(gauge.sites);
    int64_t per_layer = 1;
    for (int axis = 0; axis < gauge.axes; axis++)
        per_layer *= box_size(gauge.sites, axis);
    const int64_t own = height ? choose_column(&gauge, per_layer) : nearest_open_cell(&gauge);
    const double whole = height ? scene->spacing[scene->up] : 1;
    double *factors = memory_alloc(count, sizeof *factors);
    for (int64_t first = 0; first < count; first += per_layer) {
        const double weight = flood(&gauge, site_in(gauge.sites, first + own));
        for (int64_t cell = first; cell < first + per_layer && weight > 0; cell++)
            if (gauge.cells[cell] != CELL_HIDDEN)
                factors[cell] = probe->kind == SPH_PROBE_VELOCITY ? 1 : whole / weight;
    }
    free(gauge.cells);
    probe->sites = gauge.sites;
    for (int axis = 0; axis < 3; axis++)
        probe->corner[axis] = scene->lo[axis];
    return factors;
}

double gauge_height_at_rest(const struct scene *scene, const struct sph_physics *physics,
                            const struct sph_probe *probe, const double *factors)
{
    const struct gauge gauge = {scene, physics, probe, scene->dims - 1, probe->sites, NULL};
    double height = 0;
    for (int64_t cell = 0; cell < box_cells(gauge.sites); cell++) {
        const struct site site = site_in(gauge.sites, cell);
        if (obstacles_leave_fluid(scene, site.at))
            height += factors[cell] * sph_gauge_weight(physics, distance_of(&gauge, site));
    }
    return height;
}
