/* The parts of a step that move atoms and hold their temperature. */
#include "workloads/md/state.h"

#include "parallel/allreduce.h"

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
        .dt = md->config.dt,
        .longest_move_squared = longest * longest,
        .stale_squared = md->config.rebuild_every == 0 ? fmax(half_skin * half_skin, 1e-300) : 0,
        .control = md->ahead.device.data};
}

void md_kick_and_drift(struct md *md, uint64_t step)
{
    const struct md_config *config = &md->config;
    const double keep = exp(-config->dt / config->damping);
    const struct md_thermostat_action thermostat = {
        .chained = md_has_chain(md),
        .langevin = config->thermostat == THERMOSTAT_LANGEVIN,
        .keep = keep,
        .noise = sqrt((1 - keep * keep) * config->units.boltzmann * config->temperature),
        .seed = config->seed};
    const struct md_atoms atoms = md_atoms(md);
    const struct md_opening opening = md_opening(md, step);
    md_open_step(&atoms, &opening, &thermostat);
}

/* A second call undoes the first. */
void md_take_next_positions(struct md *md)
{
    if (md->config.mixed)
        particles_swap_columns(md->particles, PARTICLE_POINT, ATOM_NEXT_POINT, 1);
    else
        particles_swap_columns(md->particles, PARTICLE_POSITION, ATOM_NEXT_POSITION, 3);
}

double md_freedoms(const struct md *md)
{
    return 3 * (double)(md->atoms - 1);
}

struct chain_settings md_chain_settings(const struct md *md)
{
    const struct md_config *config = &md->config;
    return (struct chain_settings){config->units.boltzmann * config->temperature, md_freedoms(md),
                                   config->damping, config->dt};
}

static void step_chain(struct md *md, uint64_t step, bool closes, bool opens)
{
    md_step_chain(&(struct md_chain_steps){md->ahead.device.data, md_chain_settings(md),
                                           (double)md->atoms, step, closes, opens, md->bath});
}

void md_begin_thermostat(struct md *md)
{
    if (md_has_chain(md))
        step_chain(md, (uint64_t)md->step, false, true);
}

void md_thermostat(struct md *md, uint64_t step, bool opens_next)
{
    if (!md_has_chain(md))
        return;
    struct md_control *control = md->ahead.device.data;
    allreduce(&(struct reduction){.words = control->kinetic, .sums = LENGTH(control->kinetic)});
    step_chain(md, step, true, opens_next);
}

void md_end_thermostat(struct md *md)
{
    if (!md_has_chain(md))
        return;
    const struct md_control *control = md_control(md);
    const struct md_atoms atoms = md_atoms(md);
    md->bath = control->bath;
    md_adjust_velocities(&atoms, (const double[3]){0}, control->owed[0]);
    reduce_count_broken_sums((int64_t)control->broken_sums);
}
