#include "run/loop.h"

#include "base/pulse.h"
#include "parallel/links.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/waits.h"
#include "run/audits.h"
#include "run/output.h"
#include "run/progress.h"
#include "run/saving.h"
#include "run/signals.h"
#include "run/timeline.h"

/* Steps run in batches of about this long. Within one the host need not wait for the device, and
 * between two the ranks agree on whether to stop. */
static const double BATCH_SECONDS = 0.2;
enum { BATCH_GROWTH = 8 };

struct loop {
    int64_t report_every, snapshot_every, checkpoint_every;
    double checkpoint_seconds, max_walltime;
    bool saves_the_end;
    int64_t batch;
    struct saving *saving;
    double saved_at; /* wall time, of the latest checkpoint */
    struct timeline timeline;
    struct meter meter;
    struct audits audits;
    bool audit_is_afforded;
    double dt; /* on average over the latest batch */
};

/* What ranks cannot know alone, since their clocks and signals differ. */
struct agreement {
    bool stop, checkpoint;
    bool writing; /* some rank still is */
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

static enum milestone milestone(const struct run *run)
{
    return run->workload->milestone ? run->workload->milestone(run->state) : MILESTONE_NONE;
}

static bool has_ended(const struct run *run)
{
    return run->step >= run->last_step || milestone(run) == MILESTONE_END ||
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
    const int64_t to_edge = timeline_steps_to_edge(&loop->timeline, run->step);
    const int64_t most = min64(min64(to_landmark, to_output), to_edge),
                  audited = run->plan.audit_steps;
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
    timeline_follow(&loop->timeline, run->step);
    timers_enter(TIMER_COMPUTE);
    const double computed = timers_seconds(TIMER_COMPUTE);
    const double began = timers_seconds(TIMER_TOTAL), time = run->workload->time(run->state);
    const int64_t steps = batch.audited
                              ? audits_advance(&loop->audits, run, batch.steps)
                              : run->workload->advance(run->state, batch.steps, batch.end_time);
    if (run->workload->audit && !batch.audited && milestone(run) != MILESTONE_NONE)
        audits_advance(&loop->audits, run, 0);
    device_wait(STREAM_MAIN);
    pulse.step = run->step += steps;
    loop->dt = (run->workload->time(run->state) - time) / (double)max64(steps, 1);

    timers_enter(TIMER_REDUCE);
    const double now = timers_seconds(TIMER_TOTAL), took = now - began;
    const bool out_of_time =
        loop->max_walltime > 0 &&
        now + took + saving_seconds_to_stop(loop->saving) >= loop->max_walltime;
    const double compute = timers_compute_seconds() - computed;
    enum { TOOK, STOP, CHECKPOINT, WRITING, AUDIT, VOTES };
    double votes[VOTES] = {[TOOK] = took,
                           [STOP] = out_of_time || signals_ask_to_stop(),
                           [CHECKPOINT] = loop->checkpoint_seconds > 0 &&
                                          now - loop->saved_at >= loop->checkpoint_seconds,
                           [WRITING] = saving_is_busy(loop->saving),
                           [AUDIT] = audits_can_be_afforded(&loop->audits)};
    reduce_max_each(votes, VOTES);

    loop->audit_is_afforded = votes[AUDIT] > 0;
    if (!batch.audited && steps > 0) {
        fit_batch(run, loop, steps, votes[TOOK]);
        spells_add(&run->spells, (struct spell){steps, votes[TOOK], compute});
    }
    const bool cut_short = steps < batch.steps &&
                           run->workload->time(run->state) < workload_end_threshold(batch.end_time);
    const bool at_a_stop = milestone(run) == MILESTONE_STOP;
    return (struct agreement){votes[STOP] > 0 || at_a_stop, votes[CHECKPOINT] > 0,
                              votes[WRITING] > 0, steps == 0 && !at_a_stop,
                              steps == 0 || cut_short || reduce_broken_sums() > 0 ||
                                  loop->audits.wrong + loop->audits.stale_halos > 0};
}

static void save(struct loop *loop, unsigned due, bool steps_follow)
{
    if (due)
        saving_start(loop->saving, due, steps_follow);
    if (due & SAVE_CHECKPOINT) {
        loop->saved_at = timers_seconds(TIMER_TOTAL);
        loop->saves_the_end = true;
    }
}

/* Do what is due after a batch. Returns whether to go on. */
static bool check_and_write(struct run *run, struct loop *loop, struct agreement agreed)
{
    const bool ended = has_ended(run), stopping = agreed.stop && !ended;
    const bool report =
        ended || is_due(run->step, loop->report_every) || milestone(run) == MILESTONE_STAGE;
    const bool snapshot =
        is_due(run->step, loop->snapshot_every) || (ended && loop->snapshot_every > 0);
    const bool checkpoint = stopping || agreed.checkpoint ||
                            is_due(run->step, loop->checkpoint_every) ||
                            (ended && loop->saves_the_end);
    if (!agreed.writing) {
        timers_enter(TIMER_IO);
        saving_finish(loop->saving);
    }
    if (!report && !snapshot && !checkpoint && !agreed.suspect)
        return true;

    /* A state that fails its checks must not replace a good checkpoint. */
    const bool valid = measure(run, loop);
    if (valid && agreed.stuck)
        fail(STATUS_FAILED, "internal error: the workload takes no step, yet passes its checks");
    timers_enter(TIMER_IO);
    if (report || !valid)
        output_series_row(run);
    const bool going = valid && !ended && !stopping;
    if (stopping && valid) /* the job may be killed at any moment */
        save(loop, SAVE_CHECKPOINT, false);
    if (checkpoint || ended || !valid)
        output_workload_files(run, ended && valid);
    save(loop,
         (snapshot ? SAVE_FRAME : 0) | (checkpoint && valid && !stopping ? SAVE_CHECKPOINT : 0),
         going);
    run->stopped_early = stopping;
    return going;
}

/* What will be written while there are steps to take, as far as the input tells. */
static unsigned foreseen(const struct run *run, const struct loop *loop)
{
    const bool checkpoints =
        steps_until_due(run->step, loop->checkpoint_every) < run->last_step - run->step ||
        (loop->checkpoint_seconds > 0 && input_given(run->input, "checkpoint.every_seconds"));
    return (loop->snapshot_every > 0 ? SAVE_FRAME : 0) | (checkpoints ? SAVE_CHECKPOINT : 0);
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
    timers_enter(TIMER_SETUP);
    loop->saving = saving_open(run);
    if (valid && !ended && (foreseen(run, loop) || loop->max_walltime > 0))
        saving_prepare(loop->saving, foreseen(run, loop));
    loop->timeline = timeline_prepare(run);
    timers_restart_loop();
    loop->audits = audits_start();

    timers_enter(TIMER_IO);
    if (!run->continues_output)
        output_series_row(run);
    else if (ended || !valid)
        output_series_row_if_missing(run);
    if (ended || !valid)
        output_workload_files(run, ended && valid);
    else
        output_remove_results(run);
    const bool snapshot = run->continues_output ? is_due(run->step, loop->snapshot_every) &&
                                                      saving_lacks_frame(loop->saving)
                                                : loop->snapshot_every > 0;
    const bool unsaved = !run->continues_output || input_anything_changed(run->input);
    const bool checkpoint = unsaved && ended && valid && loop->saves_the_end;
    save(loop, (snapshot ? SAVE_FRAME : 0) | (checkpoint ? SAVE_CHECKPOINT : 0), valid && !ended);
    timers_enter(TIMER_SETUP);
    meter_start(&loop->meter, device_backend(),
                run->placement.bindings[ranks_self()].device.address);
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
                        .batch = run->plan.step_group,
                        .dt = INFINITY};
    /* A short run that never asked for checkpoints leaves none, and can simply be run again. */
    loop.saves_the_end =
        run->restarted || loop.checkpoint_every > 0 ||
        (loop.checkpoint_seconds > 0 && input_given(run->input, "checkpoint.every_seconds"));
    bool going = begin(run, &loop);
    struct progress progress = progress_start(run);
    const int64_t waits_before = waits_count(), sent_before = links_sent_bytes();
    while (going) {
        going = check_and_write(run, &loop, advance(run, &loop));
        progress_show(&progress, run);
    }
    run->host_waits = waits_count() - waits_before;
    run->sent_bytes = links_sent_bytes() - sent_before;
    timers_enter(TIMER_IO);
    run->metered = meter_stop(&loop.meter);
    saving_close(loop.saving);
    timeline_write(&loop.timeline, run);
}
