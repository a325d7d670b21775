#include "run/progress.h"

#include "base/text.h"
#include "parallel/ranks.h"

#include <inttypes.h>
#include <math.h>

static const double SILENCE_SECONDS = 60;

struct progress progress_start(const struct run *run)
{
    const double now = timers_seconds(TIMER_TOTAL);
    return (struct progress){run->workload->time(run->state), now, now, 0};
}

void progress_show(struct progress *progress, const struct run *run)
{
    if (!ranks_is_root())
        return;
    const double time = run->workload->time(run->state), now = timers_seconds(TIMER_TOTAL);
    const double by_steps =
        (double)(run->step - run->first_step) / (double)(run->last_step - run->first_step);
    const double by_time = (time - progress->first_time) /
                           (workload_end_threshold(run->end_time) - progress->first_time);
    const double done = fmin(fmax(by_steps, by_time), 1);
    if ((int)(10 * done) == progress->tenths && now - progress->printed_at < SILENCE_SECONDS)
        return;

    progress->tenths = (int)(10 * done);
    progress->printed_at = now;
    const double elapsed = now - progress->started;
    printf("Step %9" PRId64 "  time %-11.6g %3.0f%%  %s elapsed, %s remaining\n", run->step, time,
           floor(100 * done), text_duration(elapsed).text,
           text_duration(elapsed * (1 - done) / done).text);
}
