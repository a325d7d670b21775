#include "run/output.h"

#include "base/files.h"
#include "base/text.h"
#include "io/trajectory.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "run/results.h"
#include "run/series.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

bool output_holds(const struct run *run, const char *path)
{
    char *folder = file_folder(path);
    const bool same = file_is_same(folder, run->folder);
    free(folder);
    return reduce_any(same);
}

void output_refuse_clash(const struct run *run)
{
    if (checkpoint_last_step(run->folder) >= 0 && !run->continues_output &&
        !run->options->overwrite)
        fail(STATUS_BAD_INPUT,
             "%s holds checkpoints of an earlier run. Go on with --restart auto, remove them with "
             "--overwrite, or set output.directory.",
             run->folder);
}

/* The lock lasts as long as the process. A file system that cannot lock goes without. */
static void lock(const char *folder)
{
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 || access(folder, W_OK) != 0)
        fail(STATUS_FAILED, "cannot write to the folder %s: %s. Set output.directory.", folder,
             strerror(errno));
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail(STATUS_FAILED, "another run is writing to %s. Wait for it, or set output.directory.",
             folder);
}

void output_open(struct run *run, const struct checkpoint *restart)
{
    if (ranks_is_root()) {
        folder_create(run->folder);
        lock(run->folder);
    }
    output_refuse_clash(run); /* again: another run may have come and gone during the set-up */
    run->sound_from = checkpoint_sound_from(run->folder, restart);
    if (ranks_is_root()) {
        const bool continuing = run->continues_output;
        const int64_t last_kept = continuing ? run->step : -1;
        if (!continuing)
            output_remove_results(run);
        checkpoint_clean(run->folder, !continuing && run->options->overwrite);
        checkpoint_set_aside_after(run->folder, last_kept);
        snapshot_remove_after(run->folder, last_kept);
        trajectory_remove_after(run->folder, last_kept);
        series_remove_after(run->folder, last_kept);
    }
    reduce_barrier();
}

void output_series_row(const struct run *run)
{
    if (ranks_is_root())
        series_append(run->folder, run->step, run->workload->time(run->state), &run->latest);
}

void output_snapshot(const struct run *run)
{
    const double time = run->workload->time(run->state);
    struct store *store = snapshot_begin(run->folder, run->step, time);
    const struct snapshot_mesh mesh = run->workload->snapshot(run->state, store);
    snapshot_commit(store, &mesh, run->folder, run->step, time);
    reduce_barrier(); /* or the others would count their wait for the root as halo time */
}

void output_workload_files(const struct run *run, bool finished)
{
    if (!run->workload->write_files)
        return;
    run->workload->write_files(run->state, run->folder, finished);
    reduce_barrier();
}

void output_checkpoint(struct run *run)
{
    json_t *input = input_to_json(run->input);
    struct store *store =
        checkpoint_begin(run->folder, run->step, run->workload->time(run->state), input);
    run->workload->save(run->state, store);
    store_commit(store);
    checkpoint_prune(run->folder, input_integer(run->input, "checkpoint.keep"), &run->sound_from);
    json_decref(input);
    reduce_barrier();
}

void output_remove_results(const struct run *run)
{
    char *path = results_path(run);
    if (ranks_is_root())
        file_remove(path);
    free(path);
}
