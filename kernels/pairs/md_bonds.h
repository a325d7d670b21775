/* An atom's bonds, which are its neighbours within the cutoff, and what it hands out along them. */
#pragma once

#include "md_stretch.h"
#include "physics/md_motion.h"
#include "physics/md_three_body.h"
#include "row_reader.h"

struct bond {
    real along[3]; /* the unit vector from the centre */
    real r, per_r;
    int32_t atom, element;
    struct sloped fading; /* Stillinger-Weber's, for its angles */
    real gradient[3];     /* Tersoff's: of the centre's energy, by the partner's position */
};

/* The first bonds are kept. Any after those are worked out whenever they are needed, from the rest
 * of the row, so there is no limit. */
enum { BONDS_KEPT = 16 };

struct centre {
    site at;
    struct stretch stretch;
    int32_t i, row, element;
    int kept, rest, places; /* rest: where the row goes on. places: those kept, and the rest. */
    bool typed;             /* known at compile time, as is the next */
    enum md_formula formula;

    double energy;
    real virial[TENSOR];
    uint64_t force_sum[3];
    bool overflows;
};

KERNEL_INLINE const real *triplet_of(const struct md_pairs *job, const struct centre *centre,
                                     int partner, int third)
{
    const int elements = job->potential.elements;
    const int triplet =
        ((centre->element * elements) + (centre->typed ? partner : centre->element)) * elements +
        (centre->typed ? third : centre->element);
    return (const real *)job->potential.triplets + (int64_t)triplet * TRIPLET_NUMBERS;
}

/* Returns whether j is bonded to the centre. */
KERNEL_INLINE bool make_bond(const struct md_pairs *job, const struct centre *centre, int32_t j,
                             struct bond *bond)
{
    const site other = site_of(&job->atoms.view, j, centre->typed);
    real apart[3];
    const real r2 = separate_truly(&job->atoms.view, &centre->stretch, &other, &centre->at, apart);
    const int element = centre->typed ? job->atoms.species[other.type].element : centre->element;
    const real *with = triplet_of(job, centre, element, element);
    const real cutoff_squared = centre->formula == MD_TERSOFF ? (real)job->potential.cutoff_squared
                                                              : with[TRIPLET_CUTOFF_SQUARED];
    if (!(r2 < cutoff_squared) || j == centre->i)
        return false;
    for (int axis = 0; axis < 3; axis++)
        bond->along[axis] = apart[axis];
    bond->r = r2;
    bond->atom = j;
    bond->element = element;
    return true;
}

/* From the separation and its square, which make_bond() has left. */
KERNEL_INLINE void complete_bond(const struct md_pairs *job, const struct centre *centre,
                                 struct bond *bond)
{
    const real *with = triplet_of(job, centre, bond->element, bond->element);
    bond->r = real_sqrt(bond->r);
    bond->per_r = real_reciprocal(bond->r);
    for (int axis = 0; axis < 3; axis++)
        bond->along[axis] *= bond->per_r;
    if (centre->formula == MD_STILLINGER_WEBER)
        bond->fading = sw_fading(with, with[SW_GAMMA_SIGMA], bond->r);
    for (int axis = 0; axis < 3 && centre->formula == MD_TERSOFF; axis++)
        bond->gradient[axis] = 0;
}

/* In two loops, so that the threads of a warp do the arithmetic of the second together. */
KERNEL_INLINE void find_bonds(const struct md_pairs *job, struct centre *centre, struct bond kept[])
{
    const struct neighbours *list = &job->atoms.list;
    centre->kept = centre->rest = 0;
    for (struct row_reader reader = row_open(list, centre->row);
         reader.left > 0 && centre->kept <= BONDS_KEPT - QUAD; centre->rest += QUAD) {
        const struct quad quad = row_next(&reader);
        UNROLL
        for (int k = 0; k < QUAD; k++)
            if (make_bond(job, centre, quad.index[k], &kept[centre->kept]))
                centre->kept++;
    }
    centre->places = centre->kept + neighbour_count(list, centre->row) - centre->rest;
    for (int place = 0; place < centre->kept; place++)
        complete_bond(job, centre, &kept[place]);
}

/* NULL if the place has none. One that is not kept is made in *spare. */
KERNEL_INLINE struct bond *bond_at(const struct md_pairs *job, const struct centre *centre,
                                   struct bond kept[], int place, struct bond *spare)
{
    if (place < centre->kept)
        return &kept[place];
    const int32_t j =
        neighbour_at(&job->atoms.list, centre->row, centre->rest + place - centre->kept);
    if (!make_bond(job, centre, j, spare))
        return NULL;
    complete_bond(job, centre, spare);
    return spare;
}

/* The centre's energy has this gradient by the partner's position. The two get the same integer, so
 * the forces cancel exactly, and their sums do not depend on the order. */
KERNEL_INLINE void hand_out(const struct md_pairs *job, struct centre *centre,
                            const struct bond *bond, const real gradient[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const real quanta = gradient[axis] * (real)(1 / MD_FORCE_QUANTUM);
        const bool fits = REAL(fabs)(quanta) < (real)0x1p58;
        const uint64_t integer = (uint64_t)(int64_t)(fits ? quanta : 0);
        centre->overflows = centre->overflows || !fits;
        centre->force_sum[axis] += integer;
        atomic_add(&job->atoms.force_sum[axis][bond->atom], -integer);
    }
    UNROLL_ALL
    for (int at = 0; at < TENSOR; at++)
        centre->virial[at] -= bond->r * bond->along[tensor_row(at)] * gradient[tensor_column(at)];
}
