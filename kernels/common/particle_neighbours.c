/* Building neighbour lists, one thread per particle.
 *
 * The particles of a row of cells along x are contiguous. In each row within reach, a particle
 * looks only at the cells under the chord that its sphere cuts there. */
#include "particle_kernels.h"
#include "physics/gate.h"

/* Both are far above the rounding of floats, so no pair within the range is lost to it, and the
 * cells never hide a pair that the distance test would take. */
#define DISTANCE_MARGIN 1.00001
#define CHORD_MARGIN 1.0001

struct search {
    struct particle_view view;
    struct neighbours list;
    struct particle_report *report;
    struct gate gate;
    float range_in_ticks_squared;
    float chord_range_squared;
    float cell_width[3], cells_per_length;
    int32_t row_stride, plane_stride;
};

/* A particle that looks for its neighbours. */
struct seeker {
    int32_t i;
    struct point centre;
    const struct point *points;
    float range_in_ticks_squared;
    bool has_roles; /* known at compile time */

    /* With roles, the last type that it takes. A negative type counts as the highest. */
    uint32_t last_type;
};

KERNEL_INLINE struct seeker seeker_of(const struct search *search, int32_t i, bool has_roles)
{
    const struct point centre = search->view.point[i];
    const int32_t last_type = centre.type == PARTICLE_ACTIVE ? INT32_MAX : (int32_t)PARTICLE_ACTIVE;
    const struct seeker seeker = {i,
                                  centre,
                                  search->view.point,
                                  search->range_in_ticks_squared,
                                  has_roles,
                                  (uint32_t)last_type};
    return seeker;
}

KERNEL_INLINE bool is_near(const struct seeker *seeker, struct point other)
{
    const float x = point_ticks_apart(&seeker->centre, &other, 0);
    const float y = point_ticks_apart(&seeker->centre, &other, 1);
    const float z = point_ticks_apart(&seeker->centre, &other, 2);
    const bool in_range = fmaf(z, z, fmaf(y, y, x * x)) < seeker->range_in_ticks_squared;
    const bool taken = !seeker->has_roles || (uint32_t)other.type <= seeker->last_type;
    return in_range && taken;
}

/* Candidates are tested in runs, without a branch, into the bits of a word. */
enum { RUN_LENGTH = 32 };

#include "row_writer.h"

KERNEL_INLINE void scan(struct row *row, const struct seeker *seeker, int32_t first, int32_t end)
{
    for (; first < end && row->count <= PARTICLE_MAX_NEIGHBOURS; first += RUN_LENGTH)
        row_add_run(row, seeker, first, end - first < RUN_LENGTH ? end - first : RUN_LENGTH);
}

/* The squared distance to the layer of cells `offset` away, from `within` (0 to 1) of one's own. */
KERNEL_INLINE float gap_squared(float within, int offset, float cell_width)
{
    const float gap =
        larger_float(larger_float((float)offset - within, within - (float)(offset + 1)), 0.0F);
    return gap * cell_width * gap * cell_width;
}

/* Where a particle lies among the cells. */
struct home {
    const int32_t *cell_start; /* of its own cell */
    float within[3];
};

KERNEL_INLINE struct home home_of(const struct particle_view *view, int32_t i)
{
    struct home home;
    int32_t cell[3];
    for (int axis = 0; axis < 3; axis++) {
        const double x = view->position[axis][i];
        cell[axis] = space_cell(&view->space, axis, x);
        home.within[axis] =
            (float)fmin(fmax(space_in_cells(&view->space, axis, x) - cell[axis], 0.0), 1.0);
    }
    home.cell_start = view->cell_start + box_cell_number(view->held, cell[0], cell[1], cell[2]);
    return home;
}

struct candidates {
    int32_t first, end;
};

/* In the row of cells that is y and z away. */
KERNEL_INLINE struct candidates under_chord(const struct search *search, const struct home *home,
                                            int y, int z)
{
    const float reach = (float)search->view.space.reach[0];
    const float left = search->chord_range_squared -
                       gap_squared(home->within[2], z, search->cell_width[2]) -
                       gap_squared(home->within[1], y, search->cell_width[1]);
    struct candidates found = {0, 0};
    if (left < 0)
        return found;
    const float half_chord = sqrtf(left) * search->cells_per_length;
    const int32_t offset = z * search->plane_stride + y * search->row_stride;
    found.first =
        home->cell_start[offset + (int)larger_float(floorf(home->within[0] - half_chord), -reach)];
    found.end = home->cell_start[offset + (int)fminf(home->within[0] + half_chord, reach) + 1];
    return found;
}

KERNEL_INLINE void note_count(const struct search *search, int32_t row, int32_t i, int32_t count)
{
    const bool crowded = count > PARTICLE_MAX_NEIGHBOURS;
    if (crowded)
        atomic_raise_word(&search->report->crowded, (uint64_t)i + 1);
    if (crowded || count > search->list.quads_per_row * QUAD) {
        atomic_raise_word(&search->report->most_neighbours, (uint64_t)count);
        close_gate(search->gate);
    }
    search->list.quads_used[row] = (uint16_t)((count + QUAD - 1) / QUAD);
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
