#include "workloads/sph/solids.h"

#include <string.h>

static struct sph_solid solid_of(struct shape shape, int32_t type, const struct scene *scene)
{
    struct sph_solid solid = {.pose.turn.w = 1, .shape = shape, .type = type, .floater = -1};
    scene_middle(scene, shape.sites, solid.pivot);
    return solid;
}

static void read_solid(struct solids *solids, const struct scene *scene, struct input *input,
                       const struct sph_physics *physics)
{
    static const char *const NOT_AFLOAT[] = {"amplitude", "motion_file", "pivot"};
    const int index = solids->count++;
    const struct obstacle *obstacle = &scene->obstacles[index];
    const char *section = obstacle->section;
    const char *cause =
        input_key_in(input, section, scene_given(input, section, "mass") ? "mass" : "density");
    struct sph_solid *solid = &solids->of[index];
    *solid = solid_of(obstacle->shape, (obstacle->moves ? SPH_BODY : SPH_OBSTACLE) + index, scene);
    for (int key = 0; key < LENGTH(NOT_AFLOAT) && obstacle->floats; key++)
        input_exclude(input, input_key_in(input, section, NOT_AFLOAT[key]), cause,
                      "the obstacle floats");
    if (obstacle->floats && solids->floaters == SOLIDS_MAX_FLOATERS)
        input_refuse(input, cause, "is past the limit of %d floating bodies. Fix some in place.",
                     SOLIDS_MAX_FLOATERS);
    if (obstacle->floats)
        solid->floater = solids->floaters++;
    if (obstacle->moves)
        scene_refuse_copies(input, section);
    solids->bodies += obstacle->moves;

    solids->motions[index] = motion_read(input, section, false);
    solid->motion = solids->motions[index].law;
    scene_vector(input, input_key_in(input, section, "pivot"), solid->pivot);
    solids->hefts[index] = floater_read(solid, obstacle, scene, input, physics);
    solid->reach = scene_reach(scene, solid->shape.sites, solid->pivot);
}

void solids_read(struct solids *solids, const struct scene *scene, struct input *input,
                 const struct sph_physics *physics)
{
    while (solids->count < scene->obstacle_count)
        read_solid(solids, scene, input, physics);
}

void solids_destroy(struct solids *solids)
{
    for (int index = 0; index < solids->count; index++)
        motion_destroy(&solids->motions[index]);
}

static void place_on_lattice(struct sph_solid *solid, const struct scene *scene)
{
    scene_middle(scene, solid->shape.sites, solid->middle);
    for (int axis = 0; axis < 3; axis++) {
        solid->pose.centre[axis] = solid->pivot[axis];
        solid->corner[axis] = scene_centre(scene, axis, 0) - solid->pivot[axis];
        solid->middle[axis] -= solid->pivot[axis];
        solid->per_spacing[axis] = 1 / scene->spacing[axis];
        solid->per_period[axis] =
            solid->period[axis] > 0 ? solid->per_spacing[axis] / (double)solid->period[axis] : 0;
    }
    solid->per_reach = 1 / solid->reach;
}

/* For bodies, the sides of an open tank have no top. */
static struct sph_solid tank_of(const struct scene *scene)
{
    struct box inside = box_of_shape(scene->inner);
    inside.hi[scene->wide] *= scene->copies;
    struct sph_solid tank = solid_of((struct shape){.sites = inside}, SPH_WALL, scene);
    tank.reach = scene_reach(scene, inside, tank.pivot);
    place_on_lattice(&tank, scene);
    for (int axis = 0; axis < scene->dims; axis++) {
        if (scene->periodic[axis])
            tank.shape.sites.lo[axis] = INT64_MIN / 2;
        if (scene->periodic[axis] || (axis == scene->up && scene->open))
            tank.shape.sites.hi[axis] = INT64_MAX / 2;
    }
    return tank;
}

struct sph_solid *solids_at_start(const struct solids *solids, const struct scene *scene,
                                  double interval)
{
    struct sph_solid *all = memory_alloc(solids->count + 1, sizeof *all);
    memcpy(all, solids->of, (size_t)solids->count * sizeof *all);
    for (struct sph_solid *solid = all; solid < all + solids->count; solid++) {
        for (int axis = 0; axis < 3; axis++)
            if (scene->periodic[axis] || (axis == scene->wide && scene->copies > 1))
                solid->period[axis] = scene->inner[axis];
        place_on_lattice(solid, scene);
        solid->motion.interval = interval;
        if (solid->type >= SPH_BODY && solid->floater < 0)
            sph_prescribe(solid, 0);
    }
    all[solids->count] = tank_of(scene);
    return all;
}
