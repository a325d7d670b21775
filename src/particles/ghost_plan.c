#include "particles/ghost_plan.h"

#include <assert.h>

struct planning {
    const struct space *space;
    const struct decomposition *decomposition;
    int rank;
    struct ghost_plan plan;
    int64_t cells;
};

struct neighbour {
    bool exists;
    int name; /* see parallel/neighbour.h */
    int step[3], image[3];
};

/* Among all 27 ways, of which the middle one stays at home. */
static int way_of(int direction)
{
    return direction + (direction >= GHOST_DIRECTIONS / 2);
}

/* Direction d is opposite to GHOST_DIRECTIONS - 1 - d. */
static struct neighbour neighbour_toward(const struct planning *planning, int direction)
{
    const int64_t *ranks = planning->decomposition->ranks;
    struct neighbour neighbour;
    int64_t place[3];
    decomposition_place(planning->decomposition, planning->rank, place);
    bool exists = true;
    int digits = way_of(direction), wrapped_axes = 0;
    for (int axis = 0; axis < 3; axis++, digits /= 3) {
        neighbour.step[axis] = digits % 3 - 1;
        place[axis] += neighbour.step[axis];
        neighbour.image[axis] = (place[axis] >= ranks[axis]) - (place[axis] < 0);
        place[axis] -= neighbour.image[axis] * ranks[axis];
        wrapped_axes |= (neighbour.image[axis] != 0) << axis;
        exists = exists && (neighbour.image[axis] == 0 || planning->space->periodic[axis]);
    }
    neighbour.exists = exists;
    neighbour.name =
        decomposition_neighbour(planning->decomposition, planning->rank,
                                decomposition_rank(planning->decomposition, place), wrapped_axes);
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
    struct box interior = planning->plan.owned, edges[6];
    for (int axis = 2; axis >= 0; axis--)
        for (int side = 0; side < 2; side++) {
            const bool at_the_end =
                side == 0 ? planning->plan.owned.lo[axis] == 0
                          : planning->plan.owned.hi[axis] == planning->space->cells[axis];
            const bool has_peer = decomposition_sends_along(planning->decomposition, axis) &&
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
static void add_messages(struct planning *planning, bool received, int name)
{
    for (int direction = 0; direction < GHOST_DIRECTIONS; direction++) {
        const struct neighbour neighbour =
            neighbour_toward(planning, received ? GHOST_DIRECTIONS - 1 - direction : direction);
        if (!neighbour.exists || neighbour.name != name)
            continue;
        struct box cells = planning->plan.owned;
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

static int link_to(const struct ghost_plan *plan, int name)
{
    int link = 0;
    while (link < plan->links && plan->neighbour[link] < name)
        link++;
    return link;
}

/* They are sorted, so the rank's links to itself are adjacent. */
static void find_links(struct planning *planning)
{
    struct ghost_plan *plan = &planning->plan;
    for (int direction = 0; direction < GHOST_DIRECTIONS; direction++) {
        const struct neighbour neighbour = neighbour_toward(planning, direction);
        const int link = link_to(plan, neighbour.name);
        if (!neighbour.exists || (link < plan->links && plan->neighbour[link] == neighbour.name))
            continue;
        for (int later = plan->links++; later > link; later--)
            plan->neighbour[later] = plan->neighbour[later - 1];
        plan->neighbour[link] = neighbour.name;
    }
    plan->link_toward[GHOST_DIRECTIONS / 2] = -1;
    for (int direction = 0; direction < GHOST_DIRECTIONS; direction++) {
        const struct neighbour neighbour = neighbour_toward(planning, direction);
        const bool leads_out = neighbour.exists && neighbour.name != NEIGHBOUR_SELF;
        plan->link_toward[way_of(direction)] =
            (int8_t)(leads_out ? link_to(plan, neighbour.name) : -1);
    }
}

struct ghost_plan ghost_plan_create(const struct space *space,
                                    const struct decomposition *decomposition, int rank)
{
    struct planning planning = {.space = space,
                                .decomposition = decomposition,
                                .rank = rank,
                                .plan.owned = decomposition_box(decomposition, rank)};
    for (int axis = 0; axis < 3; axis++)
        assert(box_size(planning.plan.owned, axis) >= space->reach[axis]);
    find_links(&planning);
    add_owned(&planning);
    for (int received = 0; received < 2; received++)
        for (int link = 0; link < planning.plan.links; link++)
            add_messages(&planning, received, planning.plan.neighbour[link]);
    return planning.plan;
}

int ghost_section(const struct ghost_plan *plan, bool received, int link)
{
    return SECTION_SENDS + (received ? plan->links : 0) + link;
}

struct halo_traffic ghost_plan_traffic(const struct space *space,
                                       const struct decomposition *decomposition, int64_t particles,
                                       int exchanges, int ghost_bytes)
{
    const struct ghost_plan plan =
        ghost_plan_create(space, decomposition, decomposition_middle_rank(decomposition));
    int neighbours = 0;
    double cells = 0;
    for (int link = 0; link < plan.links; link++)
        if (plan.neighbour[link] != NEIGHBOUR_SELF) {
            const int32_t *start = plan.section_start + ghost_section(&plan, true, link);
            neighbours++;
            cells += start[1] - start[0];
        }
    const double per_cell = (double)particles / (double)box_cells(box_of_shape(space->cells));
    return (struct halo_traffic){neighbours, neighbours * exchanges, cells * per_cell * ghost_bytes,
                                 cells / (double)box_cells(plan.owned)};
}
