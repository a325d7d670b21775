/* How a team of GPU threads fills a row of the neighbour list, for common/particle_neighbours.c.
 * Each member takes one row of cells. It counts its neighbours, learns how many the members before
 * it have, and writes its own behind theirs. */
#pragma once

#include "row_writer.h"
#include "teams.h"

KERNEL_INLINE uint32_t near_from(const seeker *seeker, int32_t first, int32_t end)
{
    return first < end ? near_in_run(seeker, first, run_length({first, end})) : 0;
}

KERNEL_INLINE void write_entry(const neighbours *list, quad *quads, int32_t entry, int32_t index)
{
    if (entry < list->quads_per_row * QUAD)
        quads[(int64_t)(entry / QUAD) * NEIGHBOUR_GROUP].index[entry % QUAD] = index;
}

KERNEL_INLINE void find_in_team(const search *search, teammate me)
{
    __shared__ int32_t found[TEAM_MOST_MEMBERS][TEAM_ITEMS];
    const int *reach = search->view.space.reach;
    const int32_t i = search->list.owned[me.item];
    const seeker seeker = seeker_of(&search->view, &search->sizes, i, SEEKING_ALL);
    const home home = home_of(&search->view, search->view.position, i);
    const candidates mine = under_chord(&search->view, &search->sizes, &home, me.member % 3 - 1,
                                        me.member / 3 - reach[2]);

    /* Most rows of cells have one run, which then need not be tested again. */
    const uint32_t first_run = near_from(&seeker, mine.first, mine.end);
    int32_t count = near_count(first_run);
    for (int32_t run = mine.first + RUN_LENGTH; run < mine.end && count <= PARTICLE_MAX_NEIGHBOURS;
         run += RUN_LENGTH)
        count += near_count(near_from(&seeker, run, mine.end));
    found[me.member][me.team] = count;
    __syncthreads();
    if (me.is_spare)
        return;

    int32_t entry = 0;
    for (int member = 0; member < me.member; member++)
        entry += found[member][me.team];
    quad *quads = neighbour_row(&search->list, me.item);
    const int32_t end = entry + count;
    for (int32_t run = mine.first; entry < end; run += RUN_LENGTH)
        for (uint32_t near = run == mine.first ? first_run : near_from(&seeker, run, mine.end);
             near;)
            write_entry(&search->list, quads, entry++, run + near_take(&near));
    if (me.member < me.members - 1)
        return;
    note_count(search, me.item, i, end);
    for (; entry % QUAD != 0; entry++)
        write_entry(&search->list, quads, entry, i);
}

/* Returns false if there are so many rows that a thread for each is faster. */
static bool found_in_teams(const search *search, int64_t rows)
{
    const int *reach = search->view.space.reach;
    const int members = 3 * (2 * reach[2] + 1);
    if (reach[1] != 1 || members > TEAM_MOST_MEMBERS ||
        rows > team_capacity<find_in_team, struct search>(members))
        return false;
    launch_teams<find_in_team>(search, rows, members, STREAM_MAIN);
    return true;
}

#define FOUND_IN_TEAMS found_in_teams
