/* Going from one stage to the next. A stage is left only when a step of the next is wanted, so the
 * output and the checks of its last step are its own. */
#include "workloads/md/state.h"

#include <inttypes.h>

static const double NO_DRIFT[3] = {0, 0, 0};

double md_time(const void *self)
{
    const struct md *md = self;
    return md->clock_time + (double)(md->step - md->clock_step) * md->stage->dt;
}

static int index_of_stage(const struct md *md)
{
    return (int)(md->stage - md->config.stages);
}

static void scale_velocities(const struct md *md, const double drift[3], double scale)
{
    const struct md_atoms atoms = md_atoms(md);
    md_adjust_velocities(&atoms, drift, (const double[3]){scale, scale, scale});
}

/* Draw velocities with no net momentum, and exactly at the temperature. */
static void thermalize(struct md *md)
{
    const struct md_atoms atoms = md_atoms(md);
    md_draw_velocities(&atoms, md->config.seed, index_of_stage(md));
    const struct md_totals drawn = md_totals(md, MD_POTENTIAL);
    double drift[3];
    for (int axis = 0; axis < 3; axis++)
        drift[axis] = drawn.of[MD_MOMENTUM + axis] / md_total_mass(md);
    scale_velocities(md, md->config.frozen_atoms > 0 ? NO_DRIFT : drift, 1);

    const double wanted =
        0.5 * md_freedoms(md) * md->config.units.boltzmann * md_temperature_in(md, md->step);
    const double kinetic = md_totals(md, MD_KINETIC + 1).of[MD_KINETIC];
    scale_velocities(md, NO_DRIFT, wanted > 0 ? sqrt(wanted / kinetic) : 0);
}

void md_resume_stage(struct md *md)
{
    if (md->config.frozen_atoms > 0)
        scale_velocities(md, NO_DRIFT, 1);
    md_compute_forces(md);
    if (md->stage->minimizes)
        md_resume_minimizer(md);
}

/* The chains and the barostat start at rest. */
void md_enter_stage(struct md *md, bool draws_velocities)
{
    if (md_is_stretched(md))
        md_rebuild(md);
    const double *length = md->space.length;
    md->bath = (struct md_bath){0};
    md->box = (struct md_box){.length = {length[0], length[1], length[2]},
                              .unstrained = {length[0], length[1], length[2]}};
    md->fire = (struct md_fire){.dt = md->stage->dt, .mixing = MD_FIRST_MIXING};
    if (md->stage->minimizes)
        scale_velocities(md, NO_DRIFT, 0);
    else if (draws_velocities)
        thermalize(md);
    md_resume_stage(md);
    md_set_reference(md);
}

static int64_t steps_left(const struct md *md)
{
    return md_has_minimized(md) ? 0 : max64(md->stage->steps - (md->step - md->stage_start), 0);
}

enum milestone md_milestone(const void *self)
{
    const struct md *md = self;
    if (md->cramped)
        return MILESTONE_STOP;
    if (steps_left(md) > 0)
        return MILESTONE_NONE;
    return index_of_stage(md) + 1 < md->config.stage_count ? MILESTONE_STAGE : MILESTONE_END;
}

void md_enter_next_stage_if_due(struct md *md)
{
    if (md_milestone(md) != MILESTONE_STAGE)
        return;
    const struct md_stage *before = md->stage, *next = before + 1;
    md_rdf_end_stage(md);
    md->clock_time = md_time(md);
    md->clock_step = md->stage_start = md->step;
    md->stage = next;
    md_tables_set_species(&md->tables, &md->config, next->dt);
    md_enter_stage(md, next->draws_velocities || before->minimizes);
}

static void warn_if_short_of_steps(const struct md *md)
{
    const struct value *steps = input_get(md->input, "run.steps"),
                       *end_time = input_get(md->input, "run.end_time");
    const bool is_last =
        steps_left(md) == 0 || (value_is_set(steps) && md->step == steps->integer[0]) ||
        (value_is_set(end_time) && md_time(md) >= workload_end_threshold(end_time->real[0]));
    if (is_last && !md_has_minimized(md))
        warn("at step %" PRId64
             " the minimiser has used up its steps, with a force of %.3g left. Give "
             "it more, to reach force_tolerance = %g.",
             md->step, md_control(md)->slope.residual, md->stage->force_tolerance);
}

int64_t md_advance(void *self, int64_t most, double end_time)
{
    struct md *md = self;
    const int64_t before = md->step;
    if (md_control(md)->last_step != UINT64_MAX)
        return 0;
    md_enter_next_stage_if_due(md);
    const int64_t last = before + workload_steps_until(end_time, md_time(md), md->stage->dt,
                                                       min64(most, steps_left(md)));
    if (md->stage->minimizes) {
        md_minimize(md, last);
        warn_if_short_of_steps(md);
    } else {
        md_integrate(md, last);
    }
    return md->step - before;
}
