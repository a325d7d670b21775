/* A head here is an energy per mass. A column with the head g H spreads at up to 2 sqrt(g H). */
#include "workloads/sph/pace.h"

#include "physics/vector.h"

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
        const double amplitude = fabs(config->shake_amplitude[axis]);
        const double across =
            scene->periodic[axis] ? 0 : scene_inner_hi(scene, axis) - scene->lo[axis];
        head +=
            config->shake_frequency * config->shake_frequency * amplitude * fmax(across, amplitude);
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
        const struct box sites = scene->obstacles[index].sites;
        double area = 1;
        for (int other = 0; other < 3; other++)
            area *= other == axis ? 1 : (double)min64(box_size(sites, other), scene->inner[other]);
        if (sites.lo[axis] > 0 || sites.hi[axis] < scene->inner[axis] ||
            scene->obstacles[index].runs)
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

double pace_highest(const struct sph_config *config, double alpha, double sound_over_flow)
{
    const struct scene *scene = &config->scene;
    double head = head_of_shaking(config);
    for (int index = 0; index < scene->block_count; index++)
        head = fmax(head, head_of(config, &scene->blocks[index]));
    double speed = fmax(pace_at_start(config), 2 * sqrt(head));

    for (int axis = 0; axis < scene->dims; axis++) {
        const double drive = fabs(config->gravity[axis] + config->body_force[axis]);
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
