/* Which particles one has to look at for its neighbours, and which of them are. */
#pragma once

#include "each.h"
#include "particle_kernels.h"
#include "physics/gate.h"

#include <string.h>

/* Whom a particle takes: in a set without roles all, and else by its role. */
enum seeking { SEEKING_ALL, SEEKING_AS_ACTIVE, SEEKING_AS_PASSIVE };

/* A particle that looks for its neighbours. */
struct seeker {
    int32_t i;
    struct point centre;
    const struct point *points;
    float radius_in_ticks_squared;
    enum seeking seeking;
};

KERNEL_INLINE struct seeker seeker_of(const struct particle_view *view,
                                      const struct search_sizes *sizes, int32_t i,
                                      enum seeking seeking)
{
    const struct seeker seeker = {i, view->point[i], view->point, sizes->radius_in_ticks_squared,
                                  seeking};
    return seeker;
}

/* 1 for a neighbour, and else 0. Each condition is a sign bit, which takes no comparison. */
KERNEL_INLINE uint32_t near_bit(const struct seeker *seeker, struct point other)
{
    const float x = point_ticks_apart(&seeker->centre, &other, 0);
    const float y = point_ticks_apart(&seeker->centre, &other, 1);
    const float z = point_ticks_apart(&seeker->centre, &other, 2);
    const float beyond = fmaf(z, z, fmaf(y, y, x * x)) - seeker->radius_in_ticks_squared;
    uint32_t signs;
    memcpy(&signs, &beyond, sizeof signs);
    if (seeker->seeking != SEEKING_ALL)
        signs &= ~(uint32_t)other.type;
    if (seeker->seeking == SEEKING_AS_PASSIVE)
        signs &= (uint32_t)other.type - (PARTICLE_ACTIVE + 1);
    return signs >> 31;
}

/* Candidates are tested in runs, without a branch, into the bits of a word. */
enum { RUN_LENGTH = 32 };

struct note {
    alignas(8) int32_t first;
    uint32_t near;
};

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

KERNEL_INLINE struct home home_of(const struct particle_view *view, double *const at[3], int32_t i)
{
    struct home home;
    int32_t cell[3];
    for (int axis = 0; axis < 3; axis++) {
        const double x = at[axis][i];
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

KERNEL_INLINE int run_length(struct candidates rest)
{
    return rest.end - rest.first < RUN_LENGTH ? rest.end - rest.first : (int)RUN_LENGTH;
}

/* In the row of cells that is y and z away. */
KERNEL_INLINE struct candidates under_chord(const struct particle_view *view,
                                            const struct search_sizes *sizes,
                                            const struct home *home, int y, int z)
{
    const float reach = (float)view->space.reach[0];
    const float left = sizes->chord_range_squared -
                       gap_squared(home->within[2], z, sizes->cell_width[2]) -
                       gap_squared(home->within[1], y, sizes->cell_width[1]);
    struct candidates found = {0, 0};
    if (left < 0)
        return found;
    const float half_chord = sqrtf(left) * sizes->cells_per_length;
    const int32_t offset = z * sizes->plane_stride + y * sizes->row_stride;
    found.first =
        home->cell_start[offset + (int)larger_float(floorf(home->within[0] - half_chord), -reach)];
    found.end = home->cell_start[offset + (int)fminf(home->within[0] + half_chord, reach) + 1];
    return found;
}

/* What a kernel needs to build a list. */
struct search {
    struct particle_view view;
    struct search_sizes sizes;
    struct neighbours list;
    struct particle_report *report;
    struct gate gate;
};

KERNEL_INLINE void note_count(const struct search *search, int32_t row, int32_t i, int32_t count)
{
    const bool crowded = count > PARTICLE_MAX_NEIGHBOURS;
    if (crowded)
        atomic_raise_word(&search->report->crowded, (uint64_t)i + 1);
    if (crowded ||
        count > search->list.quads_per_row * neighbours_per_stored_quad(search->list.has_roles)) {
        atomic_raise_word(&search->report->most_neighbours, (uint64_t)count);
        close_gate(search->gate);
    }
    search->list.quads_used[row] = (uint16_t)((count + QUAD - 1) / QUAD);
}
