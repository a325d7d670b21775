/* A distributed set of particles on the device.
 *
 * A rank keeps its own particles and the ghosts around them in the same columns, sorted by global
 * cell and then by id. So neighbours come in an order that no decomposition changes. A periodic
 * image is a ghost like any other, on one rank as on many.
 *
 * Between rebuilds, particles keep their rank and index, and may drift out of their cell. */
#pragma once

#include "base/memory.h"
#include "parallel/decomposition.h"
#include "particles/ghost_plan.h"

/* A vector is three columns in a row, along x, y and z. Nothing else depends on their order. */
enum {
    PARTICLE_ID,                            /* int64_t, unique, from 0; negative in ghosts */
    PARTICLE_TYPE,                          /* int32_t */
    PARTICLE_POSITION,                      /* double */
    PARTICLE_IMAGE = PARTICLE_POSITION + 3, /* int32_t: the box lengths that wrapping took off */
    PARTICLE_ANCHOR = PARTICLE_IMAGE + 3,   /* double: the position at the latest rebuild */
    PARTICLE_POINT = PARTICLE_ANCHOR + 3,   /* struct point */
    PARTICLE_WRAPPED,                       /* see particles_wrap_for_output() */
    PARTICLE_WRAPPED_IMAGE = PARTICLE_WRAPPED + 3,
    PARTICLE_BIN = PARTICLE_WRAPPED_IMAGE + 3, /* from here on, for the layer's own work */
    PARTICLE_PLACE,
    PARTICLE_SPARE_4, /* two */
    PARTICLE_SPARE_8 = PARTICLE_SPARE_4 + 2,
    PARTICLE_FIRST_FREE, /* a workload numbers its own columns from here */
    PARTICLE_MAX_COLUMNS = 64
};

/* Of particles and of cells, ghosts included. Lists that name some twice still fit 32 bits. */
enum { PARTICLE_MAX_PER_RANK = 500000000 };

typedef uint64_t column_set;
#define COLUMNS(first, count) (((UINT64_C(1) << (count)) - 1) << (first))

/* Rows of the neighbour list. The first `interior` have no ghost from another rank within reach. */
struct row_group {
    int64_t first, interior, count;
};

enum row_role { ROWS_ACTIVE, ROWS_PASSIVE };

/* Of cells or of particles, in the sections of the ghost plan. */
struct listing {
    struct buffer index, image;
    int32_t section_start[PARTICLE_MAX_SECTIONS + 1];
};

/* Room for the entries of so many sections, whose starts are set. */
struct index_list listing_reserve(struct listing *listing, int sections);

/* Columns of a workload's own. Those that travel keep their values through a rebuild, and have 4 or
 * 8 bytes. The others may have 16 too, and a rebuild leaves anything in them. */
struct columns {
    int first, count, bytes;
    bool travel;
};

enum { PARTICLE_MAX_COLUMN_GROUPS = 12 };

/* What particles_wrap_for_output() adds. */
enum { PARTICLE_WRAPPED_BYTES = 3 * (sizeof(double) + sizeof(int32_t)) };

struct particle_setup {
    struct columns columns[PARTICLE_MAX_COLUMN_GROUPS];
    double most_neighbours; /* as expected; the rows grow as needed */
    int output_bytes;       /* per particle, of the columns that the run's output will add */
    bool has_roles;         /* see PARTICLE_ACTIVE */
    bool balances;          /* the cuts between ranks follow the work */
    bool keeps_points;      /* as at the latest rebuild: the workload moves only the positions */

    /* A set with roles does without its list on a rank where that would take more bytes than this,
     * or than the device can spare. */
    double list_limit;
};

struct particles {
    struct space space;
    struct decomposition *decomposition;
    struct box held;

    struct buffer columns[PARTICLE_MAX_COLUMNS];
    int bytes[PARTICLE_MAX_COLUMNS]; /* per particle; 0 for a column that is not there */
    column_set travelling;
    int64_t count, capacity; /* with ghosts */

    int64_t total, total_active; /* over all ranks, at the latest sort */
    int64_t appended;            /* to this rank since then */

    struct ghost_plan plan;
    struct listing listed_cells, listed_members;
    bool is_laid_out; /* the members have been listed since the cuts last moved */
    struct particle_counts counts;
    struct buffer counting, leavers, report, host_report;
    struct buffer sent, received;   /* see particles/route.h */
    struct buffer returned;         /* see ghosts_return() */
    struct buffer hashes, sampling; /* for digests and audits */

    const int32_t *members; /* the indices of the owned particles, on the device */
    int64_t owned;

    /* Without roles, all members are active. With them, a passive particle that is far from all
     * active ones has no row, and costs next to nothing. */
    struct neighbours list;
    struct row_group groups[2];
    uint64_t rebuilt_for; /* the stage of the latest rebuild ahead; they count from 1 */
    struct buffer quads, quads_used, chosen_rows;
    struct particle_setup setup;

    int rests;        /* rebuilds until the cuts are looked at again */
    double imbalance; /* the busiest rank's work over the mean, since the last rebuild */
    double share;     /* this rank's of the work, likewise */
    double summed_imbalance, summed_share;
    int64_t summed_steps;
    struct buffer work;
};

/* An empty set. The decomposition is of the space's cells, and is borrowed. */
struct particles *particles_create(const struct space *space, struct decomposition *decomposition,
                                   const struct particle_setup *setup);
void particles_destroy(struct particles *particles);

static inline int64_t particles_rows(const struct particles *particles)
{
    return particles->groups[ROWS_ACTIVE].count + particles->groups[ROWS_PASSIVE].count;
}

/* Of a position, or in mixed precision a point. */
static inline int particles_place_bytes(bool mixed)
{
    return mixed ? sizeof(struct point) : 3 * sizeof(double);
}

/* What a rank needs on its device for so many held cells and particles, and rows of the list. */
int64_t particles_device_bytes(const struct particle_setup *setup, double cells, double held,
                               double rows);

/* Of that, the list itself. */
int64_t particles_list_bytes(const struct particle_setup *setup, double rows);

/* Make room for the list of the rows in `groups`, or return false if the rank does without. */
bool particles_reserve_list(struct particles *particles);

void particles_add_columns(struct particles *particles, struct columns columns);

/* Take the box that the decomposition now gives this rank. Migration must follow. */
void particles_follow_cuts(struct particles *particles);

/* Device memory. It moves when particles are added, and in a rebuild. */
void *particles_column(const struct particles *particles, int column);

/* From and to these columns themselves, larger values first. It lasts until they move. */
struct copying particles_copying(const struct particles *particles, column_set set);
struct particle_view particles_view(const struct particles *particles);

void particles_swap_columns(struct particles *particles, int first, int other_first, int count);

/* Room for this many, ghosts included. */
void particles_reserve(struct particles *particles, int64_t count);

/* Add particles at the end, and return the index of the first. The caller fills their travelling
 * columns, and then rebuilds. They may lie anywhere. */
int64_t particles_append(struct particles *particles, int64_t count);

/* Fill PARTICLE_WRAPPED and PARTICLE_WRAPPED_IMAGE with the positions moved into the box. */
void particles_wrap_for_output(struct particles *particles);
