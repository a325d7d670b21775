/* The host does not know how many particles leave, and asking would make it wait. So each message
 * has a size that both ends know, and is filled up with particles that have no id. Arrivals take
 * the places of the ghosts that came over the same link, which are no longer needed. */
#include "particles/migrate.h"

#include "parallel/exchange.h"

/* Leavers come from the layer that was sent as ghosts. As a rule they are a few in a hundred of it,
 * but a whole plane of a lattice can cross at once. */
static int64_t room_for_leavers(const struct particles *particles, bool received, int link)
{
    enum { IN_ANY_CASE = 32 };
    if (!particles->is_laid_out || particles->plan.neighbour[link] == NEIGHBOUR_SELF)
        return 0;
    const int32_t *start =
        particles->listed_members.section_start + ghost_section(&particles->plan, received, link);
    const int64_t layer = start[1] - start[0];
    return min64(layer, layer / 3 + IN_ANY_CASE);
}

void migrate(struct particles *particles)
{
    const struct ghost_plan *plan = &particles->plan;
    struct particle_leaving leaving = {.owned = plan->owned, .counts = particles->counts.leaving};
    struct exchange exchange = {.copy = particles_copying(particles, particles->travelling)};
    for (int axis = 0; axis < 3; axis++)
        leaving.leaves_along[axis] = decomposition_sends_along(particles->decomposition, axis);
    for (int way = 0; way < LENGTH(leaving.link); way++)
        leaving.link[way] = plan->link_toward[way];
    for (int link = 0; link < plan->links; link++) {
        const struct item_range items = {
            {leaving.first[link],
             particles->listed_members.section_start[ghost_section(plan, true, link)]},
            {room_for_leavers(particles, false, link), room_for_leavers(particles, true, link)}};
        leaving.first[link + 1] = (int32_t)(items.first[SENT] + items.count[SENT]);
        if (particles->is_laid_out && plan->neighbour[link] != NEIGHBOUR_SELF)
            exchange_add(&exchange, plan->neighbour[link], items);
    }

    const int64_t room = leaving.first[plan->links];
    leaving.leavers =
        buffer_reserve(&particles->leavers, MEMORY_DEVICE, room * (int64_t)sizeof(int32_t));
    exchange.copy.from.index = leaving.leavers;
    exchange.copy.to.index = particles->listed_members.index.data;
    const struct particle_view view = particles_view(particles);
    particle_clear_counts(&particles->counts, leaving.leavers, room);
    particle_list_leavers(&view, &leaving);
    exchange_run(&exchange);
}
