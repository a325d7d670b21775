#include "particles/totals.h"

#include "parallel/reduce.h"

/* The first pass finds the range of the terms, and the second sums them on a scale that fits it. */
void totals_take(void (*summarize)(const void *context, const struct summary_scales *scales,
                                   struct summary summaries[]),
                 const void *context, int count, struct total totals[])
{
    struct summary_scales scales = {.count = count};
    struct summary summaries[SUMMARY_MAX_QUANTITIES];
    summarize(context, &scales, summaries);
    reduce_summaries(summaries, &scales);
    for (int index = 0; index < count; index++)
        scales.scale[index] =
            exact_sum_scale(fmax(-summaries[index].lowest, summaries[index].highest));
    summarize(context, &scales, summaries);
    reduce_summaries(summaries, &scales);

    for (int index = 0; index < count; index++) {
        const struct summary *all = &summaries[index];
        totals[index] = (struct total){summary_total(all, scales.scale[index]), all->lowest,
                                       all->highest, all->not_finite};
    }
}

uint64_t *totals_begin_hashes(const struct particles *particles)
{
    device_fill(particles->hashes.data, 0, particles->hashes.bytes, STREAM_MAIN);
    return particles->hashes.data;
}

uint64_t totals_end_hashes(const struct particles *particles)
{
    uint64_t sums[PARTICLE_HASH_SUMS], sum = 0;
    buffer_download(sums, &particles->hashes);
    for (int index = 0; index < PARTICLE_HASH_SUMS; index++)
        sum += sums[index];
    return sum;
}

uint64_t totals_digest(const struct particles *particles, int name, column_set values)
{
    struct particle_hashing hashing = {.id = particles_column(particles, PARTICLE_ID),
                                       .name = particles_column(particles, name),
                                       .sums = totals_begin_hashes(particles)};
    for (int column = 0; column < PARTICLE_MAX_COLUMNS; column++)
        if (values >> column & 1)
            hashing.column[hashing.columns++] = particles_column(particles, column);
    particle_add_hashes(&hashing, particles->count);
    return reduce_digest(totals_end_hashes(particles));
}
