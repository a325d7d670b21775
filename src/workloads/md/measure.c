/* Observables, checks and the digest. */
#include "workloads/md/state.h"

#include "base/text.h"
#include "parallel/reduce.h"
#include "particles/totals.h"
#include "physics/vector.h"

#include <inttypes.h>
#include <stdlib.h>

static const double STEPS_PER_TOLERANCE = 1e5;

/* Where little moves, drifts are measured against this share of the potential energy. */
static const double COLD_SCALE = 1e-4;

/* Forces cancel in pairs up to rounding. */
static const double MOMENTUM_LIMIT_DOUBLE = 1e-9, MOMENTUM_LIMIT_MIXED = 1e-4;

struct surveying {
    const struct md *md;
    struct md_survey survey;
};

static struct surveying surveying_from(const struct md *md, int first)
{
    struct surveying surveying = {md, {.first = first, .at_rest = md->stage->minimizes}};
    for (int axis = 0; axis < 3; axis++)
        surveying.survey.stretch[axis] = md->box.length[axis] / md->space.length[axis];
    return surveying;
}

static void summarize_own(const void *context, const struct summary_scales *scales,
                          struct summary summaries[])
{
    const struct surveying *surveying = context;
    const struct md_atoms atoms = md_atoms(surveying->md);
    md_summarize(&atoms, &surveying->survey, scales, summaries);
}

static void summarize(const struct md *md, double suspect_kinetic,
                      const struct summary_scales *scales, struct summary summaries[])
{
    struct surveying surveying = surveying_from(md, 0);
    surveying.survey.suspect_kinetic = suspect_kinetic;
    summarize_own(&surveying, scales, summaries);
    reduce_summaries(summaries, scales);
}

static void totals_from(const struct md *md, int first, int count, struct total totals[])
{
    const struct surveying surveying = surveying_from(md, first);
    totals_take(summarize_own, &surveying, count, totals);
}

struct md_totals md_totals(const struct md *md, int quantities)
{
    struct total each[MD_QUANTITIES];
    totals_from(md, 0, quantities, each);
    struct md_totals totals = {0};
    for (int index = 0; index < quantities; index++) {
        totals.of[index] = each[index].sum;
        totals.not_finite = max64(totals.not_finite, each[index].not_finite);
    }
    totals.max_force = quantities > MD_FORCE_SQUARED ? sqrt(each[MD_FORCE_SQUARED].highest) : NAN;
    return totals;
}

double md_total_mass(const struct md *md)
{
    const struct md_config *config = &md->config;
    double mass = 0;
    for (int type = 0; type < config->source.types; type++)
        mass +=
            config->frozen[type] ? 0 : (double)config->source.type_count[type] * config->mass[type];
    return mass * (double)md_copy_count(md) * config->units.mass_to_energy;
}

/* The tail counts with the energy whose slope is its pressure. */
static double energy_of_box(const struct md *md)
{
    const struct md_barostat barostat = md_barostat(md, md->step);
    return barostat.pressure * md_volume(md) + md_tail_of_box(md).virial / 3 +
           0.5 * barostat.inertia * length_squared(md->box.rate) +
           chain_energy(&md->box.chain, &barostat.chain);
}

/* The forces belong to the shifted potential, whatever the reported energy is. */
double md_conserved_energy(const struct md *md, const struct md_totals *totals)
{
    if (md->stage->thermostat == THERMOSTAT_LANGEVIN)
        return NAN;
    const struct chain_settings settings = md_chain_settings(md, md->step);
    return totals->of[MD_KINETIC] + totals->of[MD_POTENTIAL] - totals->of[MD_CUT_ENERGY] +
           (md_has_chain(md) ? chain_energy(&md->bath.chain, &settings) : 0) +
           (md_stage_changes_box(md->stage) ? energy_of_box(md) : 0) - md->bath.supplied;
}

struct md_box md_box_with_stresses(const struct md *md)
{
    struct md_box box = md->box;
    struct total along[6];
    totals_from(md, MD_AXIS_VIRIAL, LENGTH(along), along);
    for (int axis = 0; axis < 3; axis++) {
        box.virial[axis] = along[axis].sum + md_tail_of_box(md).virial / 3;
        box.twice_kinetic[axis] = along[3 + axis].sum;
    }
    return box;
}

void md_set_reference(struct md *md)
{
    const struct md_totals totals = md_totals(md, MD_VIRIAL);
    md->bath.chain.kinetic = totals.of[MD_KINETIC];
    for (int axis = 0; axis < 3; axis++)
        md->bath.momentum[axis] = totals.of[MD_MOMENTUM + axis];
    if (md_stage_changes_box(md->stage))
        md->box = md_box_with_stresses(md);
    md->reference =
        (struct md_reference){md->step, md_conserved_energy(md, &totals), totals.of[MD_KINETIC]};
}

/* A Langevin thermostat also heats the motion of the whole, which is no part of the freedoms. */
static double temperature_of(const struct md *md, const struct md_totals *totals)
{
    double twice_kinetic = 2 * totals->of[MD_KINETIC];
    if (md->stage->thermostat == THERMOSTAT_LANGEVIN && md->atoms > 1 &&
        md->config.frozen_atoms == 0)
        twice_kinetic -= length_squared(&totals->of[MD_MOMENTUM]) / md_total_mass(md);
    return twice_kinetic / fmax(md_freedoms(md), 3) / md->config.units.boltzmann;
}

static bool has_one_type(const struct md *md)
{
    return md->config.source.types == 1;
}

/* Displacements are seen from the centre of mass, whose drift is no diffusion, or from the frozen
 * atoms. */
static double displacement_of_centre(const struct md *md, const struct md_totals *totals, int axis)
{
    if (md->config.frozen_atoms > 0)
        return 0;
    return has_one_type(md) ? totals->of[MD_DISPLACEMENT + axis] / (double)md->atoms
                            : totals->of[MD_MASS_DISPLACEMENT + axis] / md_total_mass(md);
}

static double mean_squared_displacement(const struct md *md, const struct md_totals *totals)
{
    const double atoms = (double)md->atoms;
    double msd = totals->of[MD_DISPLACEMENT_SQUARED] / atoms;
    for (int axis = 0; axis < 3; axis++) {
        const double centre = displacement_of_centre(md, totals, axis);
        msd += centre * (centre - 2 * (totals->of[MD_DISPLACEMENT + axis] / atoms));
    }
    return msd < 0 ? 0 : msd;
}

static void observe_types(const struct md *md, const struct md_totals *totals,
                          struct measurement *measurement)
{
    const struct md_source *source = &md->config.source;
    if (has_one_type(md)) {
        measurement_observe(measurement, md->msd_names[0], mean_squared_displacement(md, totals));
        return;
    }
    for (int first = 0; first < source->types; first += SUMMARY_MAX_QUANTITIES) {
        const int count = (int)min64(source->types - first, SUMMARY_MAX_QUANTITIES);
        struct surveying surveying = surveying_from(md, MD_TYPE_DISPLACEMENT + first);
        for (int axis = 0; axis < 3; axis++)
            surveying.survey.centre[axis] = displacement_of_centre(md, totals, axis);
        struct total each[SUMMARY_MAX_QUANTITIES];
        totals_take(summarize_own, &surveying, count, each);
        for (int type = first; type < first + count; type++)
            measurement_observe(measurement, md->msd_names[type],
                                each[type - first].sum /
                                    (double)max64(source->type_count[type] * md_copy_count(md), 1));
    }
}

static void observe(const struct md *md, const struct md_totals *totals, int64_t atoms,
                    struct measurement *measurement)
{
    const struct md_units *units = &md->config.units;
    const struct md_tail tail = md_tail_of_box(md);
    const double *length = md->box.length, volume = md_volume(md);
    const double kinetic = totals->of[MD_KINETIC],
                 potential = totals->of[MD_POTENTIAL] + tail.energy;
    const double virial = totals->of[MD_VIRIAL] + tail.virial;
    measurement_observe(measurement, "atoms", (double)atoms);
    measurement_observe(measurement, "temperature", temperature_of(md, totals));
    measurement_observe(measurement, "potential_energy", potential);
    measurement_observe(measurement, "kinetic_energy", kinetic);
    measurement_observe(measurement, "total_energy", potential + kinetic);
    measurement_observe(measurement, "pressure",
                        (2 * kinetic + virial) / (3 * volume) * units->to_pressure);
    measurement_observe(measurement, "virial", virial);
    measurement_observe(measurement, "msd", mean_squared_displacement(md, totals));
    measurement_observe(measurement, "list_builds", (double)md->list_builds);

    static const char *const BOX[] = {"box_x", "box_y", "box_z"};
    static const char *const PRESSURES[TENSOR] = {"pressure_xx", "pressure_yy", "pressure_zz",
                                                  "pressure_xy", "pressure_xz", "pressure_yz"};
    measurement_observe(measurement, "volume", volume);
    measurement_observe(measurement, "density", (double)md->atoms / volume);
    for (int axis = 0; axis < 3; axis++)
        measurement_observe(measurement, BOX[axis], length[axis]);
    for (int at = 0; at < TENSOR; at++)
        measurement_observe(measurement, PRESSURES[at],
                            (totals->of[MD_STRESS + at] + (at < 3 ? tail.virial / 3 : 0)) / volume *
                                units->to_pressure);
    measurement_observe(measurement, "max_force", totals->max_force);
    observe_types(md, totals, measurement);
}

static void check_conservation(const struct md *md, const struct md_totals *totals,
                               struct measurement *measurement)
{
    const struct md_reference *reference = &md->reference;
    const double scale =
        fmax(fmax(reference->kinetic, totals->of[MD_KINETIC]),
             fmax(COLD_SCALE * fabs(totals->of[MD_POTENTIAL]), md->box.most_energy)) +
        1e-100;
    const double periods = fmax((double)(md->step - reference->step) / STEPS_PER_TOLERANCE, 1);
    const double gain = (md_conserved_energy(md, totals) - reference->energy) / scale;
    measurement_check(measurement, md->stage->minimizes ? "energy_rise" : "energy_drift",
                      md->stage->minimizes && gain < 0 ? 0 : fabs(gain),
                      periods * input_real(md->input, "md.energy_tolerance"));
    measurement_count(measurement, md->step - reference->step);
    if (md->stage->minimizes || md->config.frozen_atoms > 0)
        return;

    double change = 0;
    for (int axis = 0; axis < 3; axis++)
        change = hypot(change, totals->of[MD_MOMENTUM + axis] - md->bath.momentum[axis]);
    measurement_check(measurement, "momentum_drift", change / sqrt(2 * md_total_mass(md) * scale),
                      periods * (md->config.mixed ? MOMENTUM_LIMIT_MIXED : MOMENTUM_LIMIT_DOUBLE));
    measurement_count(measurement, md->step - reference->step);
}

/* What else than dt can make a sound start go wrong. The caller frees the text. */
static char *other_causes(const struct md *md)
{
    const struct md_config *config = &md->config;
    char *text = text_copy("");
    if (md_has_chain(md))
        text_append(
            &text,
            " The thermostat's damping is %.3g dt: raise it if the temperature has far to go.",
            md->stage->damping / md->stage->dt);
    if (md->stage->pressure_damping > 0)
        text_append(&text, " pressure_damping is %.3g dt: raise it if the pressure has far to go.",
                    md->stage->pressure_damping / md->stage->dt);
    if (config->rebuild_every > 0)
        text_append(&text, " With rebuild_every, pairs can be missed: set it to 0.");
    return text;
}

static void check_runaway(const struct md *md, struct measurement *measurement)
{
    const struct md_runaway mine = md_control(md)->runaway;
    const int64_t step = reduce_min(mine.step == UINT64_MAX ? INT64_MAX : (int64_t)mine.step);
    measurement_check(measurement, "runaway", step < INT64_MAX, 0);
    if (step == INT64_MAX)
        return;
    char *others = other_causes(md);
    const bool is_mine = mine.step == (uint64_t)step && mine.label != UINT64_MAX;
    const int64_t label = reduce_min(is_mine ? (int64_t)mine.label : INT64_MAX);
    if (label == INT64_MAX)
        measurement_explain(measurement,
                            "In step %" PRId64 ", the box would have changed by a tenth.%s", step,
                            others);
    else
        measurement_explain(
            measurement,
            "In step %" PRId64 ", atom %" PRId64
            " would have moved further than %g. Atoms overlap, or dt is too large.%s",
            step, label, md_longest_move(md), others);
    free(others);
}

static void name_suspect(const struct md *md, bool all_finite, struct measurement *measurement)
{
    const struct summary_scales scales = {.count = MD_QUANTITIES};
    struct summary summaries[MD_QUANTITIES];
    summarize(md, 0, &scales, summaries);
    summarize(md, all_finite ? summaries[MD_KINETIC].highest : INFINITY, &scales, summaries);
    const double label = summaries[MD_SUSPECT].lowest;
    char *others = other_causes(md);
    if (all_finite)
        measurement_explain(measurement,
                            "The fastest is atom %.0f. Lower dt, or look for close atoms.%s", label,
                            others);
    else
        measurement_explain(measurement,
                            "The first is atom %.0f. Look for an atom that overlaps it.", label);
    free(others);
}

void md_measure(const void *self, struct measurement *measurement)
{
    const struct md *md = self;
    const struct md_totals totals =
        md_totals(md, has_one_type(md) ? MD_MASS_DISPLACEMENT : MD_SUSPECT);
    int64_t atoms = md->particles->owned;
    reduce_sum_each(&atoms, 1);
    observe(md, &totals, atoms, measurement);

    check_runaway(md, measurement);
    measurement_check(measurement, "not_finite", (double)totals.not_finite, 0);
    measurement_check(measurement, "lost_atoms", fabs((double)(atoms - md->atoms)), 0);

    /* A chain whose sum has broken has left its step unfinished. */
    if (md->stage->thermostat != THERMOSTAT_LANGEVIN && reduce_broken_sums() == 0)
        check_conservation(md, &totals, measurement);
    if (measurement_failure(measurement) || reduce_broken_sums() > 0)
        name_suspect(md, totals.not_finite == 0, measurement);
}

uint64_t md_digest(const void *self)
{
    const struct md *md = self;
    return totals_digest(md->particles, ATOM_LABEL,
                         COLUMNS(PARTICLE_POSITION, 3) | COLUMNS(ATOM_VELOCITY, 3));
}
