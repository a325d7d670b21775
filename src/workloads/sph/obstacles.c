#include "workloads/sph/obstacles.h"

#include "geometry/spans.h"
#include "workloads/sph/saved_scene.h"
#include "workloads/sph/solid.h"

#include <math.h>

/* In heights of the tank. Without gravity, fluid has no highest point. */
static const double HIGHEST_REACH = 100;

/* A plate between two layers of sites takes the nearer. Against a wall it is of no account. */
static struct box box_sites(const struct scene *scene, const double lo[3], const double hi[3],
                            struct box window)
{
    struct box sites = scene_sites_within(scene, lo, hi);
    int thin = 0, thin_axes = 0;
    for (int axis = 0; axis < scene->dims; axis++)
        if (box_size(sites, axis) == 0) {
            thin = axis;
            thin_axes++;
        }
    if (thin_axes == 1 && sites.lo[thin] > window.lo[thin] && sites.hi[thin] < window.hi[thin]) {
        sites.lo[thin] = scene_site_holding(scene, thin, (lo[thin] + hi[thin]) / 2);
        sites.hi[thin] = sites.lo[thin] + 1;
    }
    return box_intersect(sites, window);
}

static void read_surface(struct obstacle *obstacle, const struct scene *scene, struct input *input,
                         struct box window, double lo[3], double hi[3])
{
    const char *section = obstacle->section, *key = input_key_in(input, section, "stl");
    double offset[3] = {0};
    scene_vector(input, input_key_in(input, section, "offset"), offset);
    struct mesh mesh = mesh_read(input_get(input, key)->text,
                                 input_real(input, input_key_in(input, section, "scale")), offset);
    if (!solid_fill(obstacle, scene, &mesh, window))
        input_refuse(input, key,
                     "is crossed by the rows of particles more than %d times, which is the limit. "
                     "Raise the spacing, or divide the surface among several obstacles.",
                     SPANS_MAX_CROSSINGS);
    for (int axis = 0; axis < 3; axis++) {
        lo[axis] = mesh.lo[axis];
        hi[axis] = mesh.hi[axis];
    }
    mesh_destroy(&mesh);
}

static void read_obstacle(struct obstacle *obstacle, const struct scene *scene, struct input *input,
                          struct box window)
{
    const char *section = obstacle->section;
    const bool surface = input_given(input, input_key_in(input, section, "stl"));
    const int corners = input_given(input, input_key_in(input, section, "min")) +
                        input_given(input, input_key_in(input, section, "max"));
    const bool placed = input_given(input, input_key_in(input, section, "scale")) ||
                        input_given(input, input_key_in(input, section, "offset"));
    if (surface ? corners > 0 : corners < 2 || placed)
        input_refuse_section(input, section,
                             "is neither a box nor a surface. Give min and max, or else stl with "
                             "any scale and offset.");
    double lo[3] = {0}, hi[3] = {0};
    if (surface) {
        read_surface(obstacle, scene, input, window, lo, hi);
    } else {
        scene_read_corners(input, section, lo, hi);
        obstacle->sites = box_sites(scene, lo, hi, window);
    }

    bool beside = false; /* so that only a periodic image is in the tank */
    double thinnest = INFINITY;
    for (int axis = 0; axis < scene->dims; axis++) {
        beside = beside || (scene->periodic[axis] &&
                            (hi[axis] < scene->lo[axis] || lo[axis] > scene_inner_hi(scene, axis)));
        thinnest = fmin(thinnest, hi[axis] - lo[axis]);
    }
    if (beside || box_cells(obstacle->sites) == 0)
        input_refuse_section(input, section,
                             "has no particles at a spacing of %g. Lower the spacing to %.2g or "
                             "less, or see whether it lies in the tank.",
                             input_real(input, "sph.spacing"), scene_spacing_for(input, thinnest));
}

void obstacles_read(struct scene *scene, struct input *input, double reach,
                    const struct checkpoint *restart)
{
    const int up = scene->up;
    struct box window = scene_window(scene);
    if (scene->open) {
        const double highest = HIGHEST_REACH * (double)scene->inner[up];
        window.hi[up] = max64(scene->top, (int64_t)fmin(reach / scene->spacing[up], highest));
    }
    for (const char *section;
         (section = scene_next_section(input, "obstacle", scene->obstacle_count));) {
        struct obstacle *obstacle = &scene->obstacles[scene->obstacle_count++];
        obstacle->section = section;
        if (!saved_scene_get_obstacle(restart, obstacle))
            read_obstacle(obstacle, scene, input, window);
        if (scene->open)
            scene->top = max64(scene->top, obstacle->sites.hi[up]);
    }
}

bool obstacles_leave_open(const struct scene *scene, const int64_t site[3])
{
    int64_t home[3];
    for (int axis = 0; axis < 3; axis++) {
        const int64_t inner = scene->inner[axis];
        const int64_t end = inner * (axis == scene->wide ? scene->copies : 1);
        const bool endless = axis == scene->up && scene->open;
        if (!scene->periodic[axis] && (site[axis] < 0 || (site[axis] >= end && !endless)))
            return false;
        home[axis] = endless ? site[axis] : (site[axis] % inner + inner) % inner;
    }
    for (int image = 0; image < scene->image_count; image++) {
        const int64_t *shift = scene->image_shift[image];
        const int64_t there[3] = {home[0] - shift[0], home[1] - shift[1], home[2] - shift[2]};
        for (int index = 0; index < scene->obstacle_count; index++)
            if (solid_holds(&scene->obstacles[index], scene, there))
                return false;
    }
    return true;
}
