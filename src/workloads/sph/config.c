#include "workloads/sph/config.h"

#include "workloads/sph/damping.h"
#include "workloads/sph/doubts.h"
#include "workloads/sph/obstacles.h"
#include "workloads/sph/pace.h"
#include "workloads/sph/shapes.h"

#include <math.h>

/* Densities then vary by about 1%. */
static const double SOUND_OVER_FLOW = 10;

/* Less leaves the flow noisy. */
static const double USUAL_ALPHA = 0.02;

/* Sound then dies six times as fast as by the density diffusion alone. */
static const double USUAL_BULK_VISCOSITY = 0.5;

/* A kink in the tank's motion is spread over at least twice as many. */
static const double STEPS_PER_KINK = 8;

/* Spread over twice this much of its phase, a kink leaves the tank within 3% of its stroke. */
static const double RADIANS_PER_KINK = 1.0 / 3;

/* At this share of the default sound speed, densities vary by 4% in still water. */
static const double LEAST_SOUND = 0.25;

static double real_or(struct input *input, const char *key, double fallback)
{
    if (!input_given(input, key))
        input_resolve_number(input, key, fallback);
    return input_real(input, key);
}

static void read_forces(struct sph_config *config, struct input *input)
{
    const struct scene *scene = &config->scene;
    struct sph_forcing *forcing = &config->forcing;
    const struct value *given = input_get(input, "sph.gravity");
    double gravity[3] = {0}, body_force[3] = {0};
    if (given->count == 1)
        gravity[scene->up] = -fabs(given->real[0]);
    else
        scene_vector(input, "sph.gravity", gravity);
    if (scene->periodic[scene->up] && !input_given(input, "sph.gravity") &&
        !input_keeps_default(input, "sph.gravity"))
        input_refuse(input, "tank.periodic",
                     "leaves the fluid no floor under the default gravity. Set [sph] gravity, to 0 "
                     "if there is none.");
    scene_vector(input, "sph.body_force", body_force);
    for (int axis = 0; axis < 3; axis++) {
        forcing->steady[axis] = gravity[axis] + body_force[axis];
        config->physics.gravity[axis] = scene->periodic[axis] ? 0 : forcing->steady[axis];
    }

    if (input_given(input, "tank.motion_file")) {
        input_exclude(input, "tank.shake_amplitude", "tank.motion_file",
                      "the table gives the motion");
        input_exclude(input, "tank.shake_period", "tank.motion_file", "the table gives the motion");
    }
    const bool shakes = scene_vector(input, "tank.shake_amplitude", forcing->shake_amplitude);
    if (shakes != input_given(input, "tank.shake_period"))
        input_refuse(input, shakes ? "tank.shake_amplitude" : "tank.shake_period",
                     "is half of a motion. Set both shake_amplitude and shake_period.");
    forcing->shake_frequency = shakes ? 2 * M_PI / input_real(input, "tank.shake_period") : 0;
}

static void read_tank_motion(struct sph_config *config, struct input *input)
{
    const struct scene *scene = &config->scene;
    struct sph_forcing *forcing = &config->forcing;
    config->tank_motion = motion_read(input, "tank", true);
    forcing->tank = config->tank_motion.law;
    forcing->tank_moves = input_given(input, "tank.motion_file");
    if (forcing->tank.table[MOTION_ANGLE].rows == 0)
        input_exclude(input, "tank.pivot", "tank.motion_file", "the tank has no angle to turn by");
    scene_middle(scene, box_of_shape(scene->inner), forcing->middle);
    scene_middle(scene, box_of_shape(scene->inner), forcing->pivot);
    scene_vector(input, "tank.pivot", forcing->pivot);
    config->tank_reach = scene_reach(scene, box_of_shape(scene->inner), forcing->pivot);
    config->tank_turns = motion_turns(&forcing->tank);
    for (int axis = 0; axis < scene->dims && config->tank_turns; axis++)
        if (scene->periodic[axis] && fabs(forcing->tank.axis[axis]) != 1)
            input_refuse(input, "tank.periodic",
                         "repeats the tank along %c, and so it cannot turn about another axis. "
                         "Give it walls.",
                         'x' + axis);
}

static void read_walls(struct sph_config *config, struct input *input)
{
    struct sph_physics *physics = &config->physics;
    physics->barrier = obstacles_barrier(&config->scene);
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
    if (config->physics.sound_speed < LEAST_SOUND * SOUND_OVER_FLOW * highest)
        warn("[sph] sound_speed = %g may make the fluid too soft for these depths and motions. "
             "The default is %.4g.",
             config->physics.sound_speed, SOUND_OVER_FLOW * highest);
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

/* The density diffusion acts on a density that leads, and overshoots if that is too far. A run that
 * began without the key goes on as it was. */
static void read_bulk_viscosity(struct sph_config *config, struct input *input, bool restarts)
{
    const char *key = "sph.bulk_viscosity";
    struct sph_physics *physics = &config->physics;
    const double most = fmax(0.125 / physics->delta - config->cfl, 0);
    const double safe = fmin(fmax(0.1 / physics->delta - config->cfl, 0), USUAL_BULK_VISCOSITY);
    if (restarts && !input_given(input, key) && !value_is_set(input_before(input, key)))
        return;
    const double viscosity = real_or(input, key, safe);
    if (viscosity > most)
        input_refuse(
            input, key,
            "is unstable with this density_diffusion and cfl. Lower it to %.2g, or lower those.",
            0.95 * most);
    physics->relaxation = viscosity * physics->smoothing / physics->sound_speed;
}

/* Differences over whole rows make a finely sampled motion smooth, but would round off a table of a
 * few straight pieces. */
static double tank_interval(const struct sph_config *config)
{
    const double frequency = motion_frequency(&config->forcing.tank, config->tank_reach);
    return fmax(fmin(motion_row_interval(&config->tank_motion), RADIANS_PER_KINK / frequency),
                STEPS_PER_KINK * sph_config_dt(config));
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
    shapes_cut_blocks(&config->scene, input, restart);
    read_forces(config, input);
    read_tank_motion(config, input);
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
    solids_read(&config->solids, &config->scene, input, physics);
    physics->has_bodies = config->solids.bodies > 0;
    read_walls(config, input);
    read_sound_speed(config, input);
    read_stabilizers(config, input);

    config->mixed = input_is(input, "sph.precision", "mixed");
    config->symplectic = input_is(input, "sph.integrator", "symplectic");
    config->cfl = input_real(input, "sph.cfl");
    config->skin = input_real(input, "sph.skin") * physics->smoothing;
    read_bulk_viscosity(config, input, restart->store != NULL);
    for (int index = 0; index < config->solids.count; index++)
        floater_refuse_if_light(config->solids.hefts[index], input, physics);
    config->zones = damping_read(&config->scene, input, physics);
    config->forcing.tank.interval = tank_interval(config);
    input_warn_idle(input, "run.seed", "run.workload", "nothing in SPH is random");
    if (!restart->store)
        doubts_warn(config);
}

void sph_config_destroy(struct sph_config *config)
{
    motion_destroy(&config->tank_motion);
    solids_destroy(&config->solids);
    site_counts_destroy(&config->site_counts);
    scene_destroy(&config->scene);
}

double sph_config_dt(const struct sph_config *config)
{
    return sph_time_step(&config->physics, config->cfl, &(struct sph_clock){0});
}
