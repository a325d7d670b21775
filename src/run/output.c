#include "run/output.h"

#include "base/files.h"
#include "base/memory.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "run/series.h"
#include "run/sources.h"

#include <stdlib.h>

static void add_read(struct claim *claim, const char *path)
{
    claim->reads = memory_resize(claim->reads, claim->read_count + 1, sizeof path);
    claim->reads[claim->read_count++] = path;
}

unsigned output_files(const struct run *run)
{
    const unsigned frames = FILE_BIT(FILE_SNAPSHOT) | FILE_BIT(FILE_SNAPSHOT_INDEX);
    return run->plan.files | FILE_BIT(FILE_RESULTS) | FILE_BIT(FILE_SERIES) |
           FILE_BIT(FILE_CHECKPOINT) |
           (input_integer(run->input, "output.trace") ? FILE_BIT(FILE_TRACE) : 0) |
           (input_integer(run->input, "output.snapshot_every") > 0 ? frames : 0);
}

/* The caller frees its reads. A checkpoint that the folder's run goes on from is not among them,
 * since it is pruned in its turn. */
static struct claim claim_of(const struct run *run, const struct checkpoint *restart)
{
    struct claim claim = {.writes = output_files(run),
                          .from = run->continues_output ? restart->step + 1 : 0,
                          .last_step = max64(run->last_step, restart->step),
                          .overwrite = run->options->overwrite,
                          .new_averages = run->plan.new_averages,
                          .hints = input_get(run->input, "output.hints")->text};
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
    if (run->continues_output &&
        reduce_any(ranks_is_root() && !file_exists(store_path(restart->store))))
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

void output_series_row_if_missing(const struct run *run)
{
    if (ranks_is_root() && !series_has_step(run->output, run->step))
        output_series_row(run);
}

void output_workload_files(const struct run *run, bool finished)
{
    if (!run->workload->write_files)
        return;
    run->workload->write_files(run->state, run->output, finished);
    reduce_barrier();
}

void output_remove_results(const struct run *run)
{
    if (ranks_is_root())
        folder_go_on(run->output);
}
