/* The workload's columns in the particle layer. */
#include "workloads/sph/state.h"

/* The fluid is nearly incompressible, so its fullest row is little longer than the mean. */
static const double FULLEST_ROW = 1.08;

/* Pressure, kind and rank, in a snapshot. */
enum { SPH_DISPLAY_BYTES = sizeof(double) + 2 * sizeof(int32_t) };

struct particle_setup sph_particle_setup(const struct sph *sph)
{
    const struct sph_config *config = &sph->config;
    const struct sph_physics *physics = &config->physics;
    const double ball = physics->dims == 2 ? M_PI : 4 * M_PI / 3;
    const int real_bytes = config->mixed ? sizeof(float) : sizeof(double);
    return (struct particle_setup){
        .columns = {{FLOW_VELOCITY, 3, sizeof(double), true},
                    {FLOW_DENSITY, 1, sizeof(double), true},
                    {FLOW_PACKED, config->mixed ? 1 : 0, sizeof(struct sph_packed), false},
                    {FLOW_RATE, SPH_RATES, real_bytes, false},
                    {FLOW_EARLIER_RATE, SPH_RATES, real_bytes, true},
                    {FLOW_SHIFT, physics->shifts ? 3 : 0, real_bytes, false}},
        .most_neighbours =
            FULLEST_ROW * ball * pow(sph->space.range, physics->dims) / physics->volume,
        .output_bytes = input_integer(sph->input, "output.snapshot_every") > 0
                            ? PARTICLE_WRAPPED_BYTES + SPH_DISPLAY_BYTES
                            : 0,
        .has_roles = true,
        .keeps_points = !config->mixed,
        .list_limit = input_is(sph->input, "sph.list_memory", "auto")
                          ? INFINITY
                          : 0x1p20 * input_real(sph->input, "sph.list_memory"),
        .balances = input_integer(sph->input, "sph.balance")};
}

struct sph_particles sph_particles(const struct sph *sph)
{
    const struct particles *set = sph->particles;
    struct sph_particles particles = {.view = particles_view(set),
                                      .list = set->list,
                                      .physics = sph->config.physics,
                                      .density = particles_column(set, FLOW_DENSITY),
                                      .packed = particles_column(set, FLOW_PACKED)};
    /* Only in mixed precision do the points follow the particles. */
    particles.search = particle_search_sizes(
        &particles.view, sph->config.mixed ? 2 * particles.physics.smoothing : set->space.range);
    for (int axis = 0; axis < 3; axis++) {
        particles.velocity[axis] = particles_column(set, FLOW_VELOCITY + axis);
        particles.shift[axis] = particles_column(set, FLOW_SHIFT + axis);
    }
    for (int rate = 0; rate < SPH_RATES; rate++) {
        particles.rate[rate] = particles_column(set, FLOW_RATE + rate);
        particles.earlier_rate[rate] = particles_column(set, FLOW_EARLIER_RATE + rate);
    }
    return particles;
}

struct sph_pass sph_pass(const struct sph *sph, struct gate gate)
{
    return (struct sph_pass){
        .particles = sph_particles(sph), .control = sph->ahead.device.data, .gate = gate};
}

column_set sph_flow_columns(const struct sph *sph)
{
    return sph->config.mixed ? COLUMNS(FLOW_PACKED, 1)
                             : COLUMNS(FLOW_VELOCITY, 3) | COLUMNS(FLOW_DENSITY, 1);
}
