#include "workloads/sph/config.h"

#include "workloads/sph/obstacles.h"
#include "workloads/sph/pace.h"

#include <math.h>

/* Densities then vary by about 1%. */
static const double SOUND_OVER_FLOW = 10;

/* Less leaves the flow noisy. */
static const double USUAL_ALPHA = 0.02;

static double real_or(struct input *input, const char *key, double fallback)
{
    if (!input_given(input, key))
        input_resolve_number(input, key, fallback);
    return input_real(input, key);
}

static void read_forces(struct sph_config *config, struct input *input)
{
    const struct scene *scene = &config->scene;
    const struct value *gravity = input_get(input, "sph.gravity");
    if (gravity->count == 1)
        config->gravity[scene->up] = -fabs(gravity->real[0]);
    else
        scene_vector(input, "sph.gravity", config->gravity);
    if (scene->periodic[scene->up] && !input_given(input, "sph.gravity") &&
        !input_keeps_default(input, "sph.gravity"))
        input_refuse(input, "tank.periodic",
                     "leaves the fluid no floor under the default gravity. Set [sph] gravity, to 0 "
                     "if there is none.");
    scene_vector(input, "sph.body_force", config->body_force);
    for (int axis = 0; axis < 3; axis++)
        config->physics.gravity[axis] =
            scene->periodic[axis] ? 0 : config->gravity[axis] + config->body_force[axis];

    const bool shakes = scene_vector(input, "tank.shake_amplitude", config->shake_amplitude);
    if (shakes != input_given(input, "tank.shake_period"))
        input_refuse(input, shakes ? "tank.shake_amplitude" : "tank.shake_period",
                     "is half of a motion. Set both shake_amplitude and shake_period.");
    config->shake_frequency = shakes ? 2 * M_PI / input_real(input, "tank.shake_period") : 0;
}

static void read_walls(struct sph_config *config, struct input *input)
{
    struct sph_physics *physics = &config->physics;
    const int face = config->scene.sliding_face;
    const bool slides = scene_vector(input, "tank.sliding_velocity", physics->sliding);
    if (face >= 0 && !slides)
        input_refuse(input, "tank.sliding_wall", "has no velocity. Set sliding_velocity.");
    if (slides && physics->sliding[face / 2] != 0)
        input_refuse(input, "tank.sliding_velocity",
                     "does not lie along the sliding wall. Set its %c component to 0.",
                     'x' + face / 2);
    bool has_walls = config->scene.obstacle_count > 0;
    for (int axis = 0; axis < physics->dims; axis++)
        has_walls = has_walls || !config->scene.periodic[axis];
    if (!has_walls)
        input_exclude(input, "tank.walls", "tank.periodic",
                      "every axis is periodic, and there is no obstacle");
    else if (!input_given(input, "tank.walls"))
        input_resolve_text(input, "tank.walls",
                           slides || physics->viscosity > 0 ? "no-slip" : "free-slip");
    physics->no_slip = input_is(input, "tank.walls", "no-slip");
    if (slides && !physics->no_slip)
        input_refuse(input, "tank.walls", "lets the sliding wall drag nothing. Use no-slip.");
}

static void read_sound_speed(struct sph_config *config, struct input *input)
{
    const char *alpha = "sph.artificial_viscosity";
    const double highest =
        pace_highest(config, input_given(input, alpha) ? input_real(input, alpha) : USUAL_ALPHA,
                     SOUND_OVER_FLOW);
    config->expected_speed = pace_at_start(config);
    config->physics.sound_speed = real_or(input, "sph.sound_speed", SOUND_OVER_FLOW * highest);
    if (config->physics.sound_speed == 0)
        input_refuse(input, "sph.sound_speed",
                     "cannot be worked out without gravity or a velocity. Set it to 10 times the "
                     "highest speed that the flow will reach.");
}

static void read_stabilizers(struct sph_config *config, struct input *input)
{
    struct sph_physics *physics = &config->physics;
    const double laminar_alpha =
        physics->viscosity * sph_alpha_ratio(physics) / (physics->smoothing * physics->sound_speed);
    physics->alpha =
        real_or(input, "sph.artificial_viscosity", fmax(USUAL_ALPHA - laminar_alpha, 0));
    if (physics->no_slip && physics->viscosity == 0 && physics->alpha == 0)
        input_refuse(
            input, "sph.artificial_viscosity",
            "lets no-slip and sliding walls drag nothing, as there is no viscosity either. "
            "Set one of the two.");
    physics->delta = input_real(input, "sph.density_diffusion");
    if (!input_given(input, "sph.shifting"))
        input_resolve(input, "sph.shifting",
                      &(struct value){.count = 1, .integer = {!physics->free_surface}});
    physics->shifts = input_integer(input, "sph.shifting");
}

void sph_config_read(struct sph_config *config, struct input *input,
                     const struct checkpoint *restart)
{
    struct sph_physics *physics = &config->physics;
    if (!input_given(input, "sph.spacing"))
        input_refuse(input, "sph.spacing", "is missing. Give the distance between particles.");
    const double spacing = input_real(input, "sph.spacing");
    physics->dims = scene_dims(input);
    const double smoothing = real_or(input, "sph.smoothing", physics->dims == 2 ? 2 : 1.732);
    scene_read(&config->scene, input, spacing, smoothing);
    read_forces(config, input);
    obstacles_read(&config->scene, input, pace_reach(config), restart);
    config->site_counts = site_counts_take(&config->scene, input);
    physics->free_surface = config->scene.open || config->site_counts.empty > 0;

    physics->volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        physics->spacing[axis] = config->scene.spacing[axis];
        physics->volume *= axis < physics->dims ? physics->spacing[axis] : 1;
    }
    physics->smoothing = smoothing * spacing;
    physics->density = input_real(input, "sph.density");
    physics->per_density = 1 / physics->density;
    physics->viscosity = input_real(input, "sph.viscosity");
    read_walls(config, input);
    read_sound_speed(config, input);
    read_stabilizers(config, input);

    config->mixed = input_is(input, "sph.precision", "mixed");
    config->symplectic = input_is(input, "sph.integrator", "symplectic");
    config->cfl = input_real(input, "sph.cfl");
    config->skin = input_real(input, "sph.skin") * physics->smoothing;
}

void sph_config_destroy(struct sph_config *config)
{
    site_counts_destroy(&config->site_counts);
    scene_destroy(&config->scene);
}

struct sph_forcing sph_config_forcing(const struct sph_config *config)
{
    struct sph_forcing forcing = {.shake_frequency = config->shake_frequency};
    for (int axis = 0; axis < 3; axis++) {
        forcing.steady[axis] = config->gravity[axis] + config->body_force[axis];
        forcing.shake_amplitude[axis] = config->shake_amplitude[axis];
    }
    return forcing;
}

void sph_config_acceleration(const struct sph_config *config, double time, double acceleration[3])
{
    const struct sph_forcing forcing = sph_config_forcing(config);
    sph_acceleration(&forcing, time, acceleration);
}
