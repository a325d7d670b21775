/* A body is the cells of its sites. So it displaces just the fluid that its mass is set against. */
#include "workloads/sph/floater.h"

#include "base/memory.h"

#include <string.h>

/* The fluid is a spring on a body's skin. A step is stable if the body has this much of the mass
 * and the inertia that its skin would have as fluid, times cfl squared. */
static const double LEAST_SHARE_OF_SKIN = 2.5;

/* A push at its rim may move a body this many times as easily as one at its centre. */
static const double MOST_LEVERAGE = 8;

/* Sums over sites, of 1, x and x x. */
struct moments {
    double count, first[3], second[3][3];
};

static void add_cell(struct moments *moments, const struct scene *scene, const double x[3])
{
    moments->count++;
    for (int row = 0; row < 3; row++) {
        moments->first[row] += x[row];
        moments->second[row][row] += row < scene->dims ? pow(scene->spacing[row], 2) / 12 : 0;
        for (int column = 0; column < 3; column++)
            moments->second[row][column] += x[row] * x[column];
    }
}

/* From the solid's pivot, of all its sites and of those on its skin. */
static void take_moments(const struct sph_solid *solid, const struct scene *scene,
                         struct moments *all, struct moments *skin)
{
    const struct shape *shape = &solid->shape;
    for (int64_t cell = 0; cell < box_cells(shape->sites); cell++) {
        const struct site site = site_in(shape->sites, cell);
        if (!shape_holds(shape, scene->wide, site.at))
            continue;
        double x[3];
        for (int axis = 0; axis < 3; axis++)
            x[axis] = scene_centre(scene, axis, site.at[axis]) - solid->pivot[axis];
        add_cell(all, scene, x);
        bool inner = true;
        for (int side = 0; side < 2 * scene->dims && inner; side++)
            inner =
                shape_holds(shape, scene->wide, site_moved(site, side / 2, side % 2 * 2 - 1).at);
        if (!inner)
            add_cell(skin, scene, x);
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

static void read_inertia(struct sph_solid *solid, const struct input *input, const char *key,
                         const struct moments *all)
{
    const struct value *given = input_get(input, key);
    const int dims = scene_dims(input), wanted = dims == 2 ? 1 : 3;
    if (given->count > 0 && given->count != wanted)
        input_refuse(input, key, "has %d numbers, but [tank] max makes the case %d-D. Give %d.",
                     given->count, dims, wanted);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            solid->inertia[row][column] =
                given->count > 0 ? (row == column) * given->real[dims == 2 ? 0 : row]
                                 : solid->mass / all->count * inertia_of(all, row, column);
}

static void refuse_if_too_light(const struct sph_solid *solid, const struct input *input,
                                const char *section, const struct moments *skin, double cell_mass)
{
    const double cfl = input_real(input, "sph.cfl");
    const double least = LEAST_SHARE_OF_SKIN * cfl * cfl * cell_mass;
    for (int part = 0; part < SPH_FREEDOMS; part++) {
        const int axis = part % 3;
        const bool turns = part >= SPH_ABOUT;
        const double has = turns ? solid->inertia[axis][axis] : solid->mass;
        const double needs = least * (turns ? inertia_of(skin, axis, axis) : skin->count);
        const char *key = turns && scene_given(input, section, "inertia") ? "inertia"
                          : scene_given(input, section, "mass")           ? "mass"
                                                                          : "density";
        if (solid->is_free[part] && has < needs)
            input_refuse(input, input_key_in(input, section, key),
                         "makes the body too light for a stable step. Make it %.3g times as much, "
                         "or lower [sph] cfl to %.2g, or lower the spacing.",
                         1.01 * needs / has, 0.95 * cfl * sqrt(has / needs));
    }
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

void floater_read(struct sph_solid *solid, const struct obstacle *obstacle,
                  const struct scene *scene, struct input *input, const struct sph_physics *physics)
{
    static const char *const ONLY_AFLOAT[] = {"free", "inertia", "center_of_mass", "velocity"};
    const char *section = obstacle->section, *mass = input_key_in(input, section, "mass");
    const char *density = input_key_in(input, section, "density");
    for (int index = 0; index < LENGTH(ONLY_AFLOAT) && !obstacle->floats; index++)
        input_exclude(input, input_key_in(input, section, ONLY_AFLOAT[index]), density,
                      "an obstacle floats only with a density or a mass");
    if (!obstacle->floats)
        return;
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
    read_inertia(solid, input, input_key_in(input, section, "inertia"), &all);
    read_velocity(solid, input, input_key_in(input, section, "velocity"));
    refuse_if_too_light(solid, input, section, &skin, physics->density * physics->volume);
    solid->contact_mass = contact_mass_of(solid, scene);
}
