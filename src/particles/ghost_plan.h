/* Which boxes of cells a rank computes, sends and receives. Nothing here communicates. */
#pragma once

#include "parallel/decomposition.h"
#include "particle_kernels.h"

enum { GHOST_DIRECTIONS = 26, GHOST_MAX_BOXES = 7 + 2 * GHOST_DIRECTIONS };

/* The boxes, laid end to end, make one list of cells, in these sections:
 *
 *     | interior | edges | sent over each link | received over each link |
 *
 * What one rank sends to another is listed in the order in which the other receives it. */
enum { SECTION_INTERIOR, SECTION_EDGES, SECTION_SENDS };

struct ghost_plan {
    struct box owned;
    int neighbour[GHOST_DIRECTIONS], links;
    int8_t link_toward[GHOST_DIRECTIONS + 1]; /* as in struct particle_leaving */
    struct {
        struct box cells;
        uint8_t image; /* that the receiver sees it in */
    } box[GHOST_MAX_BOXES];
    int box_count;
    int32_t section_start[PARTICLE_MAX_SECTIONS + 1]; /* and the end of the last */
    int section_count;
};

/* Every rank must be at least as thick as the reach. */
struct ghost_plan ghost_plan_create(const struct space *space,
                                    const struct decomposition *decomposition, int rank);

int ghost_section(const struct ghost_plan *plan, bool received, int link);

/* If so many particles filled the space evenly, and a step had exchanges of so many bytes a ghost
 * in all. */
struct halo_traffic ghost_plan_traffic(const struct space *space,
                                       const struct decomposition *decomposition, int64_t particles,
                                       int exchanges, int ghost_bytes);
