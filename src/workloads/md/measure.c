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

static void summarize(const struct md *md, double suspect_kinetic,
                      const struct summary_scales *scales, struct summary summaries[])
{
    const struct md_atoms atoms = md_atoms(md);
    md_summarize(&atoms, suspect_kinetic, scales, summaries);
    reduce_summaries(summaries, scales);
}

static void summarize_own(const void *md, const struct summary_scales *scales,
                          struct summary summaries[])
{
    const struct md_atoms atoms = md_atoms(md);
    md_summarize(&atoms, 0, scales, summaries);
}

struct md_totals md_totals(const struct md *md, int quantities)
{
    struct total each[MD_QUANTITIES];
    totals_take(summarize_own, md, quantities, each);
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
        mass += (double)config->source.type_count[type] * config->mass[type];
    return mass * (double)md_copy_count(md) * config->units.mass_to_energy;
}

/* The forces belong to the shifted potential, whatever the reported energy is. */
double md_conserved_energy(const struct md *md, const struct md_totals *totals)
{
    const struct chain_settings settings = md_chain_settings(md);
    const double atoms =
        totals->of[MD_KINETIC] + totals->of[MD_POTENTIAL] - totals->of[MD_CUT_ENERGY];
    switch (md->config.thermostat) {
    case THERMOSTAT_NONE:
        return atoms;
    case THERMOSTAT_NOSE_HOOVER:
        return atoms + chain_energy(&md->bath.chain, &settings);
    default:
        return NAN;
    }
}

void md_set_reference(struct md *md)
{
    const struct md_totals totals = md_totals(md, MD_VIRIAL);
    md->bath.chain.kinetic = totals.of[MD_KINETIC];
    for (int axis = 0; axis < 3; axis++)
        md->bath.momentum[axis] = totals.of[MD_MOMENTUM + axis];
    md->reference =
        (struct md_reference){md->step, md_conserved_energy(md, &totals), totals.of[MD_KINETIC]};
}

/* A Langevin thermostat also heats the motion of the whole, which is no part of the freedoms. */
static double temperature_of(const struct md *md, const struct md_totals *totals)
{
    double twice_kinetic = 2 * totals->of[MD_KINETIC];
    if (md->config.thermostat == THERMOSTAT_LANGEVIN && md->atoms > 1)
        twice_kinetic -= length_squared(&totals->of[MD_MOMENTUM]) / md_total_mass(md);
    return twice_kinetic / fmax(md_freedoms(md), 3) / md->config.units.boltzmann;
}

static bool has_one_type(const struct md *md)
{
    return md->config.source.types == 1;
}

/* As seen from the centre of mass, whose drift is no diffusion. */
static double mean_squared_displacement(const struct md *md, const struct md_totals *totals)
{
    const double atoms = (double)md->atoms;
    double msd = totals->of[MD_DISPLACEMENT_SQUARED] / atoms;
    for (int axis = 0; axis < 3; axis++) {
        const double mean = totals->of[MD_DISPLACEMENT + axis] / atoms;
        const double centre =
            has_one_type(md) ? mean : totals->of[MD_MASS_DISPLACEMENT + axis] / md_total_mass(md);
        msd += centre * (centre - 2 * mean);
    }
    return msd < 0 ? 0 : msd;
}

static void observe(const struct md *md, const struct md_totals *totals, int64_t atoms,
                    struct measurement *measurement)
{
    const struct md_units *units = &md->config.units;
    const struct md_tail tail = md_lennard_jones_tail(&md->config, (double)md_copy_count(md));
    const double *length = md->space.length, volume = length[0] * length[1] * length[2];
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
}

static void check_conservation(const struct md *md, const struct md_totals *totals,
                               struct measurement *measurement)
{
    const struct md_reference *reference = &md->reference;
    const double scale = fmax(fmax(reference->kinetic, totals->of[MD_KINETIC]),
                              COLD_SCALE * fabs(totals->of[MD_POTENTIAL])) +
                         1e-100;
    const double periods = fmax((double)(md->step - reference->step) / STEPS_PER_TOLERANCE, 1);
    measurement_check(measurement, "energy_drift",
                      fabs(md_conserved_energy(md, totals) - reference->energy) / scale,
                      periods * input_real(md->input, "md.energy_tolerance"));
    measurement_count(measurement, md->step - reference->step);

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
    if (config->thermostat == THERMOSTAT_NOSE_HOOVER)
        text_append(
            &text,
            " The thermostat's damping is %.3g dt: raise it if the temperature has far to go.",
            config->damping / config->dt);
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
    measurement_explain(measurement,
                        "In step %" PRId64 ", atom %" PRId64
                        " would have moved further than %g. Atoms overlap, or dt is too large.%s",
                        step,
                        reduce_min(mine.step == (uint64_t)step ? (int64_t)mine.label : INT64_MAX),
                        md_longest_move(md), others);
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
    if (md->config.thermostat != THERMOSTAT_LANGEVIN && reduce_broken_sums() == 0)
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
