/* The particles of step 0. Each rank makes an equal share, and migration sorts out who owns which.
 */
#include "workloads/sph/state.h"

#include "parallel/ranks.h"
#include "particles/particle_io.h"
#include "particles/rebuild.h"
#include "physics/vector.h"
#include "workloads/sph/weight.h"

#include <stdlib.h>

struct new_particle {
    double position[3], velocity[3], density;
    int32_t type, image[3], zeros[2 * SPH_RATES];
};

struct batch {
    const struct sph_config *config;
    const struct weight *weights;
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

/* The site of the block itself that a particle is a copy or a periodic image of. */
static int64_t site_in_block(const struct scene *scene, const struct block *block, int axis,
                             int64_t site)
{
    const int64_t first = block->shape.sites.lo[axis];
    return first + (site - first + scene->inner[axis]) % scene->inner[axis];
}

/* The density bears the weight of the fluid above, exactly for Tait's equation. */
static void fill_fluid(const struct sph_config *config, const struct block *block,
                       const struct weight *weight, const int64_t site[3],
                       struct new_particle *particle)
{
    const struct scene *scene = &config->scene;
    const struct sph_physics *physics = &config->physics;
    const double c2 = physics->sound_speed * physics->sound_speed;
    double in_block[3], borne = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t own = site_in_block(scene, block, axis, site[axis]);
        const int64_t inner = scene->inner[axis],
                      last = axis == scene->wide ? scene->copies - 1 : 0;
        const bool spans = block->shape.sites.lo[axis] == 0 && block->shape.sites.hi[axis] == inner;
        const double x = scene_centre(scene, axis, physics->free_surface ? own : site[axis]);
        borne += weight->pull[axis] * (x - weight->surface[axis]);
        in_block[axis] = scene_centre(scene, axis, spans ? site[axis] : own);
        particle->velocity[axis] = block->velocity[axis];
        particle->image[axis] =
            (own >= inner && site[axis] < inner) - (own < 0 && site[axis] >= last * inner);
    }
    const double swirl =
        block->vortex_speed > 0 ? add_vortices(block, in_block, particle->velocity) : 0;
    particle->density *= pow(1 + 6 * borne / c2, 1.0 / 6) + tait_excess(fmax(swirl / c2, -0.14));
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
        fill_fluid(config, &config->scene.blocks[holds], &batch->weights[holds], site, particle);
}

static void upload_batch(struct sph *sph, const struct weight weights[], int64_t first, int64_t end)
{
    static const struct {
        int column, width;
        size_t offset;
    } FIELDS[] = {{PARTICLE_TYPE, 1, offsetof(struct new_particle, type)},
                  {PARTICLE_POSITION, 3, offsetof(struct new_particle, position)},
                  {PARTICLE_IMAGE, 3, offsetof(struct new_particle, image)},
                  {FLOW_VELOCITY, 3, offsetof(struct new_particle, velocity)},
                  {FLOW_DENSITY, 1, offsetof(struct new_particle, density)},
                  {FLOW_EARLIER_RATE, SPH_RATES, offsetof(struct new_particle, zeros)}};
    const struct sph_config *config = &sph->config;
    struct batch batch = {config, weights, memory_alloc(end - first, sizeof *batch.particles), 0};
    site_counts_visit(&config->site_counts, &config->scene, first, end, add_particle, &batch);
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
    struct weight weights[SCENE_MAX_SHAPES];
    weight_find(&sph->config, weights);
    particles_reserve(sph->particles, end - first);
    for (int64_t done = 0; done < particles_first_id(1, sph->total); done += PARTICLE_BATCH) {
        upload_batch(sph, weights, min64(first + done, end),
                     min64(first + done + PARTICLE_BATCH, end));
        if (ranks_count() > 1)
            (void)particles_sort(sph->particles); /* a lattice is never crowded */
    }
    sph_bodies_label(sph, true);
    const struct sph_frame frame = frame_at(&sph->config.forcing, 0);
    sph->clock.highest[SPH_SPEED_SQUARED] = sph->config.expected_speed * sph->config.expected_speed;
    sph->clock.highest[SPH_ACCELERATION_SQUARED] = length_squared(frame.acceleration);
    sph_rebuild(sph);
}
