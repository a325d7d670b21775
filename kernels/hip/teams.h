/* Several threads for each item, where one each would leave most of the GPU idle, waiting for
 * loads.
 *
 * A block takes TEAM_ITEMS items. Its threads from TEAM_ITEMS * m on are member m of their teams,
 * so a warp's loads are as near each other as without teams. Members meet in shared memory. */
#pragma once

#include "early_launch.h"

constexpr int TEAM_ITEMS = 32, TEAM_MOST_MEMBERS = 9;

struct teammate {
    int32_t item;
    bool is_spare; /* it repeats the last item, to fill its block, and must not write */
    int team;      /* in the block */
    int member, members;
};

template <auto body, typename job_type>
__global__ static void __launch_bounds__(TEAM_ITEMS *TEAM_MOST_MEMBERS)
    each_in_teams(const job_type job, int32_t count)
{
    const int team = (int)threadIdx.x % TEAM_ITEMS;
    const int32_t item = (int32_t)blockIdx.x * TEAM_ITEMS + team;
    const teammate me = {min(item, count - 1), item >= count, team, (int)threadIdx.x / TEAM_ITEMS,
                         (int)blockDim.x / TEAM_ITEMS};
    await_earlier_kernels();
    body(&job, me);
}

/* How many items can have teams of this size that all run at once. */
template <auto body, typename job_type>
static int64_t team_capacity(int members)
{
    static int64_t known[TEAM_MOST_MEMBERS + 1];
    if (known[members] == 0)
        known[members] =
            TEAM_ITEMS * resident_blocks(each_in_teams<body, job_type>, TEAM_ITEMS * members);
    return known[members];
}

template <auto body, typename job_type>
static void launch_teams(const job_type *job, int64_t count, int members, stream queue)
{
    if (count > 0)
        launch_early<each_in_teams<body, job_type>>((unsigned)divide_up(count, TEAM_ITEMS),
                                                    (unsigned)(TEAM_ITEMS * members), queue, *job,
                                                    (int32_t)count);
}
