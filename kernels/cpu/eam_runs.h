/* EAM sums over a row of the neighbour list, for a CPU.
 *
 * Whether a neighbour is within the cutoff is a toss-up, and a core pays dearly for each wrong
 * guess. So a run of neighbours is sifted without a branch. Those that are left get their roots in
 * vector lanes and then their tables, and the terms are added in the order of a GPU's thread. */
#pragma once

#include "md_lanes.h"

enum { RUN_PAIRS = RUN_QUADS * QUAD, RUN_VECTOR = 8 };

struct eam_run {
    real apart[3][RUN_PAIRS], all_r2[RUN_PAIRS];
    real force_over_r[RUN_PAIRS], energy[RUN_PAIRS];

    /* Those within the cutoff. */
    int count;
    uint32_t entry[RUN_PAIRS];
    real r2[RUN_PAIRS + RUN_VECTOR], inverse[RUN_PAIRS], within[RUN_PAIRS];
    int interval[RUN_PAIRS];
};

KERNEL_INLINE bool needs_energy(struct pass_kind kind)
{
    return is_density(kind) || kind.pass == MD_PASS_TALLY;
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
            if (!is_density(kind))
                run->force_over_r[q * QUAD + k] = 0;
            if (needs_energy(kind))
                run->energy[q * QUAD + k] = 0;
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

KERNEL_INLINE void sum_run(struct pass_kind kind, const struct eam_run *run, int count,
                           struct atom_sums *sums)
{
    for (int64_t q = 0; q < count; q++) {
        struct quad_terms quad = {0};
        UNROLL
        for (int k = 0; k < QUAD; k++) {
            for (int axis = 0; axis < 3 && !is_density(kind); axis++)
                quad.apart[axis][k] = run->apart[axis][q * QUAD + k];
            if (!is_density(kind))
                quad.force_over_r[k] = run->force_over_r[q * QUAD + k];
            if (needs_energy(kind))
                quad.energy[k] = run->energy[q * QUAD + k];
        }
        sum_quad(kind, &quad, sums);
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
        for (int at = 0; at < run.count; at++) {
            const uint32_t entry = run.entry[at];
            const int32_t j = ((const int32_t *)quads)[entry];
            const int32_t type = site_of(&job->atoms.view, j, kind.typed).type;
            const struct eam_distance distance = {is_density(kind) ? 0 : run.inverse[at],
                                                  {run.interval[at], run.within[at]}};
            const struct pair_terms terms = eam_terms_of(job, kind, centre, j, type, distance);
            if (!is_density(kind))
                run.force_over_r[entry] = terms.force_over_r;
            if (needs_energy(kind))
                run.energy[entry] = terms.energy;
        }
        sum_run(kind, &run, count, sums);
    }
}
