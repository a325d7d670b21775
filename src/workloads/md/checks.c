/* The checks that need no audit. docs/checks.md has their limits. */
#include "workloads/md/state.h"

#include "base/text.h"
#include "parallel/reduce.h"

#include <inttypes.h>
#include <stdlib.h>

static const double STEPS_PER_TOLERANCE = 1e5;

/* Where little moves, drifts are measured against this share of the potential energy. */
static const double COLD_SCALE = 1e-4;

/* Forces cancel in pairs up to rounding. */
static const double MOMENTUM_LIMIT_DOUBLE = 1e-9, MOMENTUM_LIMIT_MIXED = 1e-4;

/* A chain's errors go with the energy that it aims at, which may be far above the atoms'. */
static double aim_of_chain(const struct md *md)
{
    const struct chain_settings settings = md_chain_settings(md, md->step);
    return md_has_chain(md) ? 0.5 * chain_target(&settings, 0) : 0;
}

static void check_conservation(const struct md *md, const struct md_totals *totals,
                               struct measurement *measurement)
{
    const struct md_reference *reference = &md->reference;
    const double scale =
        fmax(fmax(fmax(reference->kinetic, totals->of[MD_KINETIC]), aim_of_chain(md)),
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
    const double label = md_suspect(md, all_finite);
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

void md_check(const struct md *md, const struct md_totals *totals, int64_t atoms,
              struct measurement *measurement)
{
    check_runaway(md, measurement);
    measurement_check(measurement, "not_finite", (double)totals->not_finite, 0);
    measurement_check(measurement, "lost_atoms", fabs((double)(atoms - md->atoms)), 0);

    /* A chain whose sum has broken has left its step unfinished. */
    if (md->stage->thermostat != THERMOSTAT_LANGEVIN && reduce_broken_sums() == 0)
        check_conservation(md, totals, measurement);
    if (measurement_failure(measurement) || reduce_broken_sums() > 0)
        name_suspect(md, totals->not_finite == 0, measurement);
}
