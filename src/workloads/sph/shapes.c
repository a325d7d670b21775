#include "workloads/sph/shapes.h"

#include "geometry/primitives.h"
#include "geometry/spans.h"
#include "workloads/sph/filling.h"
#include "workloads/sph/saved_scene.h"

#include <string.h>

/* A surface that is this many times as large as the tank is likely in other units. */
static const double MOST_OVERSIZE = 10;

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

static struct mesh read_stl(const struct scene *scene, const struct input *input,
                            const char *section)
{
    double offset[3] = {0}, surface = 0, tank = 0;
    scene_vector(input, input_key_in(input, section, "offset"), offset);
    const struct mesh mesh =
        mesh_read(input_get(input, input_key_in(input, section, "stl"))->text,
                  input_real(input, input_key_in(input, section, "scale")), offset);
    for (int axis = 0; axis < scene->dims; axis++) {
        surface = fmax(surface, mesh.hi[axis] - mesh.lo[axis]);
        tank = fmax(tank, scene_inner_hi(scene, axis) - scene->lo[axis]);
    }
    if (surface > MOST_OVERSIZE * tank && !scene_given(input, section, "scale"))
        warn("the surface of [%s] is %.0f times as large as the tank. Set its scale: 0.001 if it "
             "is in millimetres.",
             section, surface / tank);
    return mesh;
}

/* In 2-D, both are discs. */
static struct mesh read_round(const struct scene *scene, struct input *input, const char *section)
{
    const char *shape = input_key_in(input, section, "shape");
    const char *length = input_key_in(input, section, "length");
    const double radius = input_real(input, input_key_in(input, section, "radius"));
    double centre[3] = {0};
    scene_vector(input, input_key_in(input, section, "center"), centre);
    if (scene->dims == 2)
        return mesh_of_cylinder(centre, radius, radius);
    if (input_is(input, shape, "sphere"))
        return mesh_of_sphere(centre, radius);
    return mesh_of_cylinder(centre, radius,
                            input_given(input, length)
                                ? input_real(input, length)
                                : 4 * scene_reach(scene, scene_sites(scene), centre));
}

struct rotation shapes_rotation(const struct input *input, const char *section)
{
    double degrees[3] = {0};
    scene_about_axes(input, input_key_in(input, section, "rotate"), degrees);
    struct rotation turn = {.w = 1};
    for (int axis = 0; axis < 3; axis++) {
        double about[3] = {0};
        about[axis] = degrees[axis] * DEGREE;
        turn = rotation_after(rotation_by(about), turn);
    }
    return turn;
}

static struct shape fill(const struct scene *scene, const struct input *input, const char *section,
                         const struct mesh *mesh, struct box window, bool watertight)
{
    struct shape shape = {0};
    if (!filling_take(&shape, scene, mesh, window, watertight))
        input_refuse_section(
            input, section,
            "is crossed by the rows of particles more than %d times, which is the limit. "
            "Raise the spacing, or divide the surface among several sections.",
            SPANS_MAX_CROSSINGS);
    return shape;
}

enum form { FORM_BOX, FORM_ROUND, FORM_SURFACE };

static int count_given(const struct input *input, const char *section, const char *first,
                       const char *second)
{
    return scene_given(input, section, first) + scene_given(input, section, second);
}

static enum form form_of(const struct scene *scene, struct input *input, const char *section)
{
    const char *shape = input_key_in(input, section, "shape");
    const bool named = input_given(input, shape), surface = scene_given(input, section, "stl");
    const int corners = count_given(input, section, "min", "max");
    const int round = count_given(input, section, "center", "radius");
    const int placed = count_given(input, section, "scale", "offset");
    if (scene->dims == 2 || !input_is(input, shape, "cylinder"))
        input_exclude(input, input_key_in(input, section, "length"), shape,
                      "it is only for a cylinder in 3-D");
    if (named && !input_is(input, shape, "box")) {
        if (round < 2 || surface || corners + placed > 0)
            input_refuse(input, shape, "takes center and radius, and no other shape. Give those.");
        return FORM_ROUND;
    }
    if (round > 0)
        input_refuse_section(input, section,
                             "has a center or a radius. Set shape to sphere or cylinder.");
    if (surface ? corners > 0 || named : corners < 2 || placed > 0)
        input_refuse_section(input, section,
                             "is neither a box nor a surface. Give min and max, or else stl with "
                             "any scale and offset.");
    return surface ? FORM_SURFACE : FORM_BOX;
}

void shapes_read_obstacle(struct obstacle *obstacle, const struct scene *scene, struct input *input,
                          struct box window)
{
    const char *section = obstacle->section;
    const enum form form = form_of(scene, input, section);
    const char *rotate = input_key_in(input, section, "rotate");
    struct shape shape = {0};
    double lo[3] = {0}, hi[3] = {0, 0, 1};
    if (form == FORM_BOX)
        scene_read_corners(input, section, lo, hi);
    if (form == FORM_BOX && !input_given(input, rotate)) {
        shape.sites = box_sites(scene, lo, hi, window);
        obstacle->volume = (hi[0] - lo[0]) * (hi[1] - lo[1]) * (hi[2] - lo[2]);
    } else {
        struct mesh mesh = form == FORM_BOX     ? mesh_of_box(lo, hi)
                           : form == FORM_ROUND ? read_round(scene, input, section)
                                                : read_stl(scene, input, section);
        if (input_given(input, rotate))
            mesh_rotate(&mesh, shapes_rotation(input, section));
        shape = fill(scene, input, section, &mesh, window, true);
        obstacle->volume = obstacle->floats ? spans_volume(&mesh, scene->dims) : 0;
        memcpy(lo, mesh.lo, sizeof lo);
        memcpy(hi, mesh.hi, sizeof hi);
        mesh_destroy(&mesh);
    }

    bool beside = false; /* so that only a periodic image is in the tank */
    double thinnest = INFINITY;
    for (int axis = 0; axis < scene->dims; axis++) {
        beside = beside || (scene->periodic[axis] &&
                            (hi[axis] < scene->lo[axis] || lo[axis] > scene_inner_hi(scene, axis)));
        thinnest = fmin(thinnest, hi[axis] - lo[axis]);
    }
    if (beside || box_cells(shape.sites) == 0)
        input_refuse_section(input, section,
                             "has no particles at a spacing of %g. Lower the spacing to %.2g or "
                             "less, or see whether it lies in the tank.",
                             input_real(input, "sph.spacing"), scene_spacing_for(input, thinnest));
    obstacle->shape = shape;
}

void shapes_cut_blocks(struct scene *scene, struct input *input, const struct checkpoint *restart)
{
    for (struct block *block = scene->blocks; block < scene->blocks + scene->block_count; block++) {
        const char *section = block->section, *key = input_key_in(input, section, "stl");
        if (!input_given(input, key)) {
            input_exclude(input, input_key_in(input, section, "scale"), key, "there is no stl");
            input_exclude(input, input_key_in(input, section, "offset"), key, "there is no stl");
            continue;
        }
        if (!saved_scene_get_shape(restart, section, &block->shape)) {
            struct mesh mesh = read_stl(scene, input, section);
            block->shape = fill(scene, input, section, &mesh, block->shape.sites, false);
            mesh_destroy(&mesh);
        }
        const struct box sites = block->shape.sites;
        if (box_cells(sites) == 0)
            input_refuse(input, key,
                         "holds no particles. Lower the spacing, or see whether it lies in the "
                         "tank and between min and max.");
        for (int axis = 0; axis < scene->dims; axis++) {
            block->lo[axis] = scene->lo[axis] + (double)sites.lo[axis] * scene->spacing[axis];
            block->hi[axis] = scene->lo[axis] + (double)sites.hi[axis] * scene->spacing[axis];
        }
    }
}
