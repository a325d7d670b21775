/* Kernels of the particle layer. All pointers are to device memory, and work goes to the main
 * stream unless a stream is named. Particles and cells have 32-bit local indices. */
#pragma once

#include "device.h"
#include "physics/space.h"
#include "physics/summary.h"

/* ---- Copying columns: packing, unpacking, ghost images and reordering ---- */

enum { COPY_MAX_COLUMNS = 24 };

/* How a value changes in a periodic image. 0, 1 and 2 are the coordinates along those axes. */
enum { SHIFT_POINT = 3, SHIFT_NONE };

struct column_copying {
    char *to;
    const char *from;
    int32_t bytes; /* 4, 8 or 16 */
    int32_t shift;
};

struct particle_copying {
    struct column_copying column[COPY_MAX_COLUMNS];
    int columns;

    /* Item k goes from entry from_index[k] to entry to_index[k]; without a list, entry k. An item
     * from a negative entry gets all its bits set. */
    const int32_t *to_index, *from_index;
    int64_t to_stride, from_stride; /* bytes between entries; 0 for each column's own size */

    const uint8_t *image; /* of each item; may be NULL */
    double length[3];
    uint32_t length_in_ticks[3];
};

C_LINKAGE void particle_copy(const struct particle_copying *copy, int64_t items,
                             enum stream stream);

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
    int32_t *bin, *place, *order; /* working columns */
};

SHARED_INLINE int32_t particle_cell(const struct particle_view *view, int32_t i, int axis)
{
    return space_cell(&view->space, axis, view->position[axis][i]);
}

/* In a set with roles, particles of this type are active, such as those of a fluid. Higher types
 * are passive, such as walls: their only neighbours are the active ones. Negative types are absent,
 * and nobody's neighbour. An active particle counts as so many others in a rank's work. */
enum { PARTICLE_ACTIVE = 0, PARTICLE_ACTIVE_WORK = 16 };

/* What kernels found. It starts as zeros. */
struct particle_report {
    int32_t most_neighbours;
    int32_t crowded;        /* one more than the index of a particle that is over a limit */
    int32_t rows_before[4]; /* where the groups of chosen rows end */
};

enum { PARTICLE_MAX_PER_CELL = 1 << 17, PARTICLE_MAX_NEIGHBOURS = 8192 };

C_LINKAGE void particle_wrap(const struct particle_view *view);

/* Set each point from its position, and with `anchor` the anchor too. */
C_LINKAGE void particle_make_points(const struct particle_view *view, bool anchor);

/* ---- Counting sorts. A particle draws a bin and a place in it; with the prefix sums of the bins'
 * counts, particle_order() then lists the particles bin by bin. Bin -1 is for those left out. ----
 */

C_LINKAGE void particle_bin_by_cell(const struct particle_view *view,
                                    struct particle_report *report);

enum { PARTICLE_MAX_PEERS = 26 };

/* Those that have left `rank`'s box, by their new owner. cuts[axis] has ranks[axis] starts.
 * With peers, the bin is the owner's place among them, or peer_count if it is none of them. */
struct particle_owners {
    const int64_t *cuts[3];
    int64_t ranks[3];
    int rank;
    int peer[PARTICLE_MAX_PEERS], peer_count;
};

C_LINKAGE void particle_bin_by_owner(const struct particle_view *view,
                                     const struct particle_owners *owners, int32_t *counts);

/* By the interval of ids that holds them: from first[bin] up to end[bin], rising. */
C_LINKAGE void particle_bin_by_id(const struct particle_view *view, const int64_t *first,
                                  const int64_t *end, int bins, int32_t *counts);

C_LINKAGE void particle_order(const struct particle_view *view, const int32_t *bin_start);

/* Give up the particles that are in a bin. */
C_LINKAGE void particle_disown_binned(const struct particle_view *view);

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

/* The particles of cells.index[k] go to the entries from first[k] on. */
C_LINKAGE void particle_list_members(struct index_list members, struct index_list cells,
                                     int64_t cell_count, const int32_t *first,
                                     const int32_t *cell_start);

/* ---- Neighbour lists ---- */

/* A particle's neighbours are in the order of their cells and ids, in quads. The last quad is
 * filled up with its own index. On a GPU the quads of 32 particles interleave, for coalesced loads.
 * A core reads one row at a time, so there each row is in one piece. */
#ifdef MINIAPP_ON_CPU
enum { QUAD = 4, NEIGHBOUR_GROUP = 1 };
#else
enum { QUAD = 4, NEIGHBOUR_GROUP = 32 };
#endif

struct quad {
    alignas(16) int32_t index[QUAD];
};

/* Row r belongs to the particle owned[r]. */
struct neighbours {
    const int32_t *owned;
    struct quad *quads;
    uint16_t *quads_used; /* per row */
    int32_t quads_per_row;
    bool has_roles;
};

/* The row's next quad is NEIGHBOUR_GROUP further on. */
SHARED_INLINE struct quad *neighbour_row(const struct neighbours *list, int32_t row)
{
    return list->quads + (int64_t)(row / NEIGHBOUR_GROUP) * list->quads_per_row * NEIGHBOUR_GROUP +
           row % NEIGHBOUR_GROUP;
}

/* For a set with roles: list the active members, and then the passive ones that have an active
 * particle in the cells within reach. */
struct row_choice {
    struct particle_view view;
    const int32_t *members;
    int64_t owned;
    int32_t *active_before; /* working space: view.count + 1 */
    int32_t *rows_before;   /* 2 * owned + 1: before each member, as active and then as passive */
    int32_t *rows;
};

C_LINKAGE void particle_choose_rows(const struct row_choice *choice);

/* The list is whole only if report->most_neighbours fits in a row. */
C_LINKAGE void particle_find_neighbours(const struct particle_view *view,
                                        const struct neighbours *list, int64_t rows,
                                        struct particle_report *report);
