/* A body is the cells of its sites. So it displaces just the fluid that its mass is set against. */
#include "workloads/sph/floater.h"

#include "base/memory.h"
#include "workloads/sph/shapes.h"

#include <string.h>

/* A push at its rim may move a body this many times as easily as one at its centre. */
static const double MOST_LEVERAGE = 8;

/* Sums over sites, of 1, x and x x. */
struct moments {
    double count, first[3], second[3][3];
};

/* A box of cells, seen from `origin`. With a `sign` of -1 it is taken away. */
static void add_cells(struct moments *moments, const struct scene *scene, struct box sites,
                      const double origin[3], double sign)
{
    const double count = sign * (double)box_cells(sites);
    double x[3];
    scene_middle(scene, sites, x);
    for (int axis = 0; axis < 3; axis++)
        x[axis] -= origin[axis];
    moments->count += count;
    for (int row = 0; row < 3; row++) {
        const double side =
            row < scene->dims ? (double)box_size(sites, row) * scene->spacing[row] : 0;
        moments->first[row] += count * x[row];
        moments->second[row][row] += count * side * side / 12;
        for (int column = 0; column < 3; column++)
            moments->second[row][column] += count * x[row] * x[column];
    }
}

/* From the solid's pivot, of all its sites and of those on its skin. */
static void take_moments(const struct sph_solid *solid, const struct scene *scene,
                         struct moments *all, struct moments *skin)
{
    for (int64_t index = 0; index < scene_stretches(scene, &solid->shape); index++) {
        const struct box stretch = scene_stretch(scene, &solid->shape, index);
        add_cells(all, scene, stretch, solid->pivot, 1);
        add_cells(skin, scene, stretch, solid->pivot, 1);
        add_cells(skin, scene, scene_stretch_core(scene, &solid->shape, stretch), solid->pivot, -1);
    }
}

/* Of cells of unit mass, about their own centre. */
static double inertia_of(const struct moments *moments, int row, int column)
{
    double central[3][3];
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            central[a][b] =
                moments->second[a][b] - moments->first[a] * moments->first[b] / moments->count;
    return (row == column) * (central[0][0] + central[1][1] + central[2][2]) - central[row][column];
}

static void read_freedoms(struct sph_solid *solid, const struct input *input, const char *key)
{
    static const struct {
        const char *word;
        unsigned in_dims[2];
    } MOTIONS[] = {{"all", {043, 077}},   {"x", {01, 01}},        {"y", {02, 02}},
                   {"z", {0, 04}},        {"angle", {040, 070}},  {"angle_x", {0, 010}},
                   {"angle_y", {0, 020}}, {"angle_z", {040, 040}}};
    const int dims = scene_dims(input);
    const char *text = input_given(input, key) ? input_get(input, key)->text : "all";
    unsigned chosen = 0;
    for (size_t length; *(text += strspn(text, " \t,")); text += length) {
        length = strcspn(text, " \t,");
        unsigned bits = 0;
        for (int index = 0; index < LENGTH(MOTIONS); index++)
            if (strlen(MOTIONS[index].word) == length &&
                strncasecmp(text, MOTIONS[index].word, length) == 0)
                bits = MOTIONS[index].in_dims[dims - 2];
        if (bits == 0)
            input_refuse(input, key, "is not a list of motions. It takes all, or some of %s.",
                         dims == 2 ? "x y angle" : "x y z angle_x angle_y angle_z");
        chosen |= bits;
    }
    for (int part = 0; part < SPH_FREEDOMS; part++)
        solid->is_free[part] = chosen >> part & 1;
}

/* Given moments are about the shape's own axes, which turn with it. */
static void read_inertia(struct sph_solid *solid, const struct input *input, const char *section,
                         const struct moments *all)
{
    const char *key = input_key_in(input, section, "inertia");
    const bool *turns = &solid->is_free[SPH_ABOUT];
    if (!turns[0] && !turns[1] && !turns[2])
        input_warn_idle(input, key, input_key_in(input, section, "free"),
                        "the body is not free to turn");
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            solid->inertia[row][column] = solid->mass / all->count * inertia_of(all, row, column);
    double moments[3] = {solid->inertia[0][0], solid->inertia[1][1], solid->inertia[2][2]};
    if (!scene_about_axes(input, key, moments))
        return;
    const struct rotation turn = shapes_rotation(input, section);
    for (int row = 0; row < 3; row++) {
        double own[3] = {row == 0, row == 1, row == 2};
        rotate(rotation_inverse(turn), own, own);
        for (int axis = 0; axis < 3; axis++)
            own[axis] *= moments[axis];
        rotate(turn, own, solid->inertia[row]);
    }
}

static struct heft heft_of(const struct sph_solid *solid, const struct input *input,
                           const char *section, const struct moments *skin, double cell_mass)
{
    struct heft heft = {INFINITY, NULL};
    for (int part = 0; part < SPH_FREEDOMS; part++) {
        const int axis = part % 3;
        const bool turns = part >= SPH_ABOUT;
        if (!solid->is_free[part])
            continue;
        const double share = (turns ? solid->inertia[axis][axis] / inertia_of(skin, axis, axis)
                                    : solid->mass / skin->count) /
                             cell_mass;
        const char *key = turns && scene_given(input, section, "inertia") ? "inertia"
                          : scene_given(input, section, "mass")           ? "mass"
                                                                          : "density";
        if (share < heft.share)
            heft = (struct heft){share, input_key_in(input, section, key)};
    }
    return heft;
}

/* The fluid within the kernel is a dashpot on a body's skin, and a step must not overshoot. Bodies
 * start to jitter at about half of this share. */
void floater_refuse_if_light(struct heft heft, const struct input *input,
                             const struct sph_physics *physics)
{
    const double h = physics->smoothing, cfl = input_real(input, "sph.cfl");
    const double viscous = fmin(2 * physics->viscosity / (physics->sound_speed * h), 1);
    const double least = cfl * h / (2 * physics->spacing[0]) * (1 + 3 * viscous);
    if (heft.share < least)
        input_refuse(input, heft.key,
                     "makes the body too light for a stable step. Make it %.3g times as much, or "
                     "lower [sph] cfl to %.2g, or lower the spacing.",
                     1.01 * least / heft.share, 0.95 * cfl * heft.share / least);
}

static double contact_mass_of(const struct sph_solid *solid, const struct scene *scene)
{
    const double reach = scene_reach(scene, solid->shape.sites, solid->pivot);
    double mass = solid->mass;
    for (int axis = 0; axis < 3; axis++)
        if (solid->is_free[SPH_ABOUT + axis])
            mass = fmin(mass, MOST_LEVERAGE * solid->inertia[axis][axis] / (reach * reach));
    return mass;
}

static void read_velocity(struct sph_solid *solid, const struct input *input, const char *key)
{
    scene_vector(input, key, solid->pose.velocity);
    for (int axis = 0; axis < 3; axis++)
        if (solid->pose.velocity[axis] != 0 && !solid->is_free[axis])
            input_refuse(input, key,
                         "moves the body along %c, where it is not free. Set that to 0.",
                         'x' + axis);
}

struct heft floater_read(struct sph_solid *solid, const struct obstacle *obstacle,
                         const struct scene *scene, struct input *input,
                         const struct sph_physics *physics)
{
    static const char *const ONLY_AFLOAT[] = {"free", "inertia", "center_of_mass", "velocity"};
    const char *section = obstacle->section, *mass = input_key_in(input, section, "mass");
    const char *density = input_key_in(input, section, "density");
    for (int index = 0; index < LENGTH(ONLY_AFLOAT) && !obstacle->floats; index++)
        input_exclude(input, input_key_in(input, section, ONLY_AFLOAT[index]), density,
                      "an obstacle floats only with a density or a mass");
    if (!obstacle->floats)
        return (struct heft){INFINITY, NULL};
    if (input_given(input, mass))
        input_exclude(input, density, mass, "the mass is given");

    struct moments all = {0}, skin = {0};
    take_moments(solid, scene, &all, &skin);
    solid->mass = input_given(input, mass)
                      ? input_real(input, mass)
                      : input_real(input, density) * physics->volume * all.count;
    for (int axis = 0; axis < 3; axis++)
        solid->pivot[axis] += all.first[axis] / all.count;
    scene_vector(input, input_key_in(input, section, "center_of_mass"), solid->pivot);
    read_freedoms(solid, input, input_key_in(input, section, "free"));
    read_inertia(solid, input, section, &all);
    read_velocity(solid, input, input_key_in(input, section, "velocity"));
    solid->contact_mass = contact_mass_of(solid, scene);
    return heft_of(solid, input, section, &skin, physics->density * physics->volume);
}
