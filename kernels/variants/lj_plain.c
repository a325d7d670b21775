/* The textbook Lennard-Jones forces: one thread for each atom, and one neighbour after another. */
#include "ordered_sum.h"
#include "pairs/md_row.h"
#include "variant_kernels.h"

KERNEL_INLINE void sum_forces(const struct md_pairs *job, int32_t item)
{
    if (gate_is_closed(job->gate))
        return;
    const struct md_atoms *atoms = &job->atoms;
    const struct lennard_jones *pairs = (const struct lennard_jones *)job->potential.lennard_jones;
    const int32_t row = job->first_row + item, i = atoms->list.owned[row];
    const site centre = site_of(&atoms->view, i, true);

    /* Another order of the additions would be as right, but give other last bits. */
    struct ordered_sum force[3] = {NO_TERMS, NO_TERMS, NO_TERMS};
    struct ordered_sum energy = NO_TERMS, cut_energy = NO_TERMS;
    struct ordered_sum virial[TENSOR] = {NO_TERMS, NO_TERMS, NO_TERMS,
                                         NO_TERMS, NO_TERMS, NO_TERMS};
    for (int k = 0; k < neighbour_count(&atoms->list, row); k++) {
        const int32_t j = neighbour_at(&atoms->list, row, k);
        const site other = site_of(&atoms->view, j, true);
        const struct lennard_jones *pair = &pairs[centre.type * job->potential.types + other.type];
        real apart[3];
        const real r2 = separate(&atoms->view, &centre, &other, apart);
        if (j == i || r2 >= pair->cutoff_squared)
            continue;
        const struct pair_terms terms = lennard_jones_terms(pair, r2);
        for (int axis = 0; axis < 3; axis++)
            ordered_add(&force[axis], k, terms.force_over_r, apart[axis]);
        ordered_add(&energy, k, terms.energy, 1);
        for (int at = 0; at < TENSOR; at++)
            ordered_add(&virial[at], k, terms.force_over_r * apart[tensor_row(at)],
                        apart[tensor_column(at)]);
        ordered_add(&cut_energy, k, terms.cut_energy, 1);
    }

    for (int axis = 0; axis < 3; axis++)
        atoms->force[axis][i] = ordered_total(&force[axis]);
    double tensor[TENSOR];
    for (int at = 0; at < TENSOR; at++)
        tensor[at] = ordered_total(&virial[at]);
    store_energies(job, i, 0, ordered_total(&energy), tensor, ordered_total(&cut_energy));
}

void IN_PRECISION(lj_plain)(const struct md_pairs *pairs, int64_t rows, enum stream queue)
{
    FOR_EACH(sum_forces, pairs, rows, queue);
}
