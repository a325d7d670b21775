/* Three-body forces, one thread per atom. Each atom has an energy that depends on its bonds, which
 * are its neighbours within the cutoff. It hands that energy's gradient to the atoms at their other
 * ends, ghosts included. Once the ghosts' shares are back with their owners, a second kernel has
 * the whole force. */
#pragma once

#include "md_stretch.h"
#include "physics/md_motion.h"
#include "physics/md_three_body.h"
#include "row_reader.h"

struct bond {
    real along[3]; /* the unit vector from the centre */
    real r, per_r;
    int32_t atom, element;
};

/* The first partners are picked out of the row, so that the threads of a warp work on their bonds
 * together. Any others are looked for in the rest of the row, so there is no limit. */
enum { PARTNERS_KEPT = 24 };

/* Known at compile time. */
struct bond_kind {
    bool typed;   /* there are several types */
    bool tallies; /* it can give energies and virials */
};

struct centre {
    struct bond_kind kind;
    site at;
    struct stretch stretch;
    int32_t i, row, element;

    int32_t *partners;
    int kept, rest, places; /* rest: where the row goes on. places: those kept, and the rest. */

    double energy;
    real virial[TENSOR];
    uint64_t force_sum[3];
    bool overflows;
};

KERNEL_INLINE const real *triplet_of(const struct md_pairs *job, const struct centre *centre,
                                     int partner, int third)
{
    const int elements = job->potential.elements;
    const int triplet = (centre->element * elements + partner) * elements + third;
    if (!centre->kind.typed)
        return job->potential.IN_PRECISION(of_only_type);
    return (const real *)job->potential.triplets + (int64_t)triplet * TRIPLET_NUMBERS;
}

KERNEL_INLINE const real *pair_of(const struct md_pairs *job, const struct centre *centre,
                                  const struct bond *bond)
{
    return triplet_of(job, centre, bond->element, bond->element);
}

/* Returns whether j is bonded to the centre. */
KERNEL_INLINE bool make_bond(const struct md_pairs *job, const struct centre *centre, int32_t j,
                             struct bond *bond)
{
    const site other = site_of(&job->atoms.view, j, centre->kind.typed);
    real apart[3];
    const real r2 = separate_truly(&job->atoms.view, &centre->stretch, &other, &centre->at, apart);
    const struct length length = length_of(r2);
    for (int axis = 0; axis < 3; axis++)
        bond->along[axis] = apart[axis] * length.inverse;
    bond->r = length.value;
    bond->per_r = length.inverse;
    bond->atom = j;
    bond->element = centre->kind.typed ? job->atoms.species[other.type].element : 0;
    return (r2 < pair_of(job, centre, bond)[TRIPLET_CUTOFF_SQUARED]) & (j != centre->i);
}

/* Returns whether the place has one. */
KERNEL_INLINE bool bond_at(const struct md_pairs *job, const struct centre *centre, int place,
                           struct bond *bond)
{
    const int entry = centre->rest + place - centre->kept;
    return make_bond(job, centre,
                     place < centre->kept ? centre->partners[place]
                                          : neighbour_at(&job->atoms.list, centre->row, entry),
                     bond);
}

KERNEL_INLINE void find_partners(const struct md_pairs *job, struct centre *centre)
{
    const struct neighbours *list = &job->atoms.list;
    for (struct row_reader reader = row_open(list, centre->row);
         reader.left > 0 && centre->kept <= PARTNERS_KEPT - QUAD; centre->rest += QUAD) {
        const struct quad quad = row_next(&reader);
        bool bonded[QUAD];
        UNROLL
        for (int k = 0; k < QUAD; k++) {
            struct bond bond;
            bonded[k] = make_bond(job, centre, quad.index[k], &bond);
        }
        UNROLL
        for (int k = 0; k < QUAD; k++)
            if (bonded[k])
                centre->partners[centre->kept++] = quad.index[k];
    }
    centre->places = centre->kept + neighbour_count(list, centre->row) - centre->rest;
}

/* `partners` is apart from the rest, which can then stay in registers. */
KERNEL_INLINE struct centre open_centre(const struct md_pairs *job, int32_t item,
                                        struct bond_kind kind, int32_t partners[PARTNERS_KEPT])
{
    const struct md_atoms *atoms = &job->atoms;
    const int32_t row = job->first_row + item, i = atoms->list.owned[row];
    const site at = site_of(&atoms->view, i, kind.typed);
    const int element = kind.typed ? atoms->species[at.type].element : 0;
    struct centre centre = {
        kind, at, stretch_of(job, true), i,         row,  element, partners, 0, 0,
        0,    0,  {0, 0, 0, 0, 0, 0},    {0, 0, 0}, false};
    find_partners(job, &centre);
    return centre;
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
        if (integer != 0)
            atomic_add(&job->atoms.force_sum[axis][bond->atom], -integer);
    }
    UNROLL_ALL
    for (int at = 0; at < TENSOR; at++)
        centre->virial[at] -= bond->r * bond->along[tensor_row(at)] * gradient[tensor_column(at)];
}

KERNEL_INLINE void close_centre(const struct md_pairs *job, const struct centre *centre)
{
    const struct md_atoms *atoms = &job->atoms;
    const int32_t i = centre->i;
    for (int axis = 0; axis < 3; axis++)
        atomic_add(&atoms->force_sum[axis][i], centre->force_sum[axis]);
    if (centre->overflows && job->gate.halt)
        note_runaway(job->next.control, job->next.step, atoms->label[i]);
    if (!centre->kind.tallies || !job->tallies)
        return;
    atoms->energy[i] = centre->overflows ? NAN : centre->energy;
    atoms->cut_energy[i] = 0;
    for (int component = 0; component < TENSOR; component++)
        atoms->virial[component][i] = centre->virial[component];
}

#define DEFINE_BOND_KERNEL(name, sum, typed, tallies)                                              \
    KERNEL_INLINE void name(const struct md_pairs *job, int32_t item)                              \
    {                                                                                              \
        if (gate_is_closed(job->gate))                                                             \
            return;                                                                                \
        const struct bond_kind kind = {typed, tallies};                                            \
        int32_t partners[PARTNERS_KEPT];                                                           \
        struct centre centre = open_centre(job, item, kind, partners);                             \
        sum(job, &centre);                                                                         \
        close_centre(job, &centre);                                                                \
    }

/* Define md_NAME_double() or md_NAME_mixed(), from sum(job, centre). */
#define DEFINE_BONDS(name, sum)                                                                    \
    DEFINE_BOND_KERNEL(name##_one_type, sum, false, false)                                         \
    DEFINE_BOND_KERNEL(name##_tally, sum, false, true)                                             \
    DEFINE_BOND_KERNEL(name##_typed, sum, true, true)                                              \
    void IN_PRECISION(md_##name)(const struct md_pairs *job, int64_t rows, enum stream stream)     \
    {                                                                                              \
        if (job->potential.types > 1)                                                              \
            FOR_EACH(name##_typed, job, rows, stream);                                             \
        else if (job->tallies)                                                                     \
            FOR_EACH(name##_tally, job, rows, stream);                                             \
        else                                                                                       \
            FOR_EACH(name##_one_type, job, rows, stream);                                          \
    }
