#include "particles/ghost_plan.h"

struct planning {
    const struct space *space;
    const struct decomposition *decomposition;
    int rank, local_rank;
    struct box owned;
    struct ghost_plan plan;
    int64_t cells;
};

struct neighbour {
    int rank; /* -1 if there is none */
    int step[3], image[3];
};

/* Direction d is opposite to GHOST_DIRECTIONS - 1 - d. */
static struct neighbour neighbour_toward(const struct planning *planning, int direction)
{
    const int64_t *ranks = planning->decomposition->ranks;
    struct neighbour neighbour;
    int64_t place[3];
    decomposition_place(planning->decomposition, planning->rank, place);
    bool exists = true;
    int digits = direction + (direction >= GHOST_DIRECTIONS / 2);
    for (int axis = 0; axis < 3; axis++, digits /= 3) {
        neighbour.step[axis] = digits % 3 - 1;
        place[axis] += neighbour.step[axis];
        neighbour.image[axis] = (place[axis] >= ranks[axis]) - (place[axis] < 0);
        place[axis] -= neighbour.image[axis] * ranks[axis];
        exists = exists && (neighbour.image[axis] == 0 || planning->space->periodic[axis]);
    }
    neighbour.rank = exists ? decomposition_rank(planning->decomposition, place) : -1;
    return neighbour;
}

static void add_box(struct planning *planning, struct box cells, const int image[3])
{
    struct ghost_plan *plan = &planning->plan;
    plan->box[plan->box_count].cells = cells;
    plan->box[plan->box_count++].image = image_of(image ? image : (const int[3]){0});
    planning->cells += box_cells(cells);
}

static void end_section(struct planning *planning)
{
    planning->plan.section_start[++planning->plan.section_count] = (int32_t)planning->cells;
}

/* Only another rank's ghosts make an edge: a rank's own images are copied before all else. */
static void add_owned(struct planning *planning)
{
    struct box interior = planning->owned, edges[6];
    for (int axis = 2; axis >= 0; axis--)
        for (int side = 0; side < 2; side++) {
            const bool at_the_end = side == 0
                                        ? planning->owned.lo[axis] == 0
                                        : planning->owned.hi[axis] == planning->space->cells[axis];
            const bool has_peer =
                (planning->decomposition->ranks[axis] > 1 || planning->decomposition->loopback) &&
                (planning->space->periodic[axis] || !at_the_end);
            edges[2 * axis + side] =
                box_peel(&interior, axis, side, has_peer ? planning->space->reach[axis] : 0);
        }
    add_box(planning, interior, NULL);
    end_section(planning);
    for (int edge = 0; edge < 6; edge++)
        add_box(planning, edges[edge], NULL);
    end_section(planning);
}

/* What is sent in one direction arrives from the opposite one. */
static void add_messages(struct planning *planning, bool received, int peer)
{
    for (int direction = 0; direction < GHOST_DIRECTIONS; direction++) {
        const struct neighbour neighbour =
            neighbour_toward(planning, received ? GHOST_DIRECTIONS - 1 - direction : direction);
        if (neighbour.rank != peer)
            continue;
        struct box cells = planning->owned;
        for (int axis = 0; axis < 3; axis++) {
            const int step = neighbour.step[axis];
            const int64_t reach = planning->space->reach[axis];
            if (step != 0)
                cells = box_shift(box_peel(&cells, axis, step > 0, reach), axis,
                                  received ? step * reach : 0);
        }
        int image[3];
        for (int axis = 0; axis < 3; axis++)
            image[axis] = received ? neighbour.image[axis] : -neighbour.image[axis];
        add_box(planning, cells, image);
    }
    end_section(planning);
}

static void find_peers(struct planning *planning)
{
    struct ghost_plan *plan = &planning->plan;
    for (int direction = 0; direction < GHOST_DIRECTIONS; direction++) {
        const int rank = neighbour_toward(planning, direction).rank;
        bool is_new = rank >= 0 && rank != planning->local_rank;
        for (int peer = 0; peer < plan->peer_count; peer++)
            is_new = is_new && plan->peer[peer] != rank;
        if (is_new)
            plan->peer[plan->peer_count++] = rank;
    }
}

struct ghost_plan ghost_plan_create(const struct space *space,
                                    const struct decomposition *decomposition, int rank)
{
    struct planning planning = {.space = space,
                                .decomposition = decomposition,
                                .rank = rank,
                                .local_rank = decomposition_local_rank(decomposition, rank),
                                .owned = decomposition_box(decomposition, rank)};
    find_peers(&planning);
    add_owned(&planning);
    for (int received = 0; received < 2; received++) {
        for (int peer = 0; peer < planning.plan.peer_count; peer++)
            add_messages(&planning, received, planning.plan.peer[peer]);
        add_messages(&planning, received, planning.local_rank);
    }
    return planning.plan;
}

int ghost_section(const struct ghost_plan *plan, bool received, int peer)
{
    return SECTION_SENDS + (received ? plan->peer_count + 1 : 0) + peer;
}
