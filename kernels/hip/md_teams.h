/* How a team of GPU threads sums a row of the neighbour list. The members
 * take a quad each, and the first adds them up in their order. So the bits are those of one thread.
 */
#pragma once

#include "pairs/md_row.h"
#include "teams.h"

/* Here that saves a launch. */
KERNEL_INLINE void add_kinetic_of_block(const md_pairs *job, teammate me, int32_t i)
{
    __shared__ uint64_t terms[TEAM_ITEMS][MD_KINETIC_WORDS];
    uint64_t mine[MD_KINETIC_WORDS] = {};
    if (me.member == 0 && !me.is_spare)
        add_kinetic_term(job, i, mine);
    for (int word = 0; word < MD_KINETIC_WORDS && me.member == 0; word++)
        terms[me.team][word] = mine[word];
    __syncthreads();
    if (threadIdx.x >= MD_KINETIC_WORDS)
        return;
    uint64_t sum = 0;
    for (int team = 0; team < TEAM_ITEMS; team++)
        sum += terms[team][threadIdx.x];
    if (sum != 0)
        atomic_add(&job->sums[threadIdx.x], sum);
}

KERNEL_INLINE void visit_row_in_team(const md_pairs *job, teammate me, pass_kind kind)
{
    __shared__ real of_quad[2][TEAM_MOST_MEMBERS][3][TEAM_ITEMS];
    const bool densities = kind.pass == MD_PASS_DENSITY;
    const neighbours *list = &job->atoms.list;
    const int32_t row = job->first_row + me.item;
    const int used = list->quads_used[row];
    const quad *quads = neighbour_row(list, row);
    quad ahead = quads[(int64_t)min(me.member, list->quads_per_row - 1) * NEIGHBOUR_GROUP];
    const row_atom centre = atom_of_row(job, kind, row);
    if (gate_is_closed(job->gate))
        return;

    atom_sums sums = no_sums();
    bool goes_on = true;
    for (int first = 0, turn = 0; goes_on; first += me.members, turn ^= 1) {
        const int next = first + me.members + me.member;
        const quad mine = ahead;
        if (next < used)
            ahead = quads[(int64_t)next * NEIGHBOUR_GROUP];
        atom_sums part = no_sums();
        if (first + me.member < used)
            add_quad(job, kind, &centre, &mine, false, &part);
        for (int axis = 0; axis < (densities ? 1 : 3); axis++)
            of_quad[turn][me.member][axis][me.team] =
                (real)(densities ? part.energy : part.force[axis]);

        goes_on = __syncthreads_or(next < used);
        for (int member = 0; member < me.members && me.member == 0; member++)
            for (int axis = 0; axis < (densities ? 1 : 3); axis++)
                (densities ? sums.energy : sums.force[axis]) +=
                    of_quad[turn][member][axis][me.team];
    }
    if (me.member == 0 && !me.is_spare)
        finish_row(job, kind, &centre, &sums);
    if (kind.pass == MD_PASS_FORCE && job->sums)
        add_kinetic_of_block(job, me, centre.i);
}

template <md_pass PASS, bool EAM, bool TYPED>
KERNEL_INLINE void visit_in_team(const md_pairs *job, teammate me)
{
    visit_row_in_team(job, me, pass_kind{PASS, EAM, TYPED});
}

/* With the largest teams that all run at once. Returns false if there are too many rows for any. */
template <md_pass PASS, bool EAM, bool TYPED>
static bool ran_in_teams(const md_pairs *job, int64_t rows, stream queue)
{
    constexpr int FEWEST_MEMBERS = 3; /* two lose more of the cache than they gain */
    if constexpr (PASS == MD_PASS_DENSITY || PASS == MD_PASS_FORCE || PASS == MD_PASS_CONTINUE) {
        for (int members = TEAM_MOST_MEMBERS; members >= FEWEST_MEMBERS; members--)
            if (rows <= team_capacity<visit_in_team<PASS, EAM, TYPED>, md_pairs>(members)) {
                launch_teams<visit_in_team<PASS, EAM, TYPED>>(job, rows, members, queue);
                return true;
            }
    }
    return false;
}

#define RAN_IN_TEAMS(pass, eam, typed, job, rows, queue)                                           \
    ran_in_teams<pass, eam, typed>(job, rows, queue)
