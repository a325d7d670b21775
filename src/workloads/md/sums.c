/* Exact sums over the atoms, and the energy that should stay as it is. */
#include "workloads/md/state.h"

#include "parallel/reduce.h"
#include "physics/vector.h"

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

void md_displacements_by_type(const struct md *md, const double centre[3], double sums[])
{
    const int types = md->config.source.types;
    for (int first = 0; first < types; first += SUMMARY_MAX_QUANTITIES) {
        const int count = (int)min64(types - first, SUMMARY_MAX_QUANTITIES);
        struct surveying surveying = surveying_from(md, MD_TYPE_DISPLACEMENT + first);
        for (int axis = 0; axis < 3; axis++)
            surveying.survey.centre[axis] = centre[axis];
        struct total each[SUMMARY_MAX_QUANTITIES];
        totals_take(summarize_own, &surveying, count, each);
        for (int index = 0; index < count; index++)
            sums[first + index] = each[index].sum;
    }
}

double md_suspect(const struct md *md, bool all_finite)
{
    const struct summary_scales scales = {.count = MD_QUANTITIES};
    struct summary summaries[MD_QUANTITIES];
    summarize(md, 0, &scales, summaries);
    summarize(md, all_finite ? summaries[MD_KINETIC].highest : INFINITY, &scales, summaries);
    return summaries[MD_SUSPECT].lowest;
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
