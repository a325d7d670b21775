/* Lennard-Jones sums over a row of the neighbour list, for a CPU's vector lanes.
 *
 * One loop fetches a run of neighbours, and another does their arithmetic, a quad at a time. In a
 * single loop the loads would become gather instructions, which are very slow on some processors,
 * and each quad would wait for its own. Every lane keeps its own sums to the end of the row. */
#pragma once

#include "pairs/md_row.h"

enum { RUN_QUADS = 48, PREFETCH_QUADS = 32 };

_Static_assert(NEIGHBOUR_GROUP == 1, "a row's quads follow each other");

struct fetched_quad {
    alignas(32) real apart[3][QUAD];
    real repulsion[QUAD], attraction[QUAD], cutoff_squared[QUAD], energy_at_cutoff[QUAD];
};

/* The forces are apart from these, or the compiler would keep them in memory. */
struct lane_tallies {
    double energy[QUAD], virial[TENSOR][QUAD], cut_energy[QUAD];
};

/* `partners` has the centre's coefficients with each type; only several types need them fetched. */
KERNEL_INLINE void fetch_quad(const struct particle_view *view, bool typed, const site *centre,
                              const struct stretch *stretch, const struct lennard_jones *partners,
                              const struct quad *quad, struct fetched_quad *to)
{
    UNROLL
    for (int k = 0; k < QUAD; k++) {
        const site other = site_of(view, quad->index[k], typed);
        real apart[3];
        separate_truly(view, stretch, centre, &other, apart);
        for (int axis = 0; axis < 3; axis++)
            to->apart[axis][k] = apart[axis];
        if (typed) {
            to->repulsion[k] = partners[other.type].repulsion;
            to->attraction[k] = partners[other.type].attraction;
            to->cutoff_squared[k] = partners[other.type].cutoff_squared;
            to->energy_at_cutoff[k] = partners[other.type].energy_at_cutoff;
        }
    }
}

KERNEL_INLINE void add_lanes(const struct fetched_quad *quad, struct pass_kind kind,
                             struct lennard_jones plain, double force[3][QUAD],
                             struct lane_tallies *lanes)
{
    PRAGMA(GCC unroll 1) /* unrolled, it would not be vectorised */
    for (int k = 0; k < QUAD; k++) {
        const struct lennard_jones typed = {quad->repulsion[k], quad->attraction[k],
                                            quad->cutoff_squared[k], quad->energy_at_cutoff[k]};
        const struct lennard_jones pair = kind.typed ? typed : plain;
        const real apart[3] = {quad->apart[0][k], quad->apart[1][k], quad->apart[2][k]};
        const real r2 = real_dot(apart, apart);
        const struct pair_terms near = lennard_jones_terms(&pair, r2), none = {0, 0, 0};
        const struct pair_terms terms = r2 < pair.cutoff_squared ? near : none;
        for (int axis = 0; axis < 3; axis++)
            force[axis][k] = fma(terms.force_over_r, apart[axis], force[axis][k]);
        if (kind.pass == MD_PASS_TALLY) {
            lanes->energy[k] += terms.energy;
            lanes->cut_energy[k] += terms.cut_energy;
        }
        UNROLL_ALL
        for (int at = 0; at < virials_of(kind); at++)
            lanes->virial[at][k] = fma(terms.force_over_r * apart[tensor_row(at)],
                                       apart[tensor_column(at)], lanes->virial[at][k]);
    }
}

KERNEL_INLINE void add_row_in_lanes(const struct md_pairs *job, struct pass_kind kind, int32_t row,
                                    const site *centre, const struct stretch *stretch,
                                    struct atom_sums *sums)
{
    const struct neighbours *list = &job->atoms.list;
    const struct lennard_jones *partners =
        (const struct lennard_jones *)job->potential.lennard_jones +
        (int64_t)centre->type * job->potential.types;
    const real beyond = (real)(2 * job->atoms.view.space.range);
    const struct quad *next = neighbour_row(list, row);
    double force[3][QUAD] = {0};
    struct lane_tallies lanes = {0};
    for (int left = list->quads_used[row]; left > 0; left -= RUN_QUADS) {
        const int count = left < RUN_QUADS ? left : RUN_QUADS;
        struct fetched_quad run[RUN_QUADS];
        for (int q = 0; q < count; q++, next++) {
            __builtin_prefetch(next + PREFETCH_QUADS); /* in a row to come */
            fetch_quad(&job->atoms.view, kind.typed, centre, stretch, partners, next, &run[q]);
        }
        /* The last quad is filled up with the atom itself: move that out of range. */
        for (int k = 1; k < QUAD; k++)
            run[count - 1].apart[0][k] += beyond * (real)(next[-1].index[k] == list->owned[row]);
        for (int q = 0; q < count; q++)
            add_lanes(&run[q], kind, *partners, force, &lanes);
    }
    for (int k = 0; k < QUAD; k++) {
        for (int axis = 0; axis < 3; axis++)
            sums->force[axis] += force[axis][k];
        sums->energy += lanes.energy[k];
        for (int at = 0; at < virials_of(kind); at++)
            sums->virial[at] += lanes.virial[at][k];
        sums->cut_energy += lanes.cut_energy[k];
    }
}
