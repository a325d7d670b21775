/* The particles of step 0. Each rank makes an equal share, and migration sorts out who owns which.
 */
#include "workloads/sph/state.h"

#include "parallel/ranks.h"
#include "particles/particle_io.h"
#include "particles/rebuild.h"
#include "physics/vector.h"

#include <stdlib.h>

struct new_particle {
    double position[3], velocity[3], density;
    int32_t type, zeros[2 * SPH_RATES];
};

struct batch {
    const struct sph_config *config;
    struct new_particle *particles;
    int64_t count;
};

/* Adds the velocity, and returns the pressure over the density. */
static double add_vortices(const struct block *block, const double x[3], double velocity[3])
{
    double angle[2];
    for (int axis = 0; axis < 2; axis++)
        angle[axis] = 2 * M_PI * (x[axis] - block->lo[axis]) / (block->hi[axis] - block->lo[axis]);
    const double u = block->vortex_speed;
    const double v = u * (block->hi[1] - block->lo[1]) / (block->hi[0] - block->lo[0]);
    velocity[0] -= u * cos(angle[0]) * sin(angle[1]);
    velocity[1] += v * sin(angle[0]) * cos(angle[1]);
    return -(u * u * cos(2 * angle[0]) + v * v * cos(2 * angle[1])) / 4;
}

/* The density bears the weight of the fluid above, exactly for Tait's equation. */
static void fill_fluid(const struct sph_config *config, const struct block *block,
                       struct new_particle *particle)
{
    const struct sph_physics *physics = &config->physics;
    const int up = config->scene.up;
    const double c2 = physics->sound_speed * physics->sound_speed;
    const double weight =
        fmax(-physics->gravity[up], 0) * (block->surface - particle->position[up]);
    for (int axis = 0; axis < 3; axis++)
        particle->velocity[axis] = block->velocity[axis];
    const double swirl =
        block->vortex_speed > 0 ? add_vortices(block, particle->position, particle->velocity) : 0;
    particle->density *= pow(1 + 6 * weight / c2, 1.0 / 6) + tait_excess(fmax(swirl / c2, -0.14));
}

static void add_particle(void *context, const int64_t site[3], int holds)
{
    struct batch *batch = context;
    const struct sph_config *config = batch->config;
    struct new_particle *particle = &batch->particles[batch->count++];
    *particle = (struct new_particle){.density = config->physics.density,
                                      .type = holds >= 0           ? SPH_FLUID
                                              : holds == SITE_WALL ? SPH_WALL
                                                                   : SPH_SLIDING_WALL};
    for (int axis = 0; axis < 3; axis++)
        particle->position[axis] = scene_centre(&config->scene, axis, site[axis]);
    if (holds >= 0)
        fill_fluid(config, &config->scene.blocks[holds], particle);
}

static void upload_batch(struct sph *sph, int64_t first, int64_t end)
{
    static const struct {
        int column, width;
        size_t offset;
    } FIELDS[] = {{PARTICLE_TYPE, 1, offsetof(struct new_particle, type)},
                  {PARTICLE_POSITION, 3, offsetof(struct new_particle, position)},
                  {PARTICLE_IMAGE, 3, offsetof(struct new_particle, zeros)},
                  {FLOW_VELOCITY, 3, offsetof(struct new_particle, velocity)},
                  {FLOW_DENSITY, 1, offsetof(struct new_particle, density)},
                  {FLOW_EARLIER_RATE, SPH_RATES, offsetof(struct new_particle, zeros)}};
    struct sph_config *config = &sph->config;
    struct batch batch = {config, memory_alloc(end - first, sizeof *batch.particles), 0};
    census_visit(&config->census, &config->scene, first, end, add_particle, &batch);
    const int64_t at = particles_append_ids(sph->particles, first, batch.count);
    for (int field = 0; field < LENGTH(FIELDS); field++)
        particles_upload(sph->particles, FIELDS[field].column, FIELDS[field].width, at, batch.count,
                         (const char *)batch.particles + FIELDS[field].offset,
                         sizeof *batch.particles);
    free(batch.particles);
}

void sph_initialize(struct sph *sph)
{
    const int64_t first = particles_first_id(ranks_self(), sph->total);
    const int64_t end = particles_first_id(ranks_self() + 1, sph->total);
    particles_reserve(sph->particles, end - first);
    for (int64_t done = 0; done < particles_first_id(1, sph->total); done += PARTICLE_BATCH) {
        upload_batch(sph, min64(first + done, end), min64(first + done + PARTICLE_BATCH, end));
        if (ranks_count() > 1)
            (void)particles_sort(sph->particles); /* a lattice is never crowded */
    }
    double acceleration[3];
    sph_config_acceleration(&sph->config, 0, acceleration);
    sph->highest[SPH_SPEED_SQUARED] = sph->config.expected_speed * sph->config.expected_speed;
    sph->highest[SPH_ACCELERATION_SQUARED] = length_squared(acceleration);
    sph_rebuild(sph);
}
