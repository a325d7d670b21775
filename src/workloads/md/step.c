/* Time steps, by velocity Verlet: kick and drift, exchange, forces, kick. Before and after
 * md_integrate() the atoms have the positions, velocities, forces and energies of a whole step. */
#include "workloads/md/state.h"

static void kick_and_drift(struct md *md, uint64_t step)
{
    const struct md_thermostat_action thermostat = md_thermostat_action(md, (int64_t)step);
    const struct md_atoms atoms = md_atoms(md);
    const struct md_opening opening = md_opening(md, step);
    md_open_step(&atoms, &opening, &thermostat);
}

/* Where nothing comes between two steps, the tuned force kernels also kick and drift for the next.
 */
static bool fuses_steps(const struct md *md)
{
    return md->stage->thermostat == THERMOSTAT_NONE && !md_has_baths(md) && !md->variant;
}

static void take_step(struct md *md, struct gate gate, bool goes_on)
{
    const uint64_t step = gate.stage;
    const bool fused = goes_on && fuses_steps(md);

    md_sweep_forces(md, fused ? MD_PASS_CONTINUE : md_storing_pass(md, goes_on), gate);
    if (md->variant)
        md_kick(md, gate);
    if (md_samples_pairs(md, (int64_t)step))
        md_count_pairs(md, gate);
    md_step_baths(md, step, goes_on);
    if (goes_on && !fused)
        kick_and_drift(md, step + 1);
}

void md_integrate(struct md *md, int64_t last)
{
    md_begin_baths(md);
    kick_and_drift(md, (uint64_t)md->step + 1);
    md_run_steps(md, take_step, last);
    md_end_baths(md);
}
