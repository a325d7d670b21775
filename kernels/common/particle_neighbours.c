/* Building neighbour lists, one thread per particle.
 *
 * The particles of a row of cells along x are contiguous. In each row within reach, a particle
 * looks only at the cells under the chord that its sphere cuts there. */
#include "neighbour_walk.h"
#include "physics/pack.h"
#include "row_writer.h"

/* Both are far above the rounding of floats, so no pair within the range is lost to it, and the
 * cells never hide a pair that the distance test would take. */
#define DISTANCE_MARGIN 1.00001
#define CHORD_MARGIN 1.0001

KERNEL_INLINE void find_quads(const struct search *search, int32_t row_number)
{
    const struct particle_view *view = &search->view;
    const int *reach = view->space.reach;
    const int32_t i = search->list.owned[row_number];
    const struct seeker seeker = seeker_of(view, &search->sizes, i, SEEKING_ALL);
    const struct home home = home_of(view, view->position, i);
    OPEN_ROW(row, &search->list, row_number);
    for (int z = -reach[2]; z <= reach[2]; z++)
        for (int y = -reach[1]; y <= reach[1]; y++)
            for (struct candidates rest = under_chord(view, &search->sizes, &home, y, z);
                 rest.first < rest.end && row.count <= PARTICLE_MAX_NEIGHBOURS;
                 rest.first += RUN_LENGTH)
                row_add_run(&row, &seeker, rest.first, run_length(rest));
    note_count(search, row_number, i, row.count);
    row_close(&row, i);
}

#ifdef EACH_HAS_TEAMS
#include "row_teams.h"
#else
#define FOUND_IN_TEAMS(...) false
#endif

KERNEL_INLINE void pack_row(const struct search *search, int32_t row, int32_t i,
                            enum seeking seeking)
{
    const struct particle_view *view = &search->view;
    struct quad *stored = neighbour_row(&search->list, row);
    struct note notes[WALK_NOTES];
    struct walk walk = walk_open(view, &search->sizes, view->position, i, seeking, notes);
    int32_t packs = 0, count = 0;
    while (count <= PARTICLE_MAX_NEIGHBOURS && walk_search(&walk, view, &search->sizes))
        for (int32_t next = walk_next(&walk); next != i; packs++) {
            struct packer packer = pack_begin(next);
            count = packs * PACK;
            UNROLL_ALL
            for (int k = 0; k < PACK; k++)
                if (pack_offer(&packer, k, next, i)) {
                    next = walk_next(&walk);
                    count++;
                }
            if (packs < search->list.quads_per_row)
                stored[(int64_t)packs * NEIGHBOUR_GROUP] = pack_end(&packer);
        }
    note_count(search, row, i, count);
}

KERNEL_INLINE void find_packs(const struct search *search, int32_t row)
{
    const int32_t i = search->list.owned[row];
    if (search->view.type[i] == PARTICLE_ACTIVE)
        pack_row(search, row, i, SEEKING_AS_ACTIVE);
    else
        pack_row(search, row, i, SEEKING_AS_PASSIVE);
}

/* A tick is lost at each end of a difference, and in the length of the box. */
static double with_margin_in_ticks(const struct space *space, double length)
{
    return length * DISTANCE_MARGIN * space->per_tick + 6;
}

struct search_sizes particle_search_sizes(const struct particle_view *view, double radius)
{
    const struct space *space = &view->space;
    const double in_ticks = with_margin_in_ticks(space, radius);
    const double chord_range =
        (with_margin_in_ticks(space, space->range) + 6) * space->tick * CHORD_MARGIN;
    const struct search_sizes sizes = {
        (float)(in_ticks * in_ticks),
        (float)(chord_range * chord_range),
        {(float)(1 / space->per_length[0]), (float)(1 / space->per_length[1]),
         (float)(1 / space->per_length[2])},
        (float)space->per_length[0],
        (int32_t)box_size(view->held, 0),
        (int32_t)(box_size(view->held, 0) * box_size(view->held, 1))};
    return sizes;
}

void particle_find_neighbours(const struct particle_view *view, const struct neighbours *list,
                              int64_t rows, struct particle_report *report, struct gate gate)
{
    const struct search search = {*view, particle_search_sizes(view, view->space.range), *list,
                                  report, gate};
    if (list->has_roles)
        FOR_EACH(find_packs, &search, rows, STREAM_MAIN);
    else if (!FOUND_IN_TEAMS(&search, rows))
        FOR_EACH(find_quads, &search, rows, STREAM_MAIN);
}
