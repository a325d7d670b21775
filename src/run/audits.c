#include "run/audits.h"

#include "base/memory.h"
#include "parallel/ranks.h"

#include <stdlib.h>

/* Between two audits the run goes on for this many times as long as one takes with its steps, so
 * they cost under 1% on any machine and at any size. */
static const double SPACING = 128;
static const double FIRST_GUESS_SECONDS = 0.01;

struct audits audits_start(void)
{
    return (struct audits){.ended_at = timers_seconds(TIMER_LOOP), .took = FIRST_GUESS_SECONDS};
}

bool audits_can_be_afforded(const struct audits *audits)
{
    return timers_seconds(TIMER_LOOP) - audits->ended_at >= SPACING * audits->took;
}

static void name_first_wrong(struct audits *audits, const struct run *run, const struct audit *mine)
{
    struct audit *all = reduce_gather(mine, sizeof *mine);
    int rank = 0;
    while (all[rank].wrong == 0)
        rank++;
    snprintf(audits->first_wrong, sizeof audits->first_wrong, "On rank %d (%.60s), %s.", rank,
             run->placement.bindings[rank].host, all[rank].first_wrong);
    free(all);
}

int64_t audits_advance(struct audits *audits, struct run *run, int64_t steps)
{
    const double began = timers_seconds(TIMER_LOOP);
    struct audit mine = {0};
    steps = run->workload->audit(run->state, steps, run->end_time, &mine);

    int64_t counts[] = {mine.replayed, mine.wrong, mine.ghosts.ghosts};
    reduce_sum_each(counts, LENGTH(counts));
    audits->replayed += counts[0];
    audits->wrong += counts[1];
    audits->ghosts += counts[2];
    audits->stale_halos += reduce_digest(mine.ghosts.imbalance) != 0;
    if (counts[1] > 0)
        name_first_wrong(audits, run, &mine);
    audits->ended_at = timers_seconds(TIMER_LOOP);
    audits->took = audits->ended_at - began;
    return steps;
}

void audits_report(const struct audits *audits, struct measurement *measurement)
{
    const bool failed_before = measurement_failure(measurement);
    measurement_check(measurement, "ghosts", (double)audits->stale_halos, 0);
    measurement_count(measurement, audits->ghosts);
    measurement_check(measurement, "replay", (double)audits->wrong, 0);
    measurement_count(measurement, audits->replayed);
    if (!failed_before && measurement_failure(measurement))
        measurement_explain(measurement, "%s " MEASUREMENT_BLAME_MACHINE,
                            audits->stale_halos > 0
                                ? "A halo differs from the values that it should be a copy of."
                                : audits->first_wrong);
}
