/* Stillinger and Weber's forces. An angle's energy is quadratic in its cosine, so the sum over all
 * second legs follows from ten moments of the bonds, and the cost grows with the bonds and not with
 * the angles. */
#include "md_bonds.h"

/* Over the bonds to one element: the sums of their fading times 1, u and u u, for the directions u.
 */
struct moments {
    int element;
    real zeroth, first[3], second[TENSOR];
};

/* Returns a bit for each element that the centre is bonded to. */
KERNEL_INLINE uint32_t sum_moments(const struct md_pairs *job, const struct centre *centre,
                                   struct moments *moments)
{
    uint32_t elements = 0;
    for (int place = 0; place < centre->places; place++) {
        struct bond bond;
        if (!bond_at(job, centre, place, &bond))
            continue;
        elements |= 1U << bond.element;
        if (bond.element != moments->element)
            continue;
        const real *with = pair_of(job, centre, &bond);
        const real fading = sw_fading(with, with[SW_GAMMA_SIGMA], bond.r).value;
        moments->zeroth += fading;
        for (int axis = 0; axis < 3; axis++)
            moments->first[axis] = real_fma(fading, bond.along[axis], moments->first[axis]);
        UNROLL_ALL
        for (int at = 0; at < TENSOR; at++)
            moments->second[at] = real_fma(fading * bond.along[tensor_row(at)],
                                           bond.along[tensor_column(at)], moments->second[at]);
    }
    return elements;
}

/* The angles that the bond makes with those of the moments. If it is one of them, also half its own
 * energy. Each angle is met from both its legs, and each time gives the gradient along one. */
KERNEL_INLINE void add_bond(const struct md_pairs *job, struct centre *centre,
                            const struct moments *moments, const struct bond *bond)
{
    const real *own = pair_of(job, centre, bond), *u = bond->along;
    const real *with = triplet_of(job, centre, bond->element, moments->element);
    const real cosine = with[SW_COSINE];
    const struct sloped fading = sw_fading(own, own[SW_GAMMA_SIGMA], bond->r);

    /* The sums of fading * (cos - cosine) times the other leg's direction, and times itself. */
    real pull[3];
    for (int axis = 0; axis < 3; axis++)
        pull[axis] = -cosine * moments->first[axis];
    UNROLL_ALL
    for (int at = 0; at < TENSOR; at++) {
        const int row = tensor_row(at), column = tensor_column(at);
        pull[row] = real_fma(moments->second[at], u[column], pull[row]);
        if (row != column)
            pull[column] = real_fma(moments->second[at], u[row], pull[column]);
    }
    const real pull_along = real_dot(pull, u);
    real bending = real_fma(
        -cosine, real_fma(-cosine, moments->zeroth, real_dot(moments->first, u)), pull_along);

    struct sloped pair = {0, 0};
    if (bond->element == moments->element) {
        bending = real_fma(-fading.value, (1 - cosine) * (1 - cosine), bending); /* with itself */
        pair = sw_pair(own, bond->r, bond->per_r);
    }
    bending *= with[SW_STRENGTH];
    const real across = 2 * with[SW_STRENGTH] * fading.value * bond->per_r;
    const real outward = (real)0.5 * pair.slope + bending * fading.slope - across * pull_along;
    real gradient[3];
    for (int axis = 0; axis < 3; axis++)
        gradient[axis] = real_fma(outward, u[axis], across * pull[axis]);
    centre->energy += (real)0.5 * real_fma(bending, fading.value, pair.value);
    hand_out(job, centre, bond, gradient);
}

KERNEL_INLINE void sum_bonds(const struct md_pairs *job, struct centre *centre)
{
    const int elements = centre->kind.typed ? job->potential.elements : 1;
    uint32_t bonded = UINT32_MAX;
    for (int element = 0; element < elements; element++) {
        struct moments moments = {element, 0, {0, 0, 0}, {0, 0, 0, 0, 0, 0}};
        if (bonded >> element & 1)
            bonded = sum_moments(job, centre, &moments);
        if (!(bonded >> element & 1))
            continue;
        for (int place = 0; place < centre->places; place++) {
            struct bond bond;
            if (bond_at(job, centre, place, &bond))
                add_bond(job, centre, &moments, &bond);
        }
    }
}

DEFINE_BONDS(stillinger_weber, sum_bonds)
