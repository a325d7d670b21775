#include "run/output.h"

#include "base/files.h"
#include "base/memory.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "run/history.h"
#include "run/series.h"
#include "run/sources.h"

#include <stdlib.h>

static void add_read(struct claim *claim, const char *path)
{
    claim->reads = memory_resize(claim->reads, claim->read_count + 1, sizeof path);
    claim->reads[claim->read_count++] = path;
}

/* The caller frees its reads. A checkpoint that the folder's run goes on from is not among them,
 * since it is pruned in its turn. */
static struct claim claim_of(const struct run *run, const struct checkpoint *restart)
{
    struct claim claim = {.writes = run->plan.files | FILE_BIT(FILE_RESULTS) |
                                    FILE_BIT(FILE_SERIES) | FILE_BIT(FILE_CHECKPOINT),
                          .from = run->continues_output ? restart->step + 1 : 0,
                          .last_step = max64(run->last_step, restart->step),
                          .overwrite = run->options->overwrite,
                          .new_averages = run->plan.new_averages};
    if (input_integer(run->input, "output.snapshot_every") > 0)
        claim.writes |= FILE_BIT(FILE_SNAPSHOT) | FILE_BIT(FILE_SNAPSHOT_INDEX);
    for (const char *key; (key = sources_key(run->input, claim.read_count));)
        add_read(&claim, input_get(run->input, key)->text);
    if (restart->store && !run->continues_output)
        add_read(&claim, store_path(restart->store));
    return claim;
}

void output_check(struct run *run, const struct checkpoint *restart)
{
    run->continues_output =
        restart->store && folder_holds(run->folder, store_path(restart->store), restart->step);
    const struct claim claim = claim_of(run, restart);
    folder_check(run->folder, &claim);
    free(claim.reads);
}

void output_open(struct run *run, const struct checkpoint *restart)
{
    if (run->continues_output && reduce_any(!file_exists(store_path(restart->store))))
        fail(STATUS_FAILED, "%s was removed while this run was setting up. Start it again.",
             store_path(restart->store));
    const struct claim claim = claim_of(run, restart);
    run->output = folder_open(run->folder, &claim);
    run->sound_from = checkpoint_sound_from(run->folder, restart);
    free(claim.reads);
}

void output_series_row(const struct run *run)
{
    if (ranks_is_root())
        series_append(run->output, run->step, run->workload->time(run->state), &run->latest);
}

void output_snapshot(const struct run *run)
{
    const double time = run->workload->time(run->state);
    struct store *store = snapshot_begin(run->output, run->step, time);
    const struct snapshot_mesh mesh = run->workload->snapshot(run->state, store);
    snapshot_commit(store, &mesh, run->output, run->step, time);
    reduce_barrier(); /* or the others would count their wait for the root as halo time */
}

void output_workload_files(const struct run *run, bool finished)
{
    if (!run->workload->write_files)
        return;
    run->workload->write_files(run->state, run->output, finished);
    reduce_barrier();
}

/* A job that takes no step saves its changes under the name of the checkpoint that it began from.
 */
static bool replaces_other_problem(const struct run *run)
{
    return run->continues_output && run->step == run->first_step &&
           input_problem_changed(run->input);
}

void output_checkpoint(struct run *run)
{
    const struct provenance made = {input_to_json(run->input), run->settings_record,
                                    history_so_far(run)};
    struct store *store =
        checkpoint_begin(run->output, run->step, run->workload->time(run->state), made);
    run->workload->save(run->state, store);
    if (ranks_is_root() && replaces_other_problem(run))
        folder_set_aside(
            run->output,
            (struct file[]){{.kind = FILE_RESULTS}, {FILE_CHECKPOINT, run->step, false}}, 2,
            "the problem has changed, and the job takes no step");
    store_commit(store);
    struct keeping keep = {.newest = input_integer(run->input, "checkpoint.keep")};
    int64_t *turning_points = history_turning_points(run, &keep.step_count);
    keep.steps = turning_points;
    checkpoint_prune(run->output, keep, &run->sound_from);
    free(turning_points);
    json_decref(made.input);
    reduce_barrier();
}

void output_remove_results(const struct run *run)
{
    if (ranks_is_root())
        folder_go_on(run->output);
}
