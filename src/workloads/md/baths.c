/* What holds the temperature and the pressure, or strains the box, between two time steps. */
#include "workloads/md/state.h"

#include "parallel/allreduce.h"

/* Frozen atoms take up momentum, so then none is conserved. */
double md_freedoms(const struct md *md)
{
    return 3 * (double)(md->atoms - max64(md->config.frozen_atoms * md_copy_count(md), 1));
}

double md_temperature_in(const struct md *md, int64_t step)
{
    const struct md_stage *stage = md->stage;
    const double done =
        stage->ramp_steps > 0 ? (double)(step - md->stage_start) / (double)stage->ramp_steps : 0;
    return stage->temperature + (stage->temperature_end - stage->temperature) * fmin(done, 1);
}

struct md_thermostat_action md_thermostat_action(const struct md *md, int64_t step)
{
    const struct md_config *config = &md->config;
    const double keep = exp(-md->stage->dt / md->stage->damping);
    return (struct md_thermostat_action){
        .chained = md_has_baths(md),
        .stretched = md_stage_changes_box(md->stage),
        .langevin = md->stage->thermostat == THERMOSTAT_LANGEVIN,
        .keep = keep,
        .noise = sqrt((1 - keep * keep) * config->units.boltzmann * md_temperature_in(md, step)),
        .seed = config->seed};
}

struct chain_settings md_chain_settings(const struct md *md, int64_t step)
{
    return (struct chain_settings){md->config.units.boltzmann * md_temperature_in(md, step),
                                   md_freedoms(md), md->stage->damping, md->stage->dt,
                                   md_freedoms(md)};
}

/* The inertia rests on a temperature. A cold run takes that of a room, or of the unit of energy. */
struct md_barostat md_barostat(const struct md *md, int64_t step)
{
    const struct md_stage *stage = md->stage;
    const struct md_units *units = &md->config.units;
    const double hottest = fmax(stage->temperature, stage->temperature_end),
                 damping = stage->pressure_damping;
    const double thermal_energy = units->boltzmann * (hottest > 0            ? hottest
                                                      : units->boltzmann < 1 ? 300
                                                                             : 1);
    struct md_barostat barostat = {
        .couples = stage->barostat == BAROSTAT_ISO,
        .pressure = stage->pressure / units->to_pressure,
        .inertia = (double)(md->atoms + 1) * thermal_energy * damping * damping,
        .has_chain = stage->barostat != BAROSTAT_NONE && stage->thermostat != THERMOSTAT_NONE &&
                     fmin(stage->temperature, stage->temperature_end) > 0,
        .chain = {units->boltzmann * md_temperature_in(md, step), 0, damping, stage->dt, 1}};
    for (int axis = 0; axis < 3; axis++) {
        barostat.holds[axis] = md_barostat_holds(stage, axis);
        barostat.chain.freedoms =
            barostat.couples ? 1 : barostat.chain.freedoms + barostat.holds[axis];
    }
    return barostat;
}

static void step_baths(struct md *md, uint64_t step, bool closes, bool opens)
{
    const struct md_chain_steps chain = {md->ahead.device.data,
                                         md_chain_settings(md, (int64_t)step),
                                         md_chain_settings(md, (int64_t)step + 1),
                                         (double)md->atoms,
                                         step,
                                         closes,
                                         opens,
                                         md->bath};
    if (!md_stage_changes_box(md->stage)) {
        md_step_chain(&chain);
        return;
    }
    const double *rate = md->stage->strain_rate;
    md_step_box(&(struct md_box_steps){.chain = chain,
                                       .has_chain = md_has_chain(md),
                                       .samples = md_samples_pairs(md, (int64_t)step),
                                       .barostat = md_barostat(md, (int64_t)step),
                                       .strain_rate = {rate[0], rate[1], rate[2]},
                                       .tail = md_tail_times_volume(md),
                                       .frame = md_frame(md),
                                       .start = md->box});
}

void md_begin_baths(struct md *md)
{
    if (md_has_baths(md))
        step_baths(md, (uint64_t)md->step, false, true);
}

/* The force kernels have already summed the kinetic energy that a chain alone needs. */
void md_step_baths(struct md *md, uint64_t step, bool opens_next)
{
    if (!md_has_baths(md))
        return;
    struct md_control *control = md->ahead.device.data;
    const bool changes = md_stage_changes_box(md->stage);
    if (changes) {
        const struct md_atoms atoms = md_atoms(md);
        md_add_stresses(&atoms, control, step);
    }
    allreduce(&(struct reduction){.words = control->sums,
                                  .sums = changes ? MD_BOX_WORDS : MD_KINETIC_WORDS});
    step_baths(md, step, true, opens_next);
}

void md_end_baths(struct md *md)
{
    if (!md_has_baths(md))
        return;
    const struct md_control *control = md_control(md);
    const struct md_atoms atoms = md_atoms(md);
    md->bath = control->bath;
    md_adjust_velocities(&atoms, (const double[3]){0}, control->owed[0]);
    reduce_count_broken_sums((int64_t)control->broken_sums);
}
