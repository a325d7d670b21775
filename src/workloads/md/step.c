/* Time steps, by velocity Verlet: kick and drift, exchange, forces, kick. Between two calls of
 * md_advance() the atoms have the positions, velocities, forces and energies of a whole step. */
#include "workloads/md/state.h"

#include "particles/balance.h"
#include "particles/rebuild.h"

#include <inttypes.h>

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
    const bool fused =
        goes_on && md->stage->thermostat == THERMOSTAT_NONE && !md_has_baths(md) && !md->variant;
    const enum md_pass storing = md_stage_changes_box(md->stage) ? MD_PASS_STRESS : MD_PASS_FORCE;

    /* Exchange, forces, kick. */
    md_sweep_forces(md, fused ? MD_PASS_CONTINUE : goes_on ? storing : MD_PASS_TALLY, gate);
    if (md->variant && !md->stage->minimizes)
        md_kick(md, gate);
    if (md_samples_pairs(md, (int64_t)step))
        md_count_pairs(md, gate);
    md_step_baths(md, step, goes_on);
    if (goes_on && !fused)
        md_kick_and_drift(md, step + 1);
    if (goes_on)
        md_take_next_positions(md);
}

static void undo_step(void *context, uint64_t step)
{
    const struct steps *steps = context;
    steps->md->rdf.samples -= md_samples_pairs(steps->md, (int64_t)step);
    if ((int64_t)step < steps->last)
        md_take_next_positions(steps->md);
}

/* The box of the step that has been opened becomes the frame. After a halt the host knows it. */
static void rebuild_for(struct md *md, uint64_t step, bool halted)
{
    const bool anew = md->particles->rebuilt_for != step;
    if (anew && md_stage_changes_box(md->stage)) {
        if (!halted)
            buffer_download(md->ahead.host.data, &md->ahead.device);
        if (md_control(md)->cramped)
            return;
        md_take_frame(md, md_control(md)->box.length);
    }
    md->list_builds += anew;
    md_refuse_crowding(md, particles_rebuild_ahead(md->particles, ahead_gate(&md->ahead, step)));
}

/* Take steps until the next list is due, or about then. Returns whether it has halted for one. */
static bool run_burst(struct steps *steps, bool halted)
{
    struct md *md = steps->md;
    const int64_t every = md->config.rebuild_every, first = ++md->step;
    if (halted || (every > 0 && first % every == 0))
        rebuild_for(md, (uint64_t)first, halted);
    const int64_t last =
        every > 0 ? min64(steps->last, first + (every - 1 - first % every)) : steps->last;
    const struct burst_end end =
        ahead_run(&md->ahead, &(struct burst){(uint64_t)first, (uint64_t)last + 1, every == 0,
                                              enqueue_step, undo_step, steps});
    md->step = (int64_t)end.next - 1;
    if (md_control(md)->cramped) { /* the halt was at a step that has been taken */
        steps->last = ++md->step;
        md->rdf.samples += md_samples_pairs(md, md->step);
    }
    balance_count_steps(md->particles, md->step + 1 - first);
    if (md_control(md)->last_step != UINT64_MAX)
        steps->last = min64(steps->last, md->step + 1);
    return end.halted;
}

/* The first of them has been opened. */
static void take_steps(struct md *md, int64_t last)
{
    struct steps steps = {md, last};
    md_take_next_positions(md);
    for (bool halted = false; md->step < steps.last;)
        halted = run_burst(&steps, halted);
}

static void integrate(struct md *md, int64_t last)
{
    md_begin_baths(md);
    md_kick_and_drift(md, (uint64_t)md->step + 1);
    take_steps(md, last);
    md_end_baths(md);
    if (md_control(md)->cramped) {
        md_note_cramped(md, md_control(md)->cramped_length);
        md_compute_forces(md);
    }
}

static void minimize(struct md *md, int64_t last)
{
    while (md->step < last && !md_fire_has_converged(md) && isfinite(md->slope.force_squared) &&
           md_control(md)->last_step == UINT64_MAX) {
        md_fire_move(md);
        if (md->cramped)
            return;
        take_steps(md, md->step + 1);
        md_fire_look(md);
    }
    const struct value *last_of_run = input_get(md->input, "run.steps");
    const struct md_atoms atoms = md_atoms(md);
    if (md_fire_has_converged(md))
        md_adjust_velocities(&atoms, (const double[3]){0}, (const double[3]){0});
    else if (md_steps_left_in_stage(md) == 0 || md->step == last_of_run->integer[0])
        warn("at step %" PRId64
             " the minimiser has used up its steps, with a force of %.3g left. Give "
             "it more, to reach force_tolerance = %g.",
             md->step, md->slope.residual, md->stage->force_tolerance);
}

int64_t md_advance(void *self, int64_t most, double end_time)
{
    struct md *md = self;
    const int64_t before = md->step;
    if (md_control(md)->last_step != UINT64_MAX)
        return 0;
    md_enter_next_stage_if_due(md);
    most = min64(most, md_steps_left_in_stage(md));
    (md->stage->minimizes ? minimize : integrate)(
        md, before + workload_steps_until(end_time, md_time(md), md->stage->dt, most));
    return md->step - before;
}
