#include "run/loop.h"

#include "parallel/reduce.h"
#include "run/audits.h"
#include "run/output.h"
#include "run/progress.h"
#include "run/signals.h"

/* Steps run in batches of about this long. Within one the host need not wait for the device, and
 * between two the ranks agree on whether to stop. */
static const double BATCH_SECONDS = 0.2;
enum { BATCH_GROWTH = 8 };

struct loop {
    int64_t report_every, snapshot_every, checkpoint_every;
    double checkpoint_seconds, max_walltime, notice;
    bool saves_the_end;
    int64_t batch;
    double saved_at, saving_took; /* wall time, of the latest checkpoint */
    struct audits audits;
    bool audit_is_afforded;
    double dt; /* on average over the latest batch */
};

/* What ranks cannot know alone, since their clocks and signals differ. */
struct agreement {
    bool stop, checkpoint;
    bool stuck;   /* the workload took no step */
    bool suspect; /* a check may be bound to fail */
};

static bool is_due(int64_t step, int64_t every)
{
    return every > 0 && step % every == 0;
}

static int64_t steps_until_due(int64_t step, int64_t every)
{
    return every > 0 ? every - step % every : INT64_MAX;
}

static bool has_ended(const struct run *run)
{
    return run->step >= run->last_step ||
           run->workload->time(run->state) >= workload_end_threshold(run->end_time);
}

static bool measure(struct run *run, const struct loop *loop)
{
    timers_enter(TIMER_REDUCE);
    struct measurement *latest = &run->latest;
    *latest = (struct measurement){0};
    run->workload->measure(run->state, latest);
    if (reduce_broken_sums() > 0 && !measurement_failure(latest)) {
        measurement_check(latest, "exact_sums", (double)reduce_broken_sums(), 0);
        measurement_explain(latest, "A term of a sum was far beyond the range that was expected.");
    }
    if (run->workload->audit)
        audits_report(&loop->audits, latest);
    return !measurement_failure(latest);
}

/* The steps of one batch. */
struct batch {
    int64_t steps;
    double end_time;
    bool audited;
};

/* An audit is a batch of its own. Those before the end and before a checkpoint are always made. */
static struct batch plan_batch(const struct run *run, const struct loop *loop)
{
    const int64_t to_landmark =
        min64(run->last_step - run->step, steps_until_due(run->step, loop->checkpoint_every));
    const int64_t to_output = min64(steps_until_due(run->step, loop->report_every),
                                    steps_until_due(run->step, loop->snapshot_every));
    const int64_t most = min64(to_landmark, to_output), audited = run->plan.audit_steps;
    if (!run->workload->audit)
        return (struct batch){min64(most, loop->batch), run->end_time, false};

    const double nearly_over =
        isinf(run->end_time) ? INFINITY : run->end_time - (double)(audited + 1) * loop->dt;
    if (loop->audit_is_afforded || to_landmark <= audited ||
        run->workload->time(run->state) >= workload_end_threshold(nearly_over))
        return (struct batch){min64(most, audited), run->end_time, true};
    return (struct batch){min64(min64(most, loop->batch), to_landmark - audited), nearly_over,
                          false};
}

static void fit_batch(const struct run *run, struct loop *loop, int64_t steps, double took)
{
    const double seconds = loop->checkpoint_seconds > 0
                               ? fmin(BATCH_SECONDS, loop->checkpoint_seconds)
                               : BATCH_SECONDS;
    const double fitting = (double)steps * fmin(seconds / took, BATCH_GROWTH);
    loop->batch = round_up(max64((int64_t)fitting, 1), run->plan.step_group);
}

static struct agreement advance(struct run *run, struct loop *loop)
{
    const struct batch batch = plan_batch(run, loop);
    timers_enter(TIMER_COMPUTE);
    const double began = timers_seconds(TIMER_TOTAL), time = run->workload->time(run->state);
    const int64_t steps = batch.audited
                              ? audits_advance(&loop->audits, run, batch.steps)
                              : run->workload->advance(run->state, batch.steps, batch.end_time);
    device_wait(STREAM_MAIN);
    run->step += steps;
    loop->dt = (run->workload->time(run->state) - time) / (double)max64(steps, 1);

    timers_enter(TIMER_REDUCE);
    const double now = timers_seconds(TIMER_TOTAL), took = now - began;
    const bool out_of_time =
        loop->max_walltime > 0 && now + took + loop->saving_took >= loop->max_walltime;
    enum { TOOK, STOP, CHECKPOINT, AUDIT, VOTES };
    double votes[VOTES] = {[TOOK] = took,
                           [STOP] = out_of_time || signals_ask_to_stop(),
                           [CHECKPOINT] = loop->checkpoint_seconds > 0 &&
                                          now - loop->saved_at >= loop->checkpoint_seconds,
                           [AUDIT] = audits_can_be_afforded(&loop->audits)};
    reduce_max_each(votes, VOTES);

    loop->audit_is_afforded = votes[AUDIT] > 0;
    if (!batch.audited)
        fit_batch(run, loop, steps, votes[TOOK]);
    const bool cut_short = steps < batch.steps &&
                           run->workload->time(run->state) < workload_end_threshold(batch.end_time);
    return (struct agreement){votes[STOP] > 0, votes[CHECKPOINT] > 0, steps == 0,
                              steps == 0 || cut_short || reduce_broken_sums() > 0 ||
                                  loop->audits.wrong + loop->audits.stale_halos > 0};
}

static void save(struct run *run, struct loop *loop)
{
    const double began = timers_seconds(TIMER_TOTAL);
    output_checkpoint(run);
    loop->saved_at = timers_seconds(TIMER_TOTAL);
    loop->saving_took = loop->saved_at - began;
    loop->saves_the_end = true;
    if (loop->notice > 0 && loop->saving_took > loop->notice) {
        warn(
            "a checkpoint took %.3g s, and checkpoint.notice_seconds is %g. At the time limit, the "
            "steps since the one before would be lost. Have the signal sent earlier, as with "
            "SBATCH_SIGNAL=USR1@%.0f for jobs/requeue.sh.",
            loop->saving_took, loop->notice, ceil(2 * loop->saving_took));
        loop->notice = 0;
    }
}

/* Do what is due after a batch. Returns whether to go on. */
static bool check_and_write(struct run *run, struct loop *loop, struct agreement agreed)
{
    const bool ended = has_ended(run), stopping = agreed.stop && !ended;
    const bool report = ended || is_due(run->step, loop->report_every);
    const bool snapshot =
        is_due(run->step, loop->snapshot_every) || (ended && loop->snapshot_every > 0);
    const bool checkpoint = stopping || agreed.checkpoint ||
                            is_due(run->step, loop->checkpoint_every) ||
                            (ended && loop->saves_the_end);
    if (!report && !snapshot && !checkpoint && !agreed.suspect)
        return true;

    /* A state that fails its checks must not replace a good checkpoint. The checkpoint comes last,
     * so that a run that goes on from it finds this step's other output in place. */
    const bool valid = measure(run, loop);
    if (valid && agreed.stuck)
        fail(STATUS_FAILED, "internal error: the workload takes no step, yet passes its checks");
    timers_enter(TIMER_IO);
    if (report || !valid)
        output_series_row(run);
    if (snapshot)
        output_snapshot(run);
    if (checkpoint || ended || !valid)
        output_workload_files(run, ended && valid);
    if (checkpoint && valid)
        save(run, loop);
    run->stopped_early = stopping;
    return valid && !ended && !stopping;
}

/* Returns whether there are steps to take. */
static bool begin(struct run *run, struct loop *loop)
{
    timers_enter(TIMER_COMPUTE);
    if (run->workload->warm_up)
        run->workload->warm_up(run->state);
    device_wait(STREAM_MAIN);
    const bool valid = measure(run, loop), ended = has_ended(run);
    run->first = run->latest;
    timers_restart_loop();
    loop->audits = audits_start();

    timers_enter(TIMER_IO);
    if (!run->continues_output)
        output_series_row(run);
    if (!run->continues_output && loop->snapshot_every > 0)
        output_snapshot(run);
    if (ended || !valid)
        output_workload_files(run, ended && valid);
    const bool unsaved = !run->continues_output || input_anything_changed(run->input);
    if (unsaved && ended && valid && loop->saves_the_end)
        save(run, loop);
    if (valid && !ended)
        output_remove_results(run);
    reduce_barrier();
    loop->saved_at = timers_seconds(TIMER_TOTAL);
    return valid && !ended;
}

void loop_run(struct run *run)
{
    struct loop loop = {.report_every = input_integer(run->input, "output.report_every"),
                        .snapshot_every = input_integer(run->input, "output.snapshot_every"),
                        .checkpoint_every = input_integer(run->input, "checkpoint.every"),
                        .checkpoint_seconds = input_real(run->input, "checkpoint.every_seconds"),
                        .max_walltime = input_real(run->input, "run.max_walltime"),
                        .notice = input_real(run->input, "checkpoint.notice_seconds"),
                        .batch = run->plan.step_group,
                        .dt = INFINITY};
    /* A short run that never asked for checkpoints leaves none, and can simply be run again. */
    loop.saves_the_end =
        run->restarted || loop.checkpoint_every > 0 ||
        (loop.checkpoint_seconds > 0 && input_given(run->input, "checkpoint.every_seconds"));
    bool going = begin(run, &loop);
    struct progress progress = progress_start(run);
    while (going) {
        going = check_and_write(run, &loop, advance(run, &loop));
        progress_show(&progress, run);
    }
    timers_enter(TIMER_IO);
}
