#include "run/saving.h"

#include "base/memory.h"
#include "io/writer.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "run/history.h"
#include "run/output.h"

#include <stdlib.h>

/* In the order of their commits. The checkpoint is last, so that a run that goes on from it finds
 * the other output of its step in place. */
enum { SNAPSHOTS, TRAJECTORY, LAMMPS_DUMPS, EXTXYZ_DUMPS, CHECKPOINTS, FORMAT_COUNT };
static const struct format *const FORMATS[FORMAT_COUNT] = {
    [SNAPSHOTS] = &SNAPSHOT_FORMAT,       [TRAJECTORY] = &TRAJECTORY_FORMAT,
    [LAMMPS_DUMPS] = &LAMMPS_DUMP_FORMAT, [EXTXYZ_DUMPS] = &EXTXYZ_FORMAT,
    [CHECKPOINTS] = &CHECKPOINT_FORMAT,
};

/* Per node, until a checkpoint has been timed: a slow disk, or a busy shared one. */
static const double ASSUMED_BYTES_PER_SECOND = 100e6;

struct saving {
    struct run *run;
    struct writer *writer;
    unsigned files; /* the FILE_BIT()s of the formats that the run has */
    void *selves[FORMAT_COUNT];
    double notice;
    double checkpoint_seconds; /* of the latest, from its start until it counted */

    /* The latest write. */
    unsigned due; /* 0 once it is finished */
    bool hidden, replaces_other_problem;
    double stopped;        /* how long it has held up the steps */
    double hidden_seconds; /* how long it may go on behind them */
};

static double now(void)
{
    return timers_seconds(TIMER_TOTAL);
}

static bool has_format(const struct saving *saving, int format)
{
    return saving->files & FILE_BIT(FORMATS[format]->kind);
}

static struct store *draft_frame(const struct run *run)
{
    struct store *draft = snapshot_draft(run->output, run->step, run->workload->time(run->state));
    snapshot_put_mesh(draft, run->workload->snapshot(run->state, draft));
    return draft;
}

static struct store *draft_checkpoint(const struct run *run)
{
    const struct provenance made = {input_to_json(run->input), run->settings_record,
                                    history_so_far(run)};
    struct store *draft =
        checkpoint_draft(run->output, run->step, run->workload->time(run->state), made);
    run->workload->save(run->state, draft);
    json_decref(made.input);
    return draft;
}

static void catch_up(const struct saving *saving, int format)
{
    int64_t after = ranks_is_root() ? FORMATS[format]->lacks_after(saving->selves[format]) : 0;
    reduce_broadcast(&after, sizeof after);
    if (after == INT64_MAX)
        return;
    int count;
    int64_t *steps = snapshot_steps(saving->run->output, after, &count);
    for (int index = 0; index < count; index++) {
        writer_add(saving->writer, snapshot_draft_again(saving->run->output, steps[index]),
                   FORMATS[format], saving->selves[format]);
        writer_start(saving->writer, false);
        writer_wait(saving->writer);
        writer_commit(saving->writer);
    }
    free(steps);
}

static void catch_up_all(const struct saving *saving)
{
    for (int format = 0; format < FORMAT_COUNT; format++)
        if (has_format(saving, format) && FORMATS[format]->lacks_after)
            catch_up(saving, format);
}

static void publish(const struct saving *saving)
{
    for (int format = 0; format < FORMAT_COUNT && ranks_is_root(); format++)
        if (FORMATS[format]->publish)
            FORMATS[format]->publish(saving->selves[format]);
}

/* What was written before a solution went wrong shows best why it did. */
static void finish_before_failing(void *saving)
{
    saving_finish(saving);
    publish(saving);
}

struct saving *saving_open(struct run *run)
{
    const enum background background =
        input_is(run->input, "checkpoint.background", "yes")  ? BACKGROUND_YES
        : input_is(run->input, "checkpoint.background", "no") ? BACKGROUND_NO
                                                              : BACKGROUND_AUTO;
    struct saving *saving = memory_alloc(1, sizeof *saving);
    *saving = (struct saving){
        run, writer_create(run->output, background, run->placement.bindings[ranks_self()].on_node),
        output_files(run), .notice = input_real(run->input, "checkpoint.notice_seconds")};
    const struct frame_facts facts = run->workload->frame_facts
                                         ? run->workload->frame_facts(run->state)
                                         : (struct frame_facts){0};
    for (int format = 0; format < FORMAT_COUNT; format++)
        if (FORMATS[format]->open)
            saving->selves[format] = FORMATS[format]->open(run->output, &facts);
    catch_up_all(saving);
    ranks_on_invalid(finish_before_failing, saving);
    return saving;
}

void saving_close(struct saving *saving)
{
    ranks_on_invalid(NULL, NULL);
    saving_finish(saving);
    catch_up_all(saving);
    publish(saving);
    for (int format = 0; format < FORMAT_COUNT; format++)
        if (FORMATS[format]->close)
            FORMATS[format]->close(saving->selves[format]);
    writer_destroy(saving->writer);
    free(saving);
    reduce_barrier();
}

void saving_prepare(struct saving *saving, unsigned due)
{
    const struct run *run = saving->run;
    struct store *drafts[2] = {draft_checkpoint(run), due & SAVE_FRAME ? draft_frame(run) : NULL};
    /* A guess must not use up the job. */
    saving->checkpoint_seconds =
        fmin((double)store_bytes(drafts[0]) / (ASSUMED_BYTES_PER_SECOND * run->placement.nodes),
             input_real(run->input, "run.max_walltime") / 4);
    const int skipped = !(due & SAVE_CHECKPOINT);
    if (due)
        writer_reserve(saving->writer, drafts + skipped, 1 + !!drafts[1] - skipped);
    saving->hidden_seconds = due ? saving->checkpoint_seconds : 0;
    store_close(drafts[0]);
    store_close(drafts[1]);
}

static void warn_of_short_notice(struct saving *saving)
{
    if (saving->notice == 0 || saving->checkpoint_seconds <= saving->notice)
        return;
    warn("a checkpoint took %.3g s, and checkpoint.notice_seconds is %g. At the time limit, the "
         "steps since the one before would be lost. Have the signal sent earlier, as with "
         "SBATCH_SIGNAL=USR1@%.0f for jobs/requeue.sh.",
         saving->checkpoint_seconds, saving->notice, ceil(2 * saving->checkpoint_seconds));
    saving->notice = 0;
}

static void commit(struct saving *saving)
{
    struct run *run = saving->run;
    if (saving->replaces_other_problem && ranks_is_root())
        folder_set_aside(
            run->output,
            (struct file[]){{.kind = FILE_RESULTS}, {FILE_CHECKPOINT, run->first_step, false}}, 2,
            "the problem has changed, and the job takes no step");
    writer_commit(saving->writer);
    if (saving->due & SAVE_CHECKPOINT) {
        publish(saving);
        struct keeping keep = {.newest = input_integer(run->input, "checkpoint.keep")};
        int64_t *turning_points = history_turning_points(run, &keep.step_count);
        keep.steps = turning_points;
        checkpoint_prune(run->output, keep, &run->sound_from);
        free(turning_points);
    }
    reduce_barrier(); /* or the others would count their wait for the root as halo time */
}

/* Returns how long it waited for the disk. */
static double finish(struct saving *saving)
{
    if (!saving->due)
        return 0;
    const double began = now(), writing = writer_wait(saving->writer), waited = now() - began;
    saving->run->writes.own_seconds += writer_own_seconds(saving->writer);
    commit(saving);
    saving->stopped += now() - began - waited;

    struct writes *writes = &saving->run->writes;
    const double behind = saving->hidden ? writing : 0;
    writes->seconds += writing;
    timers_add_hidden_io(fmax(behind - waited, 0));
    if (saving->hidden) {
        saving->hidden_seconds = writing;
        writes->longest_stop = fmax(writes->longest_stop, saving->stopped);
    }
    if (saving->due & SAVE_CHECKPOINT) {
        saving->checkpoint_seconds = saving->stopped + behind;
        warn_of_short_notice(saving);
    }
    saving->due = 0;
    return waited;
}

void saving_finish(struct saving *saving)
{
    finish(saving);
}

static void add_draft(const struct saving *saving, struct store *draft, bool is_frame)
{
    for (int index = 0; index < FORMAT_COUNT; index++) {
        const struct format *format = FORMATS[index];
        void *self = saving->selves[index];
        if (has_format(saving, index) && format->takes_frames == is_frame)
            writer_add(saving->writer, format->redraft ? format->redraft(self, draft) : draft,
                       format, self);
    }
}

void saving_start(struct saving *saving, unsigned due, bool steps_follow)
{
    struct run *run = saving->run;
    const double waited = finish(saving), began = now();
    run->writes.waited += steps_follow ? waited : 0;
    if (due & SAVE_FRAME) {
        catch_up_all(saving);
        add_draft(saving, draft_frame(run), true);
    }
    if (due & SAVE_CHECKPOINT)
        add_draft(saving, draft_checkpoint(run), false);
    saving->due = due;
    /* A job that takes no step saves its changes under the name of the checkpoint it began from. */
    saving->replaces_other_problem = due & SAVE_CHECKPOINT && run->continues_output &&
                                     run->step == run->first_step &&
                                     input_problem_changed(run->input);
    saving->hidden = writer_start(saving->writer, steps_follow);
    run->writes.count++;
    run->writes.bytes += writer_bytes(saving->writer);
    run->writes.in_background += saving->hidden;
    if (saving->hidden)
        reduce_barrier();
    saving->stopped = now() - began;
    if (!saving->hidden)
        finish(saving);
}

bool saving_is_busy(const struct saving *saving)
{
    return writer_is_busy(saving->writer);
}

bool saving_lacks_frame(const struct saving *saving)
{
    return !input_anything_changed(saving->run->input) &&
           snapshot_is_missing(saving->selves[SNAPSHOTS], saving->run->step);
}

double saving_seconds_to_stop(const struct saving *saving)
{
    return saving->hidden_seconds + saving->checkpoint_seconds;
}
