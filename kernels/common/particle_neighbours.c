/* Building neighbour lists, one thread per particle.
 *
 * The particles of a row of cells along x are contiguous. In each row within reach, a particle
 * looks only at the cells under the chord that its sphere cuts there. */
#include "neighbour_search.h"
#include "row_writer.h"

/* Both are far above the rounding of floats, so no pair within the range is lost to it, and the
 * cells never hide a pair that the distance test would take. */
#define DISTANCE_MARGIN 1.00001
#define CHORD_MARGIN 1.0001

KERNEL_INLINE void scan(struct row *row, const struct seeker *seeker, int32_t first, int32_t end)
{
    for (; first < end && row->count <= PARTICLE_MAX_NEIGHBOURS; first += RUN_LENGTH)
        row_add_run(row, seeker, first, end - first < RUN_LENGTH ? end - first : RUN_LENGTH);
}

KERNEL_INLINE void find_neighbours(const struct search *search, int32_t row_number, bool has_roles)
{
    const int *reach = search->view.space.reach;
    const int32_t i = search->list.owned[row_number];
    const struct seeker seeker = seeker_of(search, i, has_roles);
    const struct home home = home_of(&search->view, i);
    OPEN_ROW(row, &search->list, row_number);
    for (int z = -reach[2]; z <= reach[2]; z++)
        for (int y = -reach[1]; y <= reach[1]; y++) {
            const struct candidates candidates = under_chord(search, &home, y, z);
            scan(&row, &seeker, candidates.first, candidates.end);
        }
    note_count(search, row_number, i, row.count);
    row_close(&row, i);
}

#ifdef EACH_HAS_TEAMS
#include "row_teams.h"
#else
#define FOUND_IN_TEAMS(...) false
#endif

KERNEL_INLINE void find_all(const struct search *search, int32_t row)
{
    find_neighbours(search, row, false);
}

KERNEL_INLINE void find_by_role(const struct search *search, int32_t row)
{
    find_neighbours(search, row, true);
}

void particle_find_neighbours(const struct particle_view *view, const struct neighbours *list,
                              int64_t rows, struct particle_report *report, struct gate gate)
{
    const struct space *space = &view->space;
    /* A tick is lost at each end of a difference, and in the length of the box. */
    const double in_ticks = space->range * DISTANCE_MARGIN * space->per_tick + 6;
    const double chord_range = (in_ticks + 6) * space->tick * CHORD_MARGIN;
    const struct search search = {*view,
                                  *list,
                                  report,
                                  gate,
                                  (float)(in_ticks * in_ticks),
                                  (float)(chord_range * chord_range),
                                  {(float)(1 / space->per_length[0]),
                                   (float)(1 / space->per_length[1]),
                                   (float)(1 / space->per_length[2])},
                                  (float)space->per_length[0],
                                  (int32_t)box_size(view->held, 0),
                                  (int32_t)(box_size(view->held, 0) * box_size(view->held, 1))};
    if (FOUND_IN_TEAMS(&search, rows))
        return;
    if (list->has_roles)
        FOR_EACH(find_by_role, &search, rows, STREAM_MAIN);
    else
        FOR_EACH(find_all, &search, rows, STREAM_MAIN);
}
