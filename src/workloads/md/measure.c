/* Observables and the digest. */
#include "workloads/md/state.h"

#include "parallel/reduce.h"
#include "particles/totals.h"
#include "physics/vector.h"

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
    double centre[3], sums[MD_MAX_TYPES];
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = displacement_of_centre(md, totals, axis);
    md_displacements_by_type(md, centre, sums);
    for (int type = 0; type < source->types; type++)
        measurement_observe(measurement, md->msd_names[type],
                            sums[type] /
                                (double)max64(source->type_count[type] * md_copy_count(md), 1));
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

void md_measure(const void *self, struct measurement *measurement)
{
    const struct md *md = self;
    const struct md_totals totals =
        md_totals(md, has_one_type(md) ? MD_MASS_DISPLACEMENT : MD_SUSPECT);
    int64_t atoms = md->particles->owned;
    reduce_sum_each(&atoms, 1);
    observe(md, &totals, atoms, measurement);
    md_check(md, &totals, atoms, measurement);
}

uint64_t md_digest(const void *self)
{
    const struct md *md = self;
    return totals_digest(md->particles, ATOM_LABEL,
                         COLUMNS(PARTICLE_POSITION, 3) | COLUMNS(ATOM_VELOCITY, 3));
}
