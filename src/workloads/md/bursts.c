/* Running ahead: the host enqueues the steps of a method in bursts, and between two of those it
 * rebuilds the neighbour list, if that has gone stale. */
#include "workloads/md/state.h"

#include "particles/balance.h"
#include "particles/rebuild.h"

struct steps {
    struct md *md;
    md_step_function *take;
    int64_t last;
};

/* A second call undoes the first. */
static void take_next_positions(struct md *md)
{
    if (md->config.mixed)
        particles_swap_columns(md->particles, PARTICLE_POINT, ATOM_NEXT_POINT, 1);
    else
        particles_swap_columns(md->particles, PARTICLE_POSITION, ATOM_NEXT_POSITION, 3);
}

static void enqueue_step(void *context, uint64_t step)
{
    const struct steps *steps = context;
    const bool goes_on = (int64_t)step < steps->last;
    steps->take(steps->md, ahead_gate(&steps->md->ahead, step), goes_on);
    if (goes_on)
        take_next_positions(steps->md);
}

static void undo_step(void *context, uint64_t step)
{
    const struct steps *steps = context;
    steps->md->rdf.samples -= md_samples_pairs(steps->md, (int64_t)step);
    if ((int64_t)step < steps->last)
        take_next_positions(steps->md);
}

/* The box of the step that has been opened becomes the frame. After a halt the host knows it. */
static void rebuild_for(struct md *md, uint64_t step, bool halted)
{
    const bool anew = md->particles->rebuilt_for != step;
    if (anew && md_stage_changes_box(md->stage)) {
        if (!halted)
            md_fetch_control(md);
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
    if (md_control(md)->unopened == end.next + 1) { /* the halt was at a step that has been taken */
        steps->last = ++md->step;
        md->rdf.samples += md_samples_pairs(md, md->step);
    }
    balance_count_steps(md->particles, md->step + 1 - first);
    if (md_control(md)->last_step != UINT64_MAX)
        steps->last = min64(steps->last, md->step + 1);
    return end.halted;
}

void md_run_steps(struct md *md, md_step_function *take, int64_t last)
{
    struct steps steps = {md, take, last};
    take_next_positions(md);
    for (bool halted = false; md->step < steps.last;)
        halted = run_burst(&steps, halted);

    const struct md_control *control = md_control(md);
    if (md_stage_changes_box(md->stage))
        md->box = control->box;
    if (control->cramped)
        md_note_cramped(md, control->cramped_length);
    if (control->unopened == (uint64_t)md->step + 1) /* that step was not known to be the last */
        md_compute_forces(md);
}
