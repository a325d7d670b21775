/* The atoms' columns in the particle layer. */
#include "workloads/md/state.h"

#include <inttypes.h>

struct particle_setup md_particle_setup(const struct md *md)
{
    const struct md_config *config = &md->config;
    const double *length = md->space.length;
    const double density = (double)md->atoms / (length[0] * length[1] * length[2]);
    const int real_bytes = config->mixed ? sizeof(float) : sizeof(double);
    const bool wraps = input_integer(md->input, "output.snapshot_every") > 0 ||
                       input_integer(md->input, "md.write_data");
    /* The fullest row of millions in a liquid has about a fifth more than the mean. */
    return (struct particle_setup){
        .most_neighbours = 1.22 * density * 4 * M_PI / 3 * pow(md->space.range, 3),
        .output_bytes = wraps ? PARTICLE_WRAPPED_BYTES : 0,
        .balances = input_integer(md->input, "md.balance"),
        .columns = {
            {ATOM_LABEL, 1, sizeof(int64_t), true},
            {ATOM_VELOCITY, 3, sizeof(double), true},
            {ATOM_ORIGIN, 3, sizeof(double), true},
            {ATOM_FORCE, 3, sizeof(double), false},
            {ATOM_NEXT_POINT, config->mixed ? 1 : 0, sizeof(struct point), false},
            {ATOM_ENERGY, 1, sizeof(double), false},
            {ATOM_VIRIAL, TENSOR, sizeof(double), false},
            {ATOM_CUT_ENERGY, 1, sizeof(float), false},
            {ATOM_SLOPE, config->potential->pattern == PATTERN_EMBEDDED, real_bytes, false},
            {ATOM_FORCE_SUM, config->potential->pattern == PATTERN_BONDS ? 3 : 0, sizeof(uint64_t),
             false},
        }};
}

struct md_atoms md_atoms(const struct md *md)
{
    const struct particles *particles = md->particles;
    struct md_atoms atoms = {.view = particles_view(particles),
                             .list = particles->list,
                             .owned = particles->owned,
                             .species = md->tables.species.data,
                             .label = particles_column(particles, ATOM_LABEL),
                             .next_point = particles_column(particles, ATOM_NEXT_POINT),
                             .energy = particles_column(particles, ATOM_ENERGY),
                             .cut_energy = particles_column(particles, ATOM_CUT_ENERGY),
                             .slope = particles_column(particles, ATOM_SLOPE),
                             .slope_texture = particles->columns[ATOM_SLOPE].texture};
    const int next_position = md->config.mixed ? PARTICLE_POSITION : ATOM_NEXT_POSITION;
    for (int axis = 0; axis < 3; axis++) {
        atoms.velocity[axis] = particles_column(particles, ATOM_VELOCITY + axis);
        atoms.origin[axis] = particles_column(particles, ATOM_ORIGIN + axis);
        atoms.force[axis] = particles_column(particles, ATOM_FORCE + axis);
        atoms.next_position[axis] = particles_column(particles, next_position + axis);
        atoms.force_sum[axis] = particles_column(particles, ATOM_FORCE_SUM + axis);
    }
    for (int component = 0; component < TENSOR; component++)
        atoms.virial[component] = particles_column(particles, ATOM_VIRIAL + component);
    return atoms;
}

/* No sound run comes near it. */
double md_longest_move(const struct md *md)
{
    return 0.2 * md->config.cutoff;
}

/* No pair can have come within the cutoff unlisted until an atom has moved half the skin. */
struct md_opening md_opening(const struct md *md, uint64_t step)
{
    const double half_skin = 0.5 * md->config.skin, longest = md_longest_move(md);
    return (struct md_opening){
        .step = step,
        .dt = md->stage->dt,
        .longest_move_squared = longest * longest,
        .stale_squared = md->config.rebuild_every == 0 ? fmax(half_skin * half_skin, 1e-300) : 0,
        .control = md->ahead.device.data};
}

void md_refuse_crowding(const struct md *md, int64_t crowded)
{
    if (crowded < 0)
        return;
    int64_t label;
    device_copy(&label, md_atoms(md).label + crowded, sizeof label, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    fail(STATUS_INVALID,
         "at step %" PRId64 ", atom %" PRId64
         " has more than %d neighbours, or %d atoms in its cell. "
         "Look for overlapping atoms, or shorten the cutoff.",
         md->step, label, PARTICLE_MAX_NEIGHBOURS, PARTICLE_MAX_PER_CELL);
}
