/* The minimiser's steps: forces, the slope, steering, and a move. kernels/common/md_fire.c has the
 * method, and decides on the device when it is over. */
#include "workloads/md/state.h"

#include "parallel/allreduce.h"

/* All get the lightest's, for which dt is known to be stable. */
static double inertia_of(const struct md_config *config)
{
    double least = INFINITY;
    for (int type = 0; type < config->source.types; type++)
        least = fmin(least, config->mass[type]);
    return least * config->units.mass_to_energy;
}

static struct md_fire_step after_step(const struct md *md, uint64_t step, bool closes, bool opens)
{
    const struct md_stage *stage = md->stage;
    return (struct md_fire_step){.control = md->ahead.device.data,
                                 .step = step,
                                 .closes = closes,
                                 .opens = opens,
                                 .dt = stage->dt,
                                 .inertia = inertia_of(&md->config),
                                 .tolerance = stage->force_tolerance,
                                 .atoms = (double)md->atoms,
                                 .relaxes_box = stage->barostat != BAROSTAT_NONE,
                                 .couples = stage->barostat == BAROSTAT_ISO,
                                 .pressure = stage->pressure / md->config.units.to_pressure,
                                 .tail = md_tail_times_volume(md),
                                 .frame = md_frame(md)};
}

static void sum_slope(const struct md *md, const struct md_fire_step *step)
{
    const struct md_atoms atoms = md_atoms(md);
    md_fire_raise_peaks(&atoms, step);
    allreduce(&(struct reduction){.words = step->control->peaks, .highest = MD_PEAKS});
    md_fire_add_slope(&atoms, step);
    allreduce(&(struct reduction){.words = step->control->sums, .sums = MD_SLOPE_WORDS});
}

static void turn(struct md *md, uint64_t number, bool closes, bool opens)
{
    const struct md_fire_step step = after_step(md, number, closes, opens);
    const struct md_atoms atoms = md_atoms(md);
    const struct md_opening opening = md_opening(md, number + 1);
    if (closes)
        sum_slope(md, &step);
    md_fire_turn(&step);
    if (opens)
        md_fire_descend(&atoms, &opening);
}

static void take_step(struct md *md, struct gate gate, bool goes_on)
{
    md_sweep_forces(md, md_storing_pass(md, goes_on), gate);
    turn(md, gate.stage, true, goes_on);
}

void md_resume_minimizer(struct md *md)
{
    struct md_control *control = md->ahead.device.data;
    device_copy(&control->fire, &md->fire, sizeof md->fire, STREAM_MAIN);
    device_copy(&control->box, &md->box, sizeof md->box, STREAM_MAIN);
    turn(md, (uint64_t)md->step, true, false);
    md_fetch_control(md);
}

bool md_has_minimized(const struct md *md)
{
    return md->stage->minimizes && isfinite(md_control(md)->slope.residual) &&
           md_fire_is_over(md_control(md), md->stage->force_tolerance);
}

void md_minimize(struct md *md, int64_t last)
{
    if (md_fire_is_over(md_control(md), md->stage->force_tolerance))
        return;
    turn(md, (uint64_t)md->step, false, true);
    md_run_steps(md, take_step, last);
    md->fire = md_control(md)->fire;
    if (md_has_minimized(md)) {
        const struct md_atoms atoms = md_atoms(md);
        md_adjust_velocities(&atoms, (const double[3]){0}, (const double[3]){0});
    }
}
