#include "workloads/sph/obstacles.h"

#include "workloads/sph/saved_scene.h"
#include "workloads/sph/shapes.h"

#include <math.h>

/* In heights of the tank. Without gravity, fluid has no highest point. */
static const double HIGHEST_REACH = 100;

/* Both stop a drop at 0.35 of the sound speed. */
static const struct sph_barrier BEFORE_FACES = {0.3, 0.25}, BEHIND_STEPS = {0.75, 2};

/* An obstacle is thin if a smaller share of its sites lies under its skin. */
static const double LEAST_CORE = 0.25;

/* One that moves may come down from any height, unless it is a pier without ends. One that floats
 * must be whole, so its window reaches into the walls. */
static struct box window_of(const struct scene *scene, const struct input *input,
                            const struct obstacle *obstacle, double reach)
{
    const int up = scene->up;
    const bool endless =
        scene->dims == 3 && !scene_given(input, obstacle->section, "length") &&
        input_is(input, input_key_in(input, obstacle->section, "shape"), "cylinder");
    struct box window = scene_window(scene);
    if (scene->open) {
        const double highest = HIGHEST_REACH * (double)scene->inner[up];
        const double wanted = obstacle->moves && !endless ? INFINITY : reach / scene->spacing[up];
        window.hi[up] = max64(2 * scene->inner[up], (int64_t)fmin(wanted, highest));
    }
    return obstacle->floats ? box_grow(window, scene->dims, 1) : window;
}

static void refuse_if_in_a_wall(const struct scene *scene, const struct input *input,
                                const struct obstacle *body)
{
    const struct box sites = body->shape.sites;
    for (int axis = 0; axis < scene->dims; axis++) {
        const int64_t inner = scene->inner[axis];
        const bool topless = axis == scene->up && scene->open;
        if (scene->periodic[axis] && box_size(sites, axis) > inner)
            input_refuse_section(input, body->section,
                                 "moves, and is longer in %c than the tank's period. Shorten it.",
                                 'x' + axis);
        if (!scene->periodic[axis] && (sites.lo[axis] < 0 || (sites.hi[axis] > inner && !topless)))
            input_refuse_section(
                input, body->section,
                "floats, and starts inside the tank's wall at %c_%s. Move it clear.", 'x' + axis,
                sites.lo[axis] < 0 ? "min" : "max");
    }
}

static bool overlap(const struct scene *scene, const struct shape *a, const struct shape *b)
{
    for (int image = 0; image < scene->image_count; image++) {
        if (box_cells(box_intersect(scene_image(scene, a->sites, image), b->sites)) == 0)
            continue;
        for (int64_t index = 0; index < scene_stretches(scene, a); index++) {
            const struct box stretch = scene_image(scene, scene_stretch(scene, a, index), image);
            if (box_cells(scene_stretch_within(scene, b, stretch)) > 0)
                return true;
        }
    }
    return false;
}

static void refuse_if_not_clear(const struct scene *scene, const struct input *input,
                                const struct obstacle *body)
{
    refuse_if_in_a_wall(scene, input, body);
    for (const struct obstacle *other = scene->obstacles;
         other < scene->obstacles + scene->obstacle_count; other++)
        if (other != body && overlap(scene, &body->shape, &other->shape))
            input_refuse_section(input, body->section,
                                 "moves, and starts inside [%s]. Move it clear.", other->section);
}

void obstacles_read(struct scene *scene, struct input *input, double reach,
                    const struct checkpoint *restart)
{
    for (const char *section;
         (section = scene_next_section(input, "obstacle", scene->obstacle_count));) {
        struct obstacle *obstacle = &scene->obstacles[scene->obstacle_count++];
        obstacle->section = section;
        obstacle->floats =
            scene_given(input, section, "density") || scene_given(input, section, "mass");
        obstacle->moves = obstacle->floats || scene_given(input, section, "amplitude") ||
                          scene_given(input, section, "motion_file");
        if (!saved_scene_get_shape(restart, section, &obstacle->shape))
            shapes_read_obstacle(obstacle, scene, input, window_of(scene, input, obstacle, reach));
        if (scene->open)
            scene->top = max64(scene->top, obstacle->shape.sites.hi[scene->up]);
    }
    for (int index = 0; index < scene->obstacle_count && !restart->store; index++)
        if (scene->obstacles[index].moves)
            refuse_if_not_clear(scene, input, &scene->obstacles[index]);
}

struct sph_barrier obstacles_barrier(const struct scene *scene)
{
    bool has_steps = false;
    for (int number = 0; number < scene->obstacle_count; number++) {
        const struct shape *shape = &scene->obstacles[number].shape;
        int64_t sites = 0, core = 0;
        for (int64_t index = 0; index < (shape->runs ? shape->run_count : 1); index++) {
            const struct box stretch =
                shape->runs ? scene_run_sites(scene, &shape->runs[index]) : shape->sites;
            sites += box_cells(stretch);
            core += box_cells(scene_stretch_core(scene, shape, stretch));
        }
        if ((double)core < LEAST_CORE * (double)sites)
            return BEFORE_FACES;
        has_steps = has_steps || sites < box_cells(shape->sites);
    }
    return has_steps ? BEHIND_STEPS : BEFORE_FACES;
}

/* The site of the first copy that looks like this one. Returns false for one in a wall. */
static bool find_home(const struct scene *scene, const int64_t site[3], int64_t home[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const int64_t inner = scene->inner[axis];
        const int64_t end = inner * (axis == scene->wide ? scene->copies : 1);
        const bool endless = axis == scene->up && scene->open;
        if (!scene->periodic[axis] && (site[axis] < 0 || (site[axis] >= end && !endless)))
            return false;
        home[axis] = endless ? site[axis] : (site[axis] % inner + inner) % inner;
    }
    return true;
}

static bool an_image_holds(const struct scene *scene, const struct shape *shape,
                           const int64_t home[3])
{
    for (int image = 0; image < scene->image_count; image++) {
        const int64_t *shift = scene->image_shift[image];
        const int64_t there[3] = {home[0] - shift[0], home[1] - shift[1], home[2] - shift[2]};
        if (shape_holds(shape, scene->wide, there))
            return true;
    }
    return false;
}

bool obstacles_leave_open(const struct scene *scene, const int64_t site[3])
{
    int64_t home[3];
    bool open = find_home(scene, site, home);
    for (int index = 0; index < scene->obstacle_count && open; index++)
        open = scene->obstacles[index].moves ||
               !an_image_holds(scene, &scene->obstacles[index].shape, home);
    return open;
}

bool obstacles_leave_fluid(const struct scene *scene, const int64_t site[3])
{
    int64_t home[3];
    if (!obstacles_leave_open(scene, site) || !find_home(scene, site, home))
        return false;
    for (int index = 0; index < scene->block_count; index++)
        if (an_image_holds(scene, &scene->blocks[index].shape, home))
            return true;
    return false;
}
