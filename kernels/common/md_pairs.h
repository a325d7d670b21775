/* Passes over the neighbour list, one thread per atom. Every pair is computed from both ends, so no
 * thread writes to another's atom, and each sum has one fixed order.
 *
 * There is a version for each precision. Include precision_double.h or precision_mixed.h first. */
#pragma once

#include "physics/md_motion.h"
#include "physics/md_potentials.h"

/* Known at compile time. */
struct variant {
    enum md_pass pass;
    bool eam;
    bool typed; /* there are several types */
};

struct atom_sums {
    double force[3], energy, virial, cut_energy;
};

#ifdef EACH_HAS_LANES
#include "md_lanes.h"
#endif

KERNEL_INLINE int element_of(const struct md_atoms *atoms, int32_t type, struct variant variant)
{
    return atoms->species[variant.typed ? type : 0].element;
}

/* Zeros beyond the cutoff. They are selected and not branched to, so that a quad's loads all start
 * before its arithmetic. */
KERNEL_INLINE struct pair_terms pair_terms_of(const struct md_pairs *job, struct variant variant,
                                              const int32_t atom[2], const int32_t type[2], real r2)
{
    const struct md_potential *potential = &job->potential;
    struct pair_terms terms = {0, 0, 0};
    if (!variant.eam) {
        const struct lennard_jones pair =
            ((const struct lennard_jones *)potential
                 ->lennard_jones)[variant.typed ? type[0] * potential->types + type[1] : 0];
        const struct pair_terms near = lennard_jones_terms(&pair, r2);
        return ((r2 < pair.cutoff_squared) & (atom[0] != atom[1])) ? near : terms;
    }

    /* Here a branch pays: it saves reading the tables. */
    if (r2 >= (real)potential->cutoff_squared || atom[0] == atom[1])
        return terms;
    const int element[2] = {element_of(&job->atoms, type[0], variant),
                            element_of(&job->atoms, variant.typed ? type[1] : type[0], variant)};
    if (variant.pass == MD_PASS_DENSITY) {
        terms.energy =
            eam_density(potential, element[1], element[0], eam_place(potential, real_sqrt(r2)))
                .value;
        return terms;
    }
    const real *slopes = (const real *)job->atoms.slope;
    const real slope[2] = {slopes[atom[0]], slopes[atom[1]]};
    return eam_terms(potential, element, slope, r2);
}

/* Each quad is summed in `real`, and the quads in double. */
KERNEL_INLINE void add_quad(const struct md_pairs *job, struct variant variant, int32_t i,
                            const site *centre, const struct quad *quad, struct atom_sums *sums)
{
    real apart[3][QUAD], r2[QUAD], force_over_r[QUAD], energies[QUAD], cut_energies[QUAD];
    UNROLL
    for (int k = 0; k < QUAD; k++) {
        const site other = site_of(&job->atoms.view, quad->index[k], variant.typed);
        const int32_t atom[2] = {i, quad->index[k]}, type[2] = {centre->type, other.type};
        real between[3];
        r2[k] = separate(&job->atoms.view, centre, &other, between);
        const struct pair_terms terms = pair_terms_of(job, variant, atom, type, r2[k]);
        for (int axis = 0; axis < 3; axis++)
            apart[axis][k] = between[axis];
        force_over_r[k] = terms.force_over_r;
        energies[k] = terms.energy;
        cut_energies[k] = terms.cut_energy;
    }

    real force[3] = {0, 0, 0}, energy = 0, virial = 0, cut_energy = 0;
    UNROLL
    for (int k = 0; k < QUAD; k++) {
        for (int axis = 0; axis < 3; axis++)
            force[axis] = real_fma(force_over_r[k], apart[axis][k], force[axis]);
        energy += energies[k];
        virial = real_fma(force_over_r[k], r2[k], virial);
        cut_energy += cut_energies[k];
    }
    for (int axis = 0; axis < 3; axis++)
        sums->force[axis] += force[axis];
    sums->energy += energy;
    sums->virial += virial;
    sums->cut_energy += cut_energy;
}

KERNEL_INLINE void finish_density(const struct md_pairs *job, int32_t i, int element,
                                  double density)
{
    const struct table_value embedding = eam_embedding(&job->potential, element, (real)density);
    ((real *)job->atoms.slope)[i] = embedding.slope;
    job->atoms.energy[i] = embedding.value;
}

KERNEL_INLINE void finish_forces(const struct md_pairs *job, struct variant variant, int32_t i,
                                 int32_t type, const struct atom_sums *sums)
{
    const struct md_atoms *atoms = &job->atoms;
    if (variant.pass == MD_PASS_TALLY) {
        const double shift = job->potential.shifted ? sums->cut_energy : 0;
        atoms->energy[i] = 0.5 * (sums->energy - shift) + (variant.eam ? atoms->energy[i] : 0);
        atoms->virial[i] = 0.5 * sums->virial;
        atoms->cut_energy[i] = (float)(0.5 * (sums->cut_energy - shift));
    }
    double v[3];
    vector_load(v, atoms->velocity, i);
    if (job->closes)
        half_kick(v, sums->force, &atoms->species[type]);

    /* Two half kicks and not one whole, or the bits would depend on when there is output. */
    if (variant.pass == MD_PASS_CONTINUE) {
        half_kick(v, sums->force, &atoms->species[type]);
        move_atom(atoms, &job->next, i, type, v);
    } else {
        vector_store(atoms->force, i, sums->force);
    }
    vector_store(atoms->velocity, i, v);
}

KERNEL_INLINE void finish_row(const struct md_pairs *job, struct variant variant, int32_t i,
                              int32_t its_type, const struct atom_sums *sums)
{
    const int32_t type = variant.typed ? its_type : 0;
    if (variant.pass == MD_PASS_DENSITY)
        finish_density(job, i, element_of(&job->atoms, type, variant), sums->energy);
    else
        finish_forces(job, variant, i, type, sums);
}

#ifdef EACH_HAS_TEAMS
#include "md_teams.h"
#else
#define RAN_IN_TEAMS(...) false
#endif

KERNEL_INLINE void visit_row(const struct md_pairs *job, int32_t item, struct variant variant)
{
    const struct neighbours *list = &job->atoms.list;
    const int32_t row = job->first_row + item, i = list->owned[row];
    const site centre = site_of(&job->atoms.view, i, variant.typed);
    struct atom_sums sums = {{0, 0, 0}, 0, 0, 0};
    if (gate_is_closed(job->gate))
        return;
#ifdef EACH_HAS_LANES
    if (!variant.eam)
        add_row_in_lanes(job, variant, row, &centre, &sums);
    else
#endif
        for (struct row_reader reader = row_open(list, row); reader.left > 0;) {
            const struct quad quad = row_next(&reader);
            add_quad(job, variant, i, &centre, &quad, &sums);
        }
    finish_row(job, variant, i, centre.type, &sums);
}

KERNEL_INLINE void count_pairs(const struct md_pairs *job, int32_t item)
{
    const struct neighbours *list = &job->atoms.list;
    const struct md_histogram *histogram = &job->histogram;
    const int32_t row = job->first_row + item, i = list->owned[row];
    const int types = histogram->types;
    const site centre = site_of(&job->atoms.view, i, true);
    const int of_centre = row % MD_COUNTER_COPIES * types + (types > 1 ? centre.type : 0);
    const real per_length = (real)(histogram->bins / histogram->range);
    if (gate_is_closed(job->gate))
        return;

    for (int k = 0; k < list->quads_used[row] * QUAD; k++) {
        const int32_t j =
            neighbour_row(list, row)[(int64_t)(k / QUAD) * NEIGHBOUR_GROUP].index[k % QUAD];
        const site other = site_of(&job->atoms.view, j, true);
        real apart[3];
        const real bin = real_sqrt(separate(&job->atoms.view, &centre, &other, apart)) * per_length;
        const int pair = of_centre * types + (types > 1 ? other.type : 0);
        if (j != i && bin < (real)histogram->bins)
            atomic_add(&histogram->counts[pair * histogram->bins + (int)bin], 1);
    }
}

/* A kernel for one type and one for several. */
#define DEFINE_PASS(name, pass, eam)                                                               \
    KERNEL_INLINE void name##_plain(const struct md_pairs *job, int32_t item)                      \
    {                                                                                              \
        const struct variant variant = {pass, eam, false};                                         \
        visit_row(job, item, variant);                                                             \
    }                                                                                              \
    KERNEL_INLINE void name##_typed(const struct md_pairs *job, int32_t item)                      \
    {                                                                                              \
        const struct variant variant = {pass, eam, true};                                          \
        visit_row(job, item, variant);                                                             \
    }                                                                                              \
    static void name(const struct md_pairs *job, int64_t rows, enum stream stream)                 \
    {                                                                                              \
        const bool typed = job->potential.types > 1;                                               \
        if (typed && !RAN_IN_TEAMS(pass, eam, true, job, rows, stream))                            \
            FOR_EACH(name##_typed, job, rows, stream);                                             \
        if (!typed && !RAN_IN_TEAMS(pass, eam, false, job, rows, stream))                          \
            FOR_EACH(name##_plain, job, rows, stream);                                             \
    }

DEFINE_PASS(lj_force, MD_PASS_FORCE, false)
DEFINE_PASS(lj_tally, MD_PASS_TALLY, false)
DEFINE_PASS(lj_continue, MD_PASS_CONTINUE, false)
DEFINE_PASS(eam_densities, MD_PASS_DENSITY, true)
DEFINE_PASS(eam_force, MD_PASS_FORCE, true)
DEFINE_PASS(eam_tally, MD_PASS_TALLY, true)
DEFINE_PASS(eam_continue, MD_PASS_CONTINUE, true)

static void run_pass(const struct md_pairs *job, enum md_pass pass, int64_t rows,
                     enum stream stream)
{
    const bool lj = job->potential.lennard_jones;
    switch (pass) {
    case MD_PASS_DENSITY:
        eam_densities(job, rows, stream);
        break;
    case MD_PASS_FORCE:
        (lj ? lj_force : eam_force)(job, rows, stream);
        break;
    case MD_PASS_TALLY:
        (lj ? lj_tally : eam_tally)(job, rows, stream);
        break;
    case MD_PASS_CONTINUE:
        (lj ? lj_continue : eam_continue)(job, rows, stream);
        break;
    case MD_PASS_HISTOGRAM:
        FOR_EACH(count_pairs, job, rows, stream);
        break;
    }
}
