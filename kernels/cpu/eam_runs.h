/* EAM sums over a row of the neighbour list, for a CPU.
 *
 * Whether a neighbour is within the cutoff is a toss-up, and a core pays dearly for each wrong
 * guess. So a run of neighbours is sifted without a branch. Those that are left get their roots in
 * vector lanes, and then their terms are added one after another. */
#pragma once

#include "md_lanes.h"

enum { RUN_PAIRS = RUN_QUADS * QUAD, RUN_VECTOR = 8 };

struct eam_run {
    real apart[3][RUN_PAIRS], all_r2[RUN_PAIRS];

    /* Those within the cutoff. */
    int count;
    uint32_t entry[RUN_PAIRS];
    real r2[RUN_PAIRS + RUN_VECTOR], inverse[RUN_PAIRS], within[RUN_PAIRS];
    int interval[RUN_PAIRS];
};

/* With one type, a density needs only the distances. */
KERNEL_INLINE bool needs_entries(struct pass_kind kind)
{
    return kind.typed || !is_density(kind);
}

KERNEL_INLINE void fetch_run(const struct md_pairs *job, struct pass_kind kind, const site *centre,
                             const struct stretch *stretch, const struct quad *quads, int count,
                             struct eam_run *restrict run)
{
    for (int q = 0; q < count; q++) {
        __builtin_prefetch(quads + q + PREFETCH_QUADS); /* in a row to come */
        UNROLL
        for (int k = 0; k < QUAD; k++) {
            const site other = site_of(&job->atoms.view, quads[q].index[k], false);
            real apart[3];
            run->all_r2[q * QUAD + k] =
                separate_truly(&job->atoms.view, stretch, centre, &other, apart);
            for (int axis = 0; axis < 3 && !is_density(kind); axis++)
                run->apart[axis][q * QUAD + k] = apart[axis];
        }
    }
}

KERNEL_INLINE void sift_run(const struct md_potential *eam, struct pass_kind kind, int entries,
                            struct eam_run *restrict run)
{
    const real cutoff_squared = (real)eam->cutoff_squared;
    int64_t count = 0;
    UNROLL
    for (int entry = 0; entry < entries; entry++) {
        const real r2 = run->all_r2[entry];
        if (needs_entries(kind))
            run->entry[count] = (uint32_t)entry;
        run->r2[count] = r2;
        count += r2 < cutoff_squared;
    }
    run->count = (int)count;

    /* In whole vectors, since the remainder of a loop is another toss-up. */
    for (int64_t at = count; at < count + RUN_VECTOR; at++)
        run->r2[at] = cutoff_squared;
    for (int64_t at = 0; at < ((count + RUN_VECTOR - 1) & -RUN_VECTOR); at++) {
        const struct eam_distance distance = eam_distance_of(eam, run->r2[at]);
        if (!is_density(kind))
            run->inverse[at] = distance.inverse;
        run->interval[at] = distance.place.interval;
        run->within[at] = distance.place.within;
    }
}

KERNEL_INLINE void sum_run(const struct md_pairs *job, struct pass_kind kind,
                           const struct row_atom *centre, const struct quad *quads,
                           const struct eam_run *run, struct atom_sums *sums)
{
    for (int at = 0; at < run->count; at++) {
        const uint32_t entry = needs_entries(kind) ? run->entry[at] : 0;
        const int32_t j = ((const int32_t *)quads)[entry];
        const int32_t type = site_of(&job->atoms.view, j, kind.typed).type;
        const struct eam_distance distance = {is_density(kind) ? 0 : run->inverse[at],
                                              {run->interval[at], run->within[at]}};
        const struct pair_terms terms = eam_terms_of(job, kind, centre, j, type, distance, false);
        sums->energy += terms.energy;
        for (int axis = 0; axis < 3 && !is_density(kind); axis++)
            sums->force[axis] = fma(terms.force_over_r, run->apart[axis][entry], sums->force[axis]);
        UNROLL_ALL
        for (int k = 0; k < virials_of(kind); k++)
            sums->virial[k] = fma(terms.force_over_r * run->apart[tensor_row(k)][entry],
                                  run->apart[tensor_column(k)][entry], sums->virial[k]);
    }
}

KERNEL_INLINE void add_eam_row(const struct md_pairs *job, struct pass_kind kind, int32_t row,
                               const struct row_atom *centre, struct atom_sums *sums)
{
    const struct neighbours *list = &job->atoms.list;
    const struct quad *quads = neighbour_row(list, row);
    for (int left = list->quads_used[row]; left > 0; left -= RUN_QUADS, quads += RUN_QUADS) {
        const int count = left < RUN_QUADS ? left : RUN_QUADS;
        struct eam_run run;
        fetch_run(job, kind, &centre->at, &centre->stretch, quads, count, &run);
        int entries = count * QUAD;
        for (int k = 1; k < QUAD; k++) /* the last quad is filled up with the atom itself */
            entries -= quads[count - 1].index[k] == centre->i;
        sift_run(&job->potential, kind, entries, &run);
        sum_run(job, kind, centre, quads, &run, sums);
    }
}
