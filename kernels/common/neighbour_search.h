/* Which particles one has to look at for its neighbours, and which of them are. */
#pragma once

#include "particle_kernels.h"
#include "physics/gate.h"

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
