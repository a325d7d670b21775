#include "workloads/sph/doubts.h"

#include <math.h>

/* A share of a body's volume. */
static const double MOST_ERROR = 0.1;

enum { MOST_SAMPLES = 200000 };

static void doubt_volume(const struct scene *scene, const struct obstacle *body)
{
    double made = 0;
    for (int64_t index = 0; index < scene_stretches(scene, &body->shape); index++)
        made += (double)box_cells(scene_stretch(scene, &body->shape, index));
    for (int axis = 0; axis < scene->dims; axis++)
        made *= scene->spacing[axis];
    if (body->volume > 0 && fabs(made / body->volume - 1) > MOST_ERROR)
        warn("the particles of [%s] have %.2f times the volume of its shape, and so of its "
             "buoyancy. Lower the spacing, or put its faces between particles.",
             body->section, made / body->volume);
}

static void doubt_centre(const struct scene *scene, const struct obstacle *body,
                         const double centre[3])
{
    for (int axis = 0; axis < scene->dims; axis++) {
        const double half = scene->spacing[axis] / 2;
        const double lo = scene_centre(scene, axis, body->shape.sites.lo[axis]) - half;
        const double hi = scene_centre(scene, axis, body->shape.sites.hi[axis]) - half;
        if (centre[axis] < lo - 2 * half || centre[axis] > hi + 2 * half) {
            warn("[%s] center_of_mass lies outside the body, which runs from %g to %g in %c. Give "
                 "its place in the tank, not in the body or its file.",
                 body->section, lo, hi, 'x' + axis);
            return;
        }
    }
}

/* Whether the shape has a site somewhere along a ray. */
static bool meets(const struct scene *scene, const struct shape *shape, struct site from, int axis,
                  int step)
{
    while (sites_hold(shape->sites, from.at) && !shape_holds(shape, scene->wide, from.at))
        from = site_moved(from, axis, step);
    return sites_hold(shape->sites, from.at);
}

/* A block that lies within the body's bounds was put there on purpose. */
static const struct block *sea_at(const struct scene *scene, const struct shape *body,
                                  struct site site)
{
    for (int index = scene->block_count - 1; index >= 0; index--) {
        const struct shape *fluid = &scene->blocks[index].shape;
        if (shape_holds(fluid, scene->wide, site.at))
            return box_cells(box_intersect(fluid->sites, body->sites)) < box_cells(fluid->sites)
                       ? &scene->blocks[index]
                       : NULL;
    }
    return NULL;
}

/* A hollow has the body under it and on all sides. */
static void doubt_hollows(const struct scene *scene, const struct obstacle *body)
{
    const struct shape *shape = &body->shape;
    for (int64_t index = 0; index < shape->run_count; index++) {
        const struct box run = scene_run_sites(scene, &shape->runs[index]);
        struct site above = {{(run.lo[0] + run.hi[0]) / 2, run.lo[1], run.lo[2]}};
        above.at[scene->up] = run.hi[scene->up];
        const struct block *sea = sea_at(scene, shape, above);
        bool flooded = sea && !shape_holds(shape, scene->wide, above.at);
        for (int side = 0; side < 2 * scene->up && flooded; side++)
            flooded = meets(scene, shape, above, side / 2, side % 2 ? 1 : -1);
        if (flooded) {
            warn(
                "[%s] also fills the hollow of [%s], which so starts flooded. For a dry hull, give "
                "its outside as a solid, with its mass, center_of_mass and inertia.",
                sea->section, body->section);
            return;
        }
    }
}

/* The changes of the tank's speed, added up, if its differences were so many times as wide. */
static double speed_changes(const struct sph_config *config, double widening)
{
    const struct time_table *table = &config->tank_motion.table;
    struct sph_motion law = config->forcing.tank;
    const double step = law.interval, end = table->values[0][table->rows - 1];
    law.interval *= widening;
    double sum = 0;
    for (int sample = 0; sample < MOST_SAMPLES && sample * step < end + law.interval; sample++)
        for (int part = 0; part < MOTION_PARTS; part++)
            sum += fabs(motion_acceleration(&law, part, sample * step)) * step *
                   (part == MOTION_ANGLE ? config->tank_reach : 1);
    return sum;
}

/* Wider differences keep all that a smooth motion or a kink gives, but a quarter of any noise. */
static void doubt_noise(const struct sph_config *config)
{
    if (config->forcing.tank_moves && speed_changes(config, 1) > 1.5 * speed_changes(config, 2))
        warn("[tank] motion_file is so rough that the tank's acceleration is mostly noise, which "
             "the pressures will show. Give it more digits, smooth it, or thin out its rows.");
}

void doubts_warn(const struct sph_config *config)
{
    const struct scene *scene = &config->scene;
    doubt_noise(config);
    for (int index = 0; index < scene->obstacle_count; index++) {
        const struct obstacle *body = &scene->obstacles[index];
        if (!body->floats)
            continue;
        doubt_volume(scene, body);
        doubt_centre(scene, body, config->solids.of[index].pivot);
        doubt_hollows(scene, body);
    }
}
