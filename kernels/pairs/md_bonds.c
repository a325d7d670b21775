/* Three-body forces, one thread per atom. Each atom has an energy that depends on its bonds, and it
 * hands that energy's gradient to the atoms at their other ends, ghosts included. Once the ghosts'
 * shares are back with their owners, a second kernel has the whole force. */
#include "md_bonds.h"

/* Each angle is met from both its legs, and each time gives the gradient along one. */
KERNEL_INLINE void sum_stillinger_weber(const struct md_pairs *job, struct centre *centre,
                                        struct bond kept[])
{
    for (int first = 0; first < centre->places; first++) {
        struct bond spare[2];
        const struct bond *found = bond_at(job, centre, kept, first, &spare[0]);
        if (!found)
            continue;
        const struct bond j = *found;
        real bending = 0, pull[3] = {0, 0, 0};
        for (int second = 0; second < centre->places; second++) {
            const struct bond *k = bond_at(job, centre, kept, second, &spare[1]);
            if (!k || second == first)
                continue;
            /* NOLINTNEXTLINE(*CallAndMessage): it loses count of the bonds that are kept */
            const real *with = triplet_of(job, centre, j.element, k->element);
            const real off = real_dot(j.along, k->along) - with[SW_COSINE];
            const real weight = with[SW_STRENGTH] * k->fading.value * off;
            bending = real_fma(weight, off, bending);
            for (int axis = 0; axis < 3; axis++)
                pull[axis] = real_fma(weight, k->along[axis], pull[axis]);
        }

        const struct sloped pair =
            sw_pair(triplet_of(job, centre, j.element, j.element), j.r, j.per_r);
        const real across = 2 * j.fading.value * j.per_r;
        const real outward =
            (real)0.5 * pair.slope + bending * j.fading.slope - across * real_dot(pull, j.along);
        real gradient[3];
        for (int axis = 0; axis < 3; axis++)
            gradient[axis] = real_fma(outward, j.along[axis], across * pull[axis]);
        centre->energy += (real)0.5 * real_fma(bending, j.fading.value, pair.value);
        hand_out(job, centre, &j, gradient);
    }
}

/* What a third atom k adds to the zeta of the bond to j, and the derivatives of that. */
struct crowding {
    real value, cosine, by_cosine, by_first, by_second;
};

KERNEL_INLINE struct crowding crowding_of(const real *with, const struct bond *j,
                                          const struct bond *k)
{
    const real cosine = real_dot(j->along, k->along);
    const struct sloped taper = tersoff_taper(with, k->r), angle = tersoff_angle(with, cosine);
    const struct sloped screening = tersoff_screening(with, j->r - k->r);
    const real by_first = taper.value * angle.value * screening.slope;
    const struct crowding crowding = {taper.value * angle.value * screening.value, cosine,
                                      taper.value * angle.slope * screening.value, by_first,
                                      taper.slope * angle.value * screening.value - by_first};
    return crowding;
}

KERNEL_INLINE bool is_within(const real *with, const struct bond *bond)
{
    return bond->r < with[TERSOFF_MIDDLE] + with[TERSOFF_HALF_WIDTH];
}

/* Of weight * crowding, by the position of the atom at the end of `own`. */
KERNEL_INLINE void add_gradient(real gradient[3], real weight, const struct crowding *crowding,
                                real by_length, const struct bond *own, const struct bond *other)
{
    const real across = weight * crowding->by_cosine * own->per_r;
    const real outward = real_fma(weight, by_length, -across * crowding->cosine);
    for (int axis = 0; axis < 3; axis++)
        gradient[axis] += real_fma(outward, own->along[axis], across * other->along[axis]);
}

/* Half the energy of the bond to j. Its order falls with zeta, which all other bonds add to. */
KERNEL_INLINE void add_tersoff_bond(const struct md_pairs *job, struct centre *centre,
                                    struct bond kept[], int first, const struct bond *j,
                                    real gradient[3])
{
    struct bond spare;
    struct crowding known[BONDS_KEPT];
    real zeta = 0;
    for (int second = 0; second < centre->places; second++) {
        const struct bond *k = bond_at(job, centre, kept, second, &spare);
        if (!k || second == first || !is_within(triplet_of(job, centre, j->element, k->element), k))
            continue;
        const struct crowding crowding =
            crowding_of(triplet_of(job, centre, j->element, k->element), j, k);
        zeta += crowding.value;
        if (second < centre->kept)
            known[second] = crowding;
    }

    const real *with = triplet_of(job, centre, j->element, j->element);
    const struct sloped taper = tersoff_taper(with, j->r), order = tersoff_order(with, zeta);
    const struct sloped push = tersoff_branch(with[TERSOFF_A], with[TERSOFF_LAMBDA_1], j->r, taper);
    const struct sloped hold = tersoff_branch(with[TERSOFF_B], with[TERSOFF_LAMBDA_2], j->r, taper);
    const real by_zeta = (real)-0.5 * order.slope * hold.value;
    centre->energy += (real)0.5 * real_fma(-order.value, hold.value, push.value);
    for (int axis = 0; axis < 3; axis++)
        gradient[axis] =
            (real)0.5 * real_fma(-order.value, hold.slope, push.slope) * j->along[axis];

    for (int second = 0; second < centre->places; second++) {
        struct bond *k = bond_at(job, centre, kept, second, &spare);
        if (!k || second == first || !is_within(triplet_of(job, centre, j->element, k->element), k))
            continue;
        const struct crowding crowding =
            second < centre->kept
                ? known[second]
                : crowding_of(triplet_of(job, centre, j->element, k->element), j, k);
        add_gradient(gradient, by_zeta, &crowding, crowding.by_first, j, k);
        add_gradient(k->gradient, by_zeta, &crowding, crowding.by_second, k, j);
        if (second >= centre->kept)
            hand_out(job, centre, k, k->gradient);
    }
}

KERNEL_INLINE void sum_tersoff(const struct md_pairs *job, struct centre *centre,
                               struct bond kept[])
{
    for (int first = 0; first < centre->places; first++) {
        struct bond spare;
        struct bond *j = bond_at(job, centre, kept, first, &spare);
        if (!j || !is_within(triplet_of(job, centre, j->element, j->element), j))
            continue;
        const struct bond own = *j;
        real gradient[3];
        add_tersoff_bond(job, centre, kept, first, &own, gradient);
        for (int axis = 0; axis < 3; axis++)
            j->gradient[axis] += gradient[axis];
        if (first >= centre->kept)
            hand_out(job, centre, j, j->gradient);
    }
    for (int place = 0; place < centre->kept; place++)
        hand_out(job, centre, &kept[place], kept[place].gradient);
}

KERNEL_INLINE void visit_centre(const struct md_pairs *job, int32_t item, enum md_formula formula,
                                bool typed)
{
    const struct md_atoms *atoms = &job->atoms;
    const int32_t row = job->first_row + item, i = atoms->list.owned[row];
    const site at = site_of(&atoms->view, i, typed);
    struct centre centre = {at,
                            stretch_of(job, true),
                            i,
                            row,
                            atoms->species[typed ? at.type : 0].element,
                            0,
                            0,
                            0,
                            typed,
                            formula,
                            0,
                            {0, 0, 0, 0, 0, 0},
                            {0, 0, 0},
                            false};
    if (gate_is_closed(job->gate))
        return;
    struct bond kept[BONDS_KEPT];
    find_bonds(job, &centre, kept);
    if (formula == MD_TERSOFF)
        sum_tersoff(job, &centre, kept);
    else
        sum_stillinger_weber(job, &centre, kept);

    for (int axis = 0; axis < 3; axis++)
        atomic_add(&atoms->force_sum[axis][i], centre.force_sum[axis]);
    if (centre.overflows && job->gate.halt)
        note_runaway(job->next.control, job->next.step, atoms->label[i]);
    if (!job->tallies)
        return;
    atoms->energy[i] = centre.overflows ? NAN : centre.energy;
    atoms->cut_energy[i] = 0;
    for (int component = 0; component < TENSOR; component++)
        atoms->virial[component][i] = centre.virial[component];
}

#define DEFINE_FORMULA(name, formula)                                                              \
    KERNEL_INLINE void name##_one_type(const struct md_pairs *job, int32_t item)                   \
    {                                                                                              \
        visit_centre(job, item, formula, false);                                                   \
    }                                                                                              \
    KERNEL_INLINE void name##_typed(const struct md_pairs *job, int32_t item)                      \
    {                                                                                              \
        visit_centre(job, item, formula, true);                                                    \
    }                                                                                              \
    static void name(const struct md_pairs *job, int64_t rows, enum stream stream)                 \
    {                                                                                              \
        if (job->potential.types > 1)                                                              \
            FOR_EACH(name##_typed, job, rows, stream);                                             \
        else                                                                                       \
            FOR_EACH(name##_one_type, job, rows, stream);                                          \
    }

DEFINE_FORMULA(stillinger_weber, MD_STILLINGER_WEBER)
DEFINE_FORMULA(tersoff, MD_TERSOFF)

void IN_PRECISION(md_bonds)(const struct md_pairs *job, int64_t rows, enum stream stream)
{
    (job->potential.formula == MD_TERSOFF ? tersoff : stillinger_weber)(job, rows, stream);
}
