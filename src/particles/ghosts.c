/* The same exchange serves cells and particles: each has a list in the sections of the plan. */
#include "particles/ghosts.h"

#include "parallel/exchange.h"
#include "parallel/overlap.h"
#include "parallel/ranks.h"
#include "particles/ghost_plan.h"
#include "particles/record.h"
#include "particles/totals.h"

#include <stdlib.h>

struct listing {
    struct buffer index, image;
    const int32_t *section_start; /* on the host */
};

struct ghosts {
    struct particles *particles;
    struct ghost_plan plan;
    struct listing cells, members;
    struct buffer first_member;    /* of each listed cell, and the end */
    struct buffer section_cells;   /* plan.section_start, on the device */
    struct buffer section_members; /* the same for members, and then the count of all; pinned */
    struct buffer sent, received;
    struct exchange *exchange;
};

/* One exchange. */
struct refresh {
    struct ghosts *ghosts;
    const struct listing *listing;
    struct record record;
    const struct ghost_sweep *sweep;
};

static struct index_list listing_from(const struct listing *listing, int section)
{
    const int64_t first = listing->section_start[section];
    return (struct index_list){(int32_t *)listing->index.data + first,
                               (uint8_t *)listing->image.data + first};
}

static int64_t listing_count(const struct listing *listing, int section, int sections)
{
    return listing->section_start[section + sections] - listing->section_start[section];
}

static struct index_list listing_reserve(struct listing *listing, const struct ghost_plan *plan)
{
    const int64_t count = listing_count(listing, 0, plan->section_count);
    buffer_reserve(&listing->index, MEMORY_DEVICE, count * (int64_t)sizeof(int32_t));
    buffer_reserve(&listing->image, MEMORY_DEVICE, count);
    return listing_from(listing, 0);
}

struct ghosts *ghosts_create(struct particles *particles, enum transport transport)
{
    struct ghosts *ghosts = memory_alloc(1, sizeof *ghosts);
    ghosts->particles = particles;
    ghosts->exchange = exchange_create(transport);
    ghosts->section_cells = buffer_create(MEMORY_DEVICE, sizeof ghosts->plan.section_start);
    ghosts->section_members =
        buffer_create(MEMORY_PINNED, sizeof ghosts->plan.section_start + sizeof(int32_t));
    ghosts->cells.section_start = ghosts->plan.section_start;
    ghosts->members.section_start = ghosts->section_members.data;
    return ghosts;
}

void ghosts_follow_cuts(struct ghosts *ghosts)
{
    const struct particles *particles = ghosts->particles;
    const struct ghost_plan *plan = &ghosts->plan;
    ghosts->plan = ghost_plan_create(&particles->space, particles->decomposition, ranks_self());
    const struct index_list cells = listing_reserve(&ghosts->cells, plan);
    int64_t listed = 0;
    for (int box = 0; box < plan->box_count; listed += box_cells(plan->box[box++].cells))
        particle_list_cells(cells, listed, particles->held, plan->box[box].cells,
                            plan->box[box].image);
    buffer_reserve(&ghosts->first_member, MEMORY_DEVICE, (listed + 1) * (int64_t)sizeof(int32_t));
    device_copy(ghosts->section_cells.data, plan->section_start, sizeof plan->section_start,
                STREAM_MAIN);
    device_wait(STREAM_MAIN);
}

void ghosts_destroy(struct ghosts *ghosts)
{
    struct buffer *buffers[] = {
        &ghosts->cells.index,     &ghosts->cells.image,  &ghosts->members.index,
        &ghosts->members.image,   &ghosts->first_member, &ghosts->section_cells,
        &ghosts->section_members, &ghosts->sent,         &ghosts->received};
    for (size_t index = 0; index < sizeof buffers / sizeof(struct buffer *); index++)
        buffer_destroy(buffers[index]);
    exchange_destroy(ghosts->exchange);
    free(ghosts);
}

static void copy_own_images(const struct refresh *refresh)
{
    const struct ghost_plan *plan = &refresh->ghosts->plan;
    const int from = ghost_section(plan, false, plan->peer_count);
    record_duplicate(&refresh->record,
                     listing_from(refresh->listing, ghost_section(plan, true, plan->peer_count)),
                     listing_from(refresh->listing, from).index,
                     listing_count(refresh->listing, from, 1), STREAM_MAIN);
}

static void begin_messages(void *context, enum stream stream)
{
    const struct refresh *refresh = context;
    struct ghosts *ghosts = refresh->ghosts;
    const struct ghost_plan *plan = &ghosts->plan;
    const struct listing *listing = refresh->listing;
    const int sends = ghost_section(plan, false, 0), receives = ghost_section(plan, true, 0);
    const int64_t bytes = refresh->record.bytes;

    struct exchange_peer peers[GHOST_DIRECTIONS];
    for (int peer = 0; peer < plan->peer_count; peer++)
        peers[peer] = (struct exchange_peer){plan->peer[peer],
                                             bytes * listing_count(listing, sends + peer, 1),
                                             bytes * listing_count(listing, receives + peer, 1)};
    exchange_set_peers(ghosts->exchange, peers, plan->peer_count);

    const int64_t count = listing_count(listing, sends, plan->peer_count);
    buffer_reserve(&ghosts->sent, MEMORY_DEVICE, bytes * count);
    buffer_reserve(&ghosts->received, MEMORY_DEVICE,
                   bytes * listing_count(listing, receives, plan->peer_count));
    record_pack(&refresh->record, ghosts->sent.data, listing_from(listing, sends).index, count,
                stream);
    exchange_begin(ghosts->exchange, ghosts->sent.data, ghosts->received.data, stream);
}

static void end_messages(void *context, enum stream stream)
{
    const struct refresh *refresh = context;
    const struct ghosts *ghosts = refresh->ghosts;
    const int receives = ghost_section(&ghosts->plan, true, 0);
    exchange_end(ghosts->exchange);
    record_unpack(&refresh->record, listing_from(refresh->listing, receives), ghosts->received.data,
                  listing_count(refresh->listing, receives, ghosts->plan.peer_count), stream);
}

static void refresh_now(struct refresh *refresh)
{
    copy_own_images(refresh);
    begin_messages(refresh, STREAM_MAIN);
    end_messages(refresh, STREAM_MAIN);
}

int64_t ghosts_lay_out(struct ghosts *ghosts)
{
    struct particles *particles = ghosts->particles;
    const struct ghost_plan *plan = &ghosts->plan;
    int32_t *cell_start = particles->cell_start.data, *first_member = ghosts->first_member.data;
    int32_t *section_members = ghosts->section_members.data;
    const struct index_list cells = listing_from(&ghosts->cells, 0);
    const int64_t listed = listing_count(&ghosts->cells, 0, plan->section_count);
    const int64_t held = box_cells(particles->held);

    struct refresh counts = {ghosts, &ghosts->cells, record_of_array(cell_start), NULL};
    refresh_now(&counts);
    record_pack(&counts.record, first_member, cells.index, listed, STREAM_MAIN);
    device_prefix_sums(first_member, listed + 1);
    device_prefix_sums(cell_start, held + 1);

    const struct record firsts = record_of_array(first_member);
    int32_t *total = section_members + plan->section_count + 1;
    record_pack(&firsts, section_members, ghosts->section_cells.data, plan->section_count + 1,
                STREAM_MAIN);
    device_copy_words(total, cell_start + held, sizeof *total);
    device_wait(STREAM_MAIN);

    const struct index_list members = listing_reserve(&ghosts->members, plan);
    particle_list_members(members, cells, listed, first_member, cell_start);
    particles->list.owned = particles->members = members.index;
    particles->owned = listing_count(&ghosts->members, SECTION_INTERIOR, 2);
    particles->groups[ROWS_ACTIVE] = (struct row_group){
        0, listing_count(&ghosts->members, SECTION_INTERIOR, 1), particles->owned};
    return *total;
}

void ghosts_refresh(struct ghosts *ghosts, column_set columns)
{
    refresh_now(&(struct refresh){ghosts, &ghosts->members,
                                  record_of_columns(ghosts->particles, columns), NULL});
}

static void update_rows(void *context, bool interior, bool edges, enum stream stream)
{
    const struct refresh *refresh = context;
    const struct ghost_sweep *sweep = refresh->sweep;
    const struct row_group *group = &refresh->ghosts->particles->groups[sweep->rows];
    const int64_t first = interior ? 0 : group->interior;
    const int64_t end = edges ? group->count : group->interior;
    sweep->update(sweep->context, group->first + first, end - first, stream);
}

void ghosts_sweep(struct ghosts *ghosts, const struct ghost_sweep *sweep)
{
    struct refresh refresh = {ghosts, &ghosts->members,
                              record_of_columns(ghosts->particles, sweep->columns), sweep};
    copy_own_images(&refresh);
    overlap_run(&(struct overlap){.has_peers = ghosts->plan.peer_count > 0,
                                  .enabled = sweep->overlap,
                                  .context = &refresh,
                                  .begin = begin_messages,
                                  .end = end_messages,
                                  .update = update_rows});
}

struct ghost_tally ghosts_check(struct ghosts *ghosts, bool points)
{
    const struct ghost_plan *plan = &ghosts->plan;
    struct place_hashing hashing = {.view = particles_view(ghosts->particles),
                                    .points = points,
                                    .sums = totals_begin_hashes(ghosts->particles)};
    int64_t count = 0;
    for (int received = 0; received < 2; received++) {
        const int section = ghost_section(plan, received, 0);
        const struct index_list list = listing_from(&ghosts->members, section);
        count = listing_count(&ghosts->members, section, plan->peer_count + 1);
        hashing.index = list.index;
        hashing.image = received ? NULL : list.image;
        particle_hash_places(&hashing, count);
    }
    return (struct ghost_tally){count, totals_end_hashes(ghosts->particles)};
}
