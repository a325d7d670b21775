/* EAM sums over a row of the neighbour list, for a CPU.
 *
 * Whether a neighbour is within the cutoff is a toss-up, and a core pays dearly for each wrong
 * guess. So a run of neighbours is fetched, and sifted without a branch. Those that are left get
 * their roots in vector lanes and then their tables, and the terms are added in the order of a
 * GPU's thread. */
#pragma once

#include "md_lanes.h"

#include <string.h>

enum { RUN_PAIRS = RUN_QUADS * QUAD, RUN_VECTOR = 8 };

struct eam_run {
    struct quad_terms quads[RUN_QUADS];
    real all_r2[RUN_PAIRS];

    /* Those within the cutoff. */
    int count;
    uint32_t entry[RUN_PAIRS];
    real r2[RUN_PAIRS + RUN_VECTOR], inverse[RUN_PAIRS], within[RUN_PAIRS];
    int interval[RUN_PAIRS];
};

KERNEL_INLINE void fetch_run(const struct md_pairs *job, struct pass_kind kind, const site *centre,
                             const struct stretch *stretch, const struct quad *quads, int count,
                             struct eam_run *run)
{
    for (int q = 0; q < count; q++) {
        struct quad_terms *terms = &run->quads[q];
        __builtin_prefetch(quads + q + PREFETCH_QUADS); /* in a row to come */
        UNROLL
        for (int k = 0; k < QUAD; k++) {
            const site other = site_of(&job->atoms.view, quads[q].index[k], false);
            real apart[3];
            run->all_r2[q * QUAD + k] =
                separate_truly(&job->atoms.view, stretch, centre, &other, apart);
            for (int axis = 0; axis < 3 && !is_density(kind); axis++)
                terms->apart[axis][k] = apart[axis];
        }
        memset(terms->force_over_r, 0, sizeof terms->force_over_r);
        memset(terms->energy, 0, sizeof terms->energy);
        memset(terms->cut_energy, 0, sizeof terms->cut_energy);
    }
}

KERNEL_INLINE void sift_run(const struct md_potential *eam, struct pass_kind kind, uint32_t entries,
                            struct eam_run *run)
{
    const real cutoff_squared = (real)eam->cutoff_squared;
    int near = 0;
    UNROLL
    for (uint32_t entry = 0; entry < entries; entry++) {
        run->entry[near] = entry;
        run->r2[near] = run->all_r2[entry];
        near += run->all_r2[entry] < cutoff_squared;
    }
    run->count = near;

    /* In whole vectors, since the remainder of a loop is another toss-up. */
    for (int at = near; at < near + RUN_VECTOR; at++)
        run->r2[at] = cutoff_squared;
    const struct md_potential tables = *eam; /* which no store of the loop can then change */
    for (int at = 0; at < ((near + RUN_VECTOR - 1) & -RUN_VECTOR); at++) {
        const struct eam_distance distance = eam_distance_of(&tables, run->r2[at]);
        run->inverse[at] = is_density(kind) ? 0 : distance.inverse;
        run->interval[at] = distance.place.interval;
        run->within[at] = distance.place.within;
    }
}

KERNEL_INLINE void add_eam_row(const struct md_pairs *job, struct pass_kind kind, int32_t row,
                               const site *centre, const struct stretch *stretch,
                               struct atom_sums *sums)
{
    const struct neighbours *list = &job->atoms.list;
    const struct quad *quads = neighbour_row(list, row);
    const int32_t i = list->owned[row];
    for (int left = list->quads_used[row]; left > 0; left -= RUN_QUADS, quads += RUN_QUADS) {
        const int count = left < RUN_QUADS ? left : RUN_QUADS;
        struct eam_run run;
        fetch_run(job, kind, centre, stretch, quads, count, &run);
        uint32_t entries = (uint32_t)count * QUAD;
        for (int k = 1; k < QUAD; k++) /* the last quad is filled up with the atom itself */
            entries -= quads[count - 1].index[k] == i;
        sift_run(&job->potential, kind, entries, &run);
        for (int at = 0; at < run.count; at++) {
            const uint32_t q = run.entry[at] / QUAD, k = run.entry[at] % QUAD;
            const int32_t atom[2] = {i, quads[q].index[k]};
            const int32_t type[2] = {centre->type,
                                     site_of(&job->atoms.view, atom[1], kind.typed).type};
            const struct eam_distance distance = {run.inverse[at],
                                                  {run.interval[at], run.within[at]}};
            const struct pair_terms terms = eam_terms_of(job, kind, atom, type, distance);
            if (!is_density(kind))
                run.quads[q].force_over_r[k] = terms.force_over_r;
            if (is_density(kind) || kind.pass == MD_PASS_TALLY)
                run.quads[q].energy[k] = terms.energy;
        }
        for (int q = 0; q < count; q++)
            sum_quad(kind, &run.quads[q], sums);
    }
}
