/* Atoms on a lattice. */
#include "each.h"
#include "md_kernels.h"
#include "physics/hash.h"

/* A seeded permutation of 0 to count - 1: a Feistel network on enough bits, applied until the
 * result is in range. It gives each type its exact number of atoms, with no communication. */
KERNEL_INLINE int64_t shuffle(int64_t id, int64_t count, uint32_t seed)
{
    int half_bits = 1;
    while (INT64_C(1) << 2 * half_bits < count)
        half_bits++;
    const uint64_t mask = (UINT64_C(1) << half_bits) - 1;
    do {
        uint64_t left = (uint64_t)id >> half_bits, right = (uint64_t)id & mask;
        for (uint64_t round = 0; round < 4; round++) {
            const uint64_t mixed = left ^ (hash_entry(round << 32 | seed, right) & mask);
            left = right;
            right = mixed;
        }
        id = (int64_t)(left << half_bits | right);
    } while (id >= count);
    return id;
}

struct lattice_job {
    struct md_atoms atoms;
    struct md_lattice lattice;
};

KERNEL_INLINE void place_atom(const struct lattice_job *job, int32_t i)
{
    const struct md_lattice *lattice = &job->lattice;
    const struct particle_view *view = &job->atoms.view;
    const int64_t one_cell[3] = {1, 1, 1};
    const struct box cell = box_tile(lattice->part, one_cell, i / lattice->basis_count);
    const int site = i % lattice->basis_count;
    const int64_t count = box_cells(box_of_shape(lattice->cells)) * lattice->basis_count;
    const int64_t id =
        cell_number(lattice->cells, cell.lo[0], cell.lo[1], cell.lo[2]) * lattice->basis_count +
        site;

    view->id[i] = id;
    job->atoms.label[i] = id + 1;
    view->type[i] = (int32_t)interval_holding(lattice->type_start, lattice->types,
                                              shuffle(id, count, lattice->seed));
    for (int axis = 0; axis < 3; axis++)
        view->position[axis][i] =
            ((double)cell.lo[axis] + lattice->basis[site][axis]) * lattice->edge[axis];
}

void md_place_lattice(const struct md_atoms *atoms, const struct md_lattice *lattice)
{
    const struct lattice_job job = {*atoms, *lattice};
    FOR_EACH(place_atom, &job, box_cells(lattice->part) * lattice->basis_count, STREAM_MAIN);
}
