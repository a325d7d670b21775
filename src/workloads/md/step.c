/* Time steps, by velocity Verlet: kick and drift, exchange, forces, kick. Between two calls of
 * md_advance() the atoms have the positions, velocities, forces and energies of a whole step. */
#include "workloads/md/state.h"

#include "particles/balance.h"
#include "particles/rebuild.h"

double md_time(const void *self)
{
    const struct md *md = self;
    return md->clock_time + (double)(md->step - md->clock_step) * md->config.dt;
}

void md_rebuild(struct md *md)
{
    md_refuse_crowding(md, particles_rebuild(md->particles));
    md->list_builds++;
}

static bool samples_pairs(const struct md *md, int64_t step)
{
    return md->rdf.every > 0 && step % md->rdf.every == 0 && step >= md->rdf.start;
}

struct steps {
    struct md *md;
    int64_t last;
};

/* The atoms have drifted. It ends with the next drift, since that decides whether the list is
 * stale. The tuned force kernels also kick, and without a thermostat they drift too. */
static void enqueue_step(void *context, uint64_t step)
{
    const struct steps *steps = context;
    struct md *md = steps->md;
    const struct gate gate = ahead_gate(&md->ahead, step);
    const bool goes_on = (int64_t)step < steps->last;
    const bool fused = goes_on && md->config.thermostat == THERMOSTAT_NONE && !md->variant;

    /* Exchange, forces, kick. */
    md_sweep_forces(md, fused ? MD_PASS_CONTINUE : goes_on ? MD_PASS_FORCE : MD_PASS_TALLY, gate);
    if (md->variant)
        md_kick(md, gate);
    if (samples_pairs(md, (int64_t)step))
        md_count_pairs(md, gate);
    md_thermostat(md, step, goes_on);
    if (goes_on && !fused)
        md_kick_and_drift(md, step + 1);
    if (goes_on)
        md_take_next_positions(md);
}

static void undo_step(void *context, uint64_t step)
{
    const struct steps *steps = context;
    steps->md->rdf.samples -= samples_pairs(steps->md, (int64_t)step);
    if ((int64_t)step < steps->last)
        md_take_next_positions(steps->md);
}

/* Take steps until the next list is due, or about then. Returns whether it has halted for one. */
static bool run_burst(struct steps *steps, bool halted)
{
    struct md *md = steps->md;
    const int64_t every = md->config.rebuild_every, first = ++md->step;
    if (halted || (every > 0 && first % every == 0)) {
        md->list_builds += md->particles->rebuilt_for != (uint64_t)first;
        md_refuse_crowding(
            md, particles_rebuild_ahead(md->particles, ahead_gate(&md->ahead, (uint64_t)first)));
    }
    const int64_t last =
        every > 0 ? min64(steps->last, first + (every - 1 - first % every)) : steps->last;
    const struct burst_end end =
        ahead_run(&md->ahead, &(struct burst){(uint64_t)first, (uint64_t)last + 1, every == 0,
                                              enqueue_step, undo_step, steps});
    md->step = (int64_t)end.next - 1;
    balance_count_steps(md->particles, md->step + 1 - first);
    if (md_control(md)->last_step != UINT64_MAX)
        steps->last = min64(steps->last, md->step + 1);
    return end.halted;
}

int64_t md_advance(void *self, int64_t most, double end_time)
{
    struct md *md = self;
    const int64_t before = md->step;
    if (md_control(md)->last_step != UINT64_MAX)
        return 0;
    struct steps steps = {md, before +
                                  workload_steps_until(end_time, md_time(md), md->config.dt, most)};
    md_begin_thermostat(md);
    md_kick_and_drift(md, (uint64_t)before + 1);
    md_take_next_positions(md);
    for (bool halted = false; md->step < steps.last;)
        halted = run_burst(&steps, halted);
    md_end_thermostat(md);
    return md->step - before;
}
