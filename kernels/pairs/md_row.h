/* The sums over one atom's neighbours, and what becomes of them. */
#pragma once

#include "md_stretch.h"
#include "physics/md_motion.h"
#include "physics/md_potentials.h"

/* Known at compile time. */
struct pass_kind {
    enum md_pass pass;
    bool eam;
    bool typed; /* there are several types */
};

struct atom_sums {
    double force[3], energy, virial[TENSOR], cut_energy;
};

KERNEL_INLINE struct atom_sums no_sums(void)
{
    const struct atom_sums sums = {{0, 0, 0}, 0, {0, 0, 0, 0, 0, 0}, 0};
    return sums;
}

/* How many components of the virial the pass needs. */
KERNEL_INLINE int virials_of(struct pass_kind kind)
{
    return kind.pass == MD_PASS_TALLY ? TENSOR : kind.pass == MD_PASS_STRESS ? 3 : 0;
}

KERNEL_INLINE bool is_density(struct pass_kind kind)
{
    return kind.pass == MD_PASS_DENSITY || kind.pass == MD_PASS_STRETCHED_DENSITY;
}

KERNEL_INLINE int element_of(const struct md_atoms *atoms, int32_t type, struct pass_kind kind)
{
    return atoms->species[kind.typed ? type : 0].element;
}

KERNEL_INLINE real slope_of(const struct md_atoms *atoms, int32_t i, bool by_texture)
{
    if (by_texture)
        return (real)READ_BY_TEXTURE(atoms->slope_texture, (const double *)atoms->slope, i);
    return ((const real *)atoms->slope)[i];
}

/* The atom whose row it is, with all that its pairs need of it. */
struct row_atom {
    int32_t i;
    site at;
    struct stretch stretch;
    int element; /* these two are for EAM */
    real slope;
};

KERNEL_INLINE struct row_atom atom_of_row(const struct md_pairs *job, struct pass_kind kind,
                                          int32_t row)
{
    const struct md_atoms *atoms = &job->atoms;
    const int32_t i = atoms->list.owned[row];
    const site at = site_of(&atoms->view, i, kind.typed);
    const struct row_atom atom = {
        i, at, stretch_of(job, virials_of(kind) > 0 || kind.pass == MD_PASS_STRETCHED_DENSITY),
        kind.eam ? element_of(atoms, at.type, kind) : 0,
        kind.eam && !is_density(kind) ? slope_of(atoms, i, false) : 0};
    return atom;
}

/* With a neighbour j within the cutoff. */
KERNEL_INLINE struct pair_terms eam_terms_of(const struct md_pairs *job, struct pass_kind kind,
                                             const struct row_atom *centre, int32_t j, int32_t type,
                                             struct eam_distance distance, bool by_texture)
{
    const struct md_potential *potential = &job->potential;
    const int element[2] = {centre->element,
                            kind.typed ? element_of(&job->atoms, type, kind) : centre->element};
    if (is_density(kind)) {
        const struct pair_terms terms = {
            0, eam_density(potential, element[1], element[0], distance.place).value, 0};
        return terms;
    }
    const real slope[2] = {centre->slope, slope_of(&job->atoms, j, by_texture)};
    return eam_terms(potential, element, slope, distance);
}

/* Zeros beyond the cutoff. They are selected and not branched to, so that a quad's loads all start
 * before its arithmetic. */
KERNEL_INLINE struct pair_terms pair_terms_of(const struct md_pairs *job, struct pass_kind kind,
                                              const struct row_atom *centre, int32_t j,
                                              int32_t type, real r2, bool by_texture)
{
    const struct md_potential *potential = &job->potential;
    const struct pair_terms none = {0, 0, 0};
    if (!kind.eam) {
        const struct lennard_jones *pairs = (const struct lennard_jones *)potential->lennard_jones;
        const real *only = potential->IN_PRECISION(of_only_type);
        const struct lennard_jones of_only_type = {only[0], only[1], only[2], only[3]};
        const struct lennard_jones pair =
            kind.typed ? pairs[centre->at.type * potential->types + type] : of_only_type;
        const struct pair_terms near = lennard_jones_terms(&pair, r2);
        return ((r2 < pair.cutoff_squared) & (j != centre->i)) ? near : none;
    }

    /* Here a branch pays: it saves reading the tables. */
    if (r2 >= (real)potential->cutoff_squared || j == centre->i)
        return none;
    return eam_terms_of(job, kind, centre, j, type, eam_distance_of(potential, r2), by_texture);
}

struct quad_terms {
    real apart[3][QUAD], force_over_r[QUAD], energy[QUAD], cut_energy[QUAD];
};

/* Each quad is summed in `real`, and the quads in double. */
KERNEL_INLINE void sum_quad(struct pass_kind kind, const struct quad_terms *quad,
                            struct atom_sums *sums)
{
    real force[3] = {0, 0, 0}, energy = 0, virial[TENSOR] = {0, 0, 0, 0, 0, 0}, cut_energy = 0;
    UNROLL
    for (int k = 0; k < QUAD; k++) {
        for (int axis = 0; axis < 3 && !is_density(kind); axis++)
            force[axis] = real_fma(quad->force_over_r[k], quad->apart[axis][k], force[axis]);
        energy += quad->energy[k];
        UNROLL_ALL
        for (int at = 0; at < virials_of(kind); at++)
            virial[at] = real_fma(quad->force_over_r[k] * quad->apart[tensor_row(at)][k],
                                  quad->apart[tensor_column(at)][k], virial[at]);
        cut_energy += quad->cut_energy[k];
    }
    for (int axis = 0; axis < 3; axis++)
        sums->force[axis] += force[axis];
    sums->energy += energy;
    UNROLL_ALL
    for (int at = 0; at < virials_of(kind); at++)
        sums->virial[at] += virial[at];
    sums->cut_energy += cut_energy;
}

KERNEL_INLINE void add_quad(const struct md_pairs *job, struct pass_kind kind,
                            const struct row_atom *centre, const struct quad *quad, bool by_texture,
                            struct atom_sums *sums)
{
    const struct particle_view *view = &job->atoms.view;
    site others[QUAD];
    UNROLL
    for (int k = 0; k < QUAD; k++)
        others[k] = by_texture ? site_by_texture(view, quad->index[k], kind.typed)
                               : site_of(view, quad->index[k], kind.typed);
    struct quad_terms all;
    UNROLL
    for (int k = 0; k < QUAD; k++) {
        real between[3];
        const real r2 = separate_truly(view, &centre->stretch, &centre->at, &others[k], between);
        const struct pair_terms terms =
            pair_terms_of(job, kind, centre, quad->index[k], others[k].type, r2, by_texture);
        for (int axis = 0; axis < 3; axis++)
            all.apart[axis][k] = between[axis];
        all.force_over_r[k] = terms.force_over_r;
        all.energy[k] = terms.energy;
        all.cut_energy[k] = terms.cut_energy;
    }
    sum_quad(kind, &all, sums);
}

KERNEL_INLINE void finish_density(const struct md_pairs *job, int32_t i, int element,
                                  double density)
{
    const struct table_value embedding = eam_embedding(&job->potential, element, (real)density);
    ((real *)job->atoms.slope)[i] = embedding.slope;
    job->atoms.energy[i] = embedding.value;
}

/* Half of each pair's share is this atom's. */
KERNEL_INLINE void store_energies(const struct md_pairs *job, int32_t i, double embedding,
                                  double energy, const double virial[TENSOR], double cut_energy)
{
    const double shift = job->potential.shifted ? cut_energy : 0;
    job->atoms.energy[i] = 0.5 * (energy - shift) + embedding;
    for (int at = 0; at < TENSOR; at++)
        job->atoms.virial[at][i] = 0.5 * virial[at];
    job->atoms.cut_energy[i] = (float)(0.5 * (cut_energy - shift));
}

KERNEL_INLINE void finish_row(const struct md_pairs *job, struct pass_kind kind,
                              const struct row_atom *centre, const struct atom_sums *sums)
{
    const int32_t i = centre->i, type = kind.typed ? centre->at.type : 0;
    if (is_density(kind)) {
        finish_density(job, i, centre->element, sums->energy);
        return;
    }
    if (kind.pass == MD_PASS_TALLY)
        store_energies(job, i, kind.eam ? job->atoms.energy[i] : 0, sums->energy, sums->virial,
                       sums->cut_energy);
    for (int axis = 0; axis < 3 && kind.pass == MD_PASS_STRESS; axis++)
        job->atoms.virial[axis][i] = 0.5 * sums->virial[axis];
    apply_force(job, kind.pass == MD_PASS_CONTINUE, i, type, sums->force);
}
