/* Kernels of the particle layer. All pointers are to device memory, and work goes to the main
 * stream unless a stream is named. Particles and cells have 32-bit local indices. */
#pragma once

#include "copy_kernels.h"
#include "physics/space.h"
#include "physics/summary.h"

/* ---- The particles of a rank ---- */

struct particle_view {
    struct space space;
    struct box held;     /* the owned cells and their ghost layer */
    int32_t *cell_start; /* per held cell, and one more */
    int64_t count;       /* with ghosts */
    int64_t *id;         /* negative for what this rank does not own */
    double *position[3], *anchor[3];
    int32_t *image[3], *type;
    struct point *point;
    int32_t *bin, *place, *order;      /* working columns */
    uint64_t z_texture, point_texture; /* of position[2] and point */
};

SHARED_INLINE int32_t particle_cell(const struct particle_view *view, int32_t i, int axis)
{
    return space_cell(&view->space, axis, view->position[axis][i]);
}

/* In a set with roles, particles of this type are active, such as those of a fluid. Higher types
 * are passive, such as walls: their only neighbours are the active ones. Negative types are absent,
 * and nobody's neighbour. An active particle counts as so many others in a rank's work. */
enum { PARTICLE_ACTIVE = 0, PARTICLE_ACTIVE_WORK = 16 };

enum { PARTICLE_MAX_PER_CELL = 1 << 17, PARTICLE_MAX_NEIGHBOURS = 8192 };

/* A rank's lists of cells and of particles have two sections of its own, and two for each link. */
enum { PARTICLE_MAX_LINKS = 27, PARTICLE_MAX_SECTIONS = 2 + 2 * PARTICLE_MAX_LINKS };

/* What a sort has found, in words as for a reduction. */
struct particle_report {
    uint64_t stranded; /* on some rank, a particle lies outside the rank's cells */
    uint64_t most_work;
    uint64_t work, owned, active, appended; /* summed over the ranks */

    uint64_t crowded;         /* one more than the index of a particle that is over a limit */
    uint64_t most_neighbours; /* of a particle whose row is too short */
    uint64_t count;           /* with ghosts */
    uint64_t rows_before[4];  /* where the interior and the edges end, active and then passive */
    uint64_t members_before[PARTICLE_MAX_SECTIONS + 1];
};

enum { PARTICLE_REPORT_MAXIMA = 2, PARTICLE_REPORT_SUMS = 4 };

C_LINKAGE void particle_wrap(const struct particle_view *view);

/* Set each point from its position, and with `anchor` the anchor too. */
C_LINKAGE void particle_make_points(const struct particle_view *view, bool anchor);

/* ---- Counting sorts. A particle draws a bin and a place in it; with the prefix sums of the bins'
 * counts, particle_order() then lists the particles bin by bin. Bin -1 is for those left out. ----
 */

/* The arrays that a sort counts in. The first three lie end to end, for one prefix sum. */
struct particle_counts {
    int32_t *of_cells;  /* per held cell, and one more; this is view.cell_start */
    int32_t *of_listed; /* per listed cell, and one more */
    int32_t *of_rows;   /* with roles: per owned cell as active, again as passive, and one more */
    int32_t *active, *passive; /* with roles: per held cell */
    int32_t *leaving;          /* per link */
    int64_t summed, all;       /* entries in the first three, and in all */
    struct particle_report *report;
};

/* Zero them and the report, and fill a list of so many leavers with -1. */
C_LINKAGE void particle_clear_counts(const struct particle_counts *counts, int32_t *leavers,
                                     int64_t room);

/* Wrap the particles, and list those that are now just beyond the owned cells, by the link that
 * leads there. Each link has a stretch of the list, and those that find it full stay. */
struct particle_leaving {
    struct box owned;
    bool leaves_along[3];
    int8_t link[27]; /* for each way out, with x fastest; -1 for none */
    int32_t first[PARTICLE_MAX_LINKS + 1];
    int32_t *leavers, *counts;
};

C_LINKAGE void particle_list_leavers(const struct particle_view *view,
                                     const struct particle_leaving *leaving);

/* Give up the particles that are in a bin, and bin the others by cell. */
C_LINKAGE void particle_bin_by_cell(const struct particle_view *view, struct box owned,
                                    const struct particle_counts *counts);

/* Those that have left `rank`'s box, by their new owner. cuts[axis] has ranks[axis] starts. */
struct particle_owners {
    const int64_t *cuts[3];
    int64_t ranks[3];
    int rank;
};

C_LINKAGE void particle_bin_by_owner(const struct particle_view *view,
                                     const struct particle_owners *owners, int32_t *counts);

C_LINKAGE void particle_order(const struct particle_view *view, const int32_t *bin_start);

/* After ordering by cell: sort each cell by id, and set place[new index] = old index. */
C_LINKAGE void particle_order_by_id(const struct particle_view *view);

/* ---- Sums over the owned particles ---- */

/* Add the work of each layer of cells along an axis to its counter. */
C_LINKAGE void particle_add_work(const struct particle_view *view, bool has_roles, int axis,
                                 uint64_t *work);

/* Hashes are spread over this many sums, so that few threads wait for the same one. */
enum { PARTICLE_HASH_SUMS = 64 };

struct particle_hashing {
    const int64_t *id, *name;
    const double *column[COPY_MAX_COLUMNS];
    int columns;
    uint64_t *sums;
};

C_LINKAGE void particle_add_hashes(const struct particle_hashing *hashing, int64_t count);

/* ---- For audits ---- */

/* The three coordinates of some particles. Waits for the result. */
C_LINKAGE void particle_summarize_positions(const struct particle_view *view, const int32_t *index,
                                            int64_t count, struct summary summaries[3]);

/* List, in view.order and in any order, the members within `radius` of any of some places. */
struct particle_search {
    struct particle_view view;
    const int32_t *members;
    const double *places; /* three coordinates each */
    int place_count;
    double radius;
    int32_t *found; /* their number; it starts as 0 */
};

C_LINKAGE void particle_find_near(const struct particle_search *search, int64_t members);

/* Add a hash of where each listed particle is, by its point or its position. Those with an image
 * are moved into it, and their hashes are subtracted. */
struct place_hashing {
    struct particle_view view;
    const int32_t *index;
    const uint8_t *image;
    bool points;
    uint64_t *sums; /* PARTICLE_HASH_SUMS */
};

C_LINKAGE void particle_hash_places(const struct place_hashing *hashing, int64_t count);

/* ---- Lists of cells, and of the particles in them ---- */

struct index_list {
    int32_t *index;
    uint8_t *image;
};

/* Write the local indices of a box of held cells, x fastest, from entry `first` on. */
C_LINKAGE void particle_list_cells(struct index_list cells, int64_t first, struct box held,
                                   struct box box, uint8_t image);

/* A list of cells, and where the particles in them will be. */
struct particle_layout {
    struct particle_view view;
    struct particle_counts counts;
    struct index_list cells;
    int32_t cells_before[PARTICLE_MAX_SECTIONS + 1]; /* each section, and the end */
    int sections;                                    /* the first two are the owned cells */
    int64_t appended;                                /* for the report */
};

/* Once the counts of all held cells are known: turn the counts into starts, and fill the report.
 * With roles, the active particles get rows, and then the passive ones that have an active particle
 * in the cells within reach. */
C_LINKAGE void particle_lay_out(const struct particle_layout *layout);

/* List the particles of the listed cells. Those from `first_ghost_cell` on get the place -1. */
C_LINKAGE void particle_list_members(const struct particle_layout *layout,
                                     struct index_list members, int32_t first_ghost_cell);

/* Add entry k of each array of `returned` to the particle members[k]. */
struct particle_returns {
    const int32_t *members;
    uint64_t *column[3];
    const uint64_t *returned[3];
    struct gate gate;
};

C_LINKAGE void particle_add_returns(const struct particle_returns *returns, int64_t count);

/* With roles, once the particles are in order. */
C_LINKAGE void particle_list_rows(const struct particle_layout *layout, int32_t *rows);

/* ---- Neighbour lists ---- */

/* A particle's neighbours are in the order of their cells and ids, in quads. The last quad is
 * filled up with its own index. On a GPU the quads of 32 particles interleave, for coalesced loads.
 * A core reads one row at a time, so there each row is in one piece.
 *
 * With roles, rows are long, and each stored quad is a pack of two: see physics/pack.h. */
#ifdef MINIAPP_ON_CPU
enum { QUAD = 4, NEIGHBOUR_GROUP = 1 };
#else
enum { QUAD = 4, NEIGHBOUR_GROUP = 32 };
#endif

enum { PACK = 2 * QUAD };

struct quad {
    alignas(16) int32_t index[QUAD];
};

/* Row r belongs to the particle owned[r]. */
struct neighbours {
    const int32_t *owned;
    struct quad *quads;    /* NULL on a rank that does without them */
    uint16_t *quads_used;  /* per row, as unpacked */
    int32_t quads_per_row; /* as stored */
    bool has_roles;
};

SHARED_INLINE int neighbours_per_stored_quad(bool has_roles)
{
    return has_roles ? (int)PACK : (int)QUAD;
}

/* The row's next quad is NEIGHBOUR_GROUP further on. */
SHARED_INLINE struct quad *neighbour_row(const struct neighbours *list, int32_t row)
{
    return list->quads + (int64_t)(row / NEIGHBOUR_GROUP) * list->quads_per_row * NEIGHBOUR_GROUP +
           row % NEIGHBOUR_GROUP;
}

/* These two are for rows without packs. The count is with the padding. */
SHARED_INLINE int neighbour_count(const struct neighbours *list, int32_t row)
{
    return list->quads_used[row] * QUAD;
}

SHARED_INLINE int32_t neighbour_at(const struct neighbours *list, int32_t row, int k)
{
    return neighbour_row(list, row)[(int64_t)(k / QUAD) * NEIGHBOUR_GROUP].index[k % QUAD];
}

/* The lengths that a search works with. */
struct search_sizes {
    float radius_in_ticks_squared, chord_range_squared;
    float cell_width[3], cells_per_length;
    int32_t row_stride, plane_stride;
};

/* For particles whose points are within `radius`, among those that were within the range when they
 * were sorted. */
C_LINKAGE struct search_sizes particle_search_sizes(const struct particle_view *view,
                                                    double radius);

/* If a row is too short or a particle is crowded, the report says so, and the gate closes. */
C_LINKAGE void particle_find_neighbours(const struct particle_view *view,
                                        const struct neighbours *list, int64_t rows,
                                        struct particle_report *report, struct gate gate);
