/* A head here is an energy per mass. A column with the head g H spreads at up to 2 sqrt(g H). */
#include "workloads/sph/pace.h"

#include "physics/vector.h"

/* In m/s. No more is needed to follow a motion, as water itself gives way then. */
static const double SOUND_IN_WATER = 1480;

static double speed_of(const struct block *block)
{
    const double aspect = (block->hi[1] - block->lo[1]) / (block->hi[0] - block->lo[0]);
    return sqrt(length_squared(block->velocity)) + block->vortex_speed * fmax(aspect, 1);
}

/* What its highest corner gains by falling to the lowest of the tank. */
static double head_of(const struct sph_config *config, const struct block *block)
{
    const struct scene *scene = &config->scene;
    double head = 0;
    for (int axis = 0; axis < scene->dims; axis++) {
        const double pull = config->physics.gravity[axis];
        head += pull * (pull < 0 ? scene->lo[axis] - block->hi[axis]
                                 : scene_inner_hi(scene, axis) - block->lo[axis]);
    }
    return head;
}

double pace_at_start(const struct sph_config *config)
{
    double speed = sqrt(length_squared(config->physics.sliding));
    for (int index = 0; index < config->scene.block_count; index++)
        speed = fmax(speed, speed_of(&config->scene.blocks[index]));
    return speed;
}

double pace_reach(const struct sph_config *config)
{
    const double downward = -config->physics.gravity[config->scene.up];
    double head = 0;
    for (int index = 0; index < config->scene.block_count; index++) {
        const struct block *block = &config->scene.blocks[index];
        head = fmax(head, head_of(config, block) + speed_of(block) * speed_of(block) / 2);
    }
    return downward > 0 ? head / downward : head > 0 ? INFINITY : 0;
}

/* The strongest pull acts from wall to wall, or over the stroke if that is longer. */
static double head_of_shaking(const struct sph_config *config)
{
    const struct scene *scene = &config->scene;
    double head = 0;
    for (int axis = 0; axis < scene->dims; axis++) {
        const double amplitude = fabs(config->forcing.shake_amplitude[axis]);
        const double across =
            scene->periodic[axis] ? 0 : scene_inner_hi(scene, axis) - scene->lo[axis];
        head += config->forcing.shake_frequency * config->forcing.shake_frequency * amplitude *
                fmax(across, amplitude);
    }
    return head;
}

/* Along a periodic axis, the front of the largest obstacle bears the drive of all the fluid, which
 * may also fall through a whole period before it hits. */
static double speed_against_obstacles(const struct sph_config *config, int axis, double drive)
{
    const struct scene *scene = &config->scene;
    double front = 0;
    for (int index = 0; index < scene->obstacle_count; index++) {
        const struct box sites = scene->obstacles[index].shape.sites;
        double area = 1;
        for (int other = 0; other < 3; other++)
            area *= other == axis ? 1 : (double)min64(box_size(sites, other), scene->inner[other]);
        if (sites.lo[axis] > 0 || sites.hi[axis] < scene->inner[axis] ||
            scene->obstacles[index].shape.runs)
            front = fmax(front, area);
    }
    const double sites =
        fmax((double)config->site_counts.fluid / front, (double)scene->inner[axis]);
    return 2 * sqrt(drive * sites * scene->spacing[axis]);
}

/* The middle of a channel reaches drive * width^2 / (8 viscosity), and under a free surface a layer
 * is half of a channel. The artificial viscosity grows with the sound speed, and so with the flow.
 */
static double speed_against_friction(const struct sph_config *config, double drive,
                                     double viscosity_per_speed)
{
    const struct scene *scene = &config->scene;
    const struct box fluid = scene_fluid_sites(scene);
    double width = INFINITY;
    for (int axis = 0; axis < scene->dims && config->physics.no_slip; axis++)
        if (!scene->periodic[axis])
            width = fmin(width, (double)box_size(fluid, axis) * scene->spacing[axis] *
                                    (config->physics.free_surface ? 2 : 1));
    const double speed_times_viscosity = drive * width * width / 8;
    return fmin(speed_times_viscosity / config->physics.viscosity,
                sqrt(speed_times_viscosity / viscosity_per_speed));
}

/* A wall throws the fluid at up to twice its own speed, and a floating body falls to the floor. */
static double speed_of_bodies(const struct sph_config *config)
{
    const struct scene *scene = &config->scene;
    const double pull = sqrt(length_squared(config->physics.gravity));
    double speed = 0;
    for (int index = 0; index < config->solids.count; index++) {
        const struct sph_solid *solid = &config->solids.of[index];
        const double height = (double)solid->shape.sites.lo[scene->up] * scene->spacing[scene->up];
        const double falling = solid->floater < 0 ? 0 : 2 * pull * fabs(height);
        speed = fmax(speed, 2 * motion_peak_speed(&solid->motion, solid->reach));
        speed = fmax(speed, sqrt(4 * length_squared(solid->pose.velocity) + falling));
    }
    return speed;
}

/* A tank that tilts lifts one end over the other. */
static double speed_of_tank(const struct sph_config *config)
{
    const struct scene *scene = &config->scene;
    const struct sph_forcing *forcing = &config->forcing;
    const struct box inside = box_of_shape(scene->inner);
    const double lift = 2 * scene_reach(scene, inside, forcing->middle) *
                        fmin(motion_extent(&forcing->tank, MOTION_ANGLE), 1);
    return 2 * fmax(motion_peak_speed(&forcing->tank, config->tank_reach),
                    sqrt(sqrt(length_squared(forcing->steady)) * lift));
}

/* Sound rings between the floor and the surface, or between the ends of a full tank. At this speed
 * it does so five times as fast as the quickest motion, and then adds 2% to that one's pressures.
 */
static double sound_against_ringing(const struct sph_config *config)
{
    const struct scene *scene = &config->scene;
    const struct sph_forcing *forcing = &config->forcing;
    double frequency = length_squared(forcing->shake_amplitude) > 0 ? forcing->shake_frequency : 0;
    frequency = fmax(frequency, motion_frequency(&forcing->tank, config->tank_reach));
    for (int index = 0; index < config->solids.count; index++) {
        const struct sph_solid *solid = &config->solids.of[index];
        frequency = fmax(frequency, motion_frequency(&solid->motion, solid->reach));
    }
    const struct box fluid = scene_fluid_sites(scene);
    double quarter_wave = (double)box_size(fluid, scene->up) * scene->spacing[scene->up];
    for (int axis = 0; axis < scene->up && !config->physics.free_surface; axis++)
        quarter_wave = fmax(quarter_wave, (double)scene->inner[axis] * scene->spacing[axis] / 2);
    return fmin(5 * frequency * quarter_wave / M_PI_2, SOUND_IN_WATER);
}

double pace_highest(const struct sph_config *config, double alpha, double sound_over_flow)
{
    const struct scene *scene = &config->scene;
    double head = head_of_shaking(config);
    for (int index = 0; index < scene->block_count; index++)
        head = fmax(head, head_of(config, &scene->blocks[index]));
    double speed = fmax(pace_at_start(config), 2 * sqrt(head));
    speed = fmax(speed, fmax(speed_of_bodies(config), speed_of_tank(config)));
    speed = fmax(speed, sound_against_ringing(config) / sound_over_flow);

    for (int axis = 0; axis < scene->dims; axis++) {
        const double drive = fabs(config->forcing.steady[axis]);
        if (!scene->periodic[axis] || drive == 0)
            continue;
        const double viscosity_per_speed =
            alpha * config->physics.smoothing * sound_over_flow / sph_alpha_ratio(&config->physics);
        const double steady = fmin(speed_against_obstacles(config, axis, drive),
                                   speed_against_friction(config, drive, viscosity_per_speed));
        /* What nothing holds back moves as a whole, and is not compressed. */
        speed = fmax(speed, steady < INFINITY ? steady : 0);
    }
    return speed;
}
