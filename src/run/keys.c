#include "run/keys.h"

#include "base/text.h"
#include "workloads/heat/heat.h"
#include "workloads/md/md.h"
#include "workloads/pipeline/pipeline.h"
#include "workloads/sgemm/sgemm.h"
#include "workloads/sph/sph.h"

#include <float.h>
#include <strings.h>

const struct workload *const workloads[] = {
    &heat_workload, &md_workload, &sph_workload, &pipeline_workload, &sgemm_workload, NULL,
};

const struct workload *workload_named(const char *name, const struct input *input)
{
    for (const struct workload *const *workload = workloads; *workload; workload++)
        if (strcasecmp((*workload)->name, name) == 0)
            return *workload;

    char *names = NULL;
    for (const struct workload *const *workload = workloads; *workload; workload++)
        text_append(&names, "%s%s", names ? ", " : "", (*workload)->name);
    if (input)
        input_refuse(input, "run.workload", "is not a workload. It takes: %s.", names);
    fail(STATUS_BAD_INPUT, "%s is not a workload. There are: %s.", name, names);
}

static const struct key *find_in(const struct key *keys, const char *name)
{
    while (keys->name && !key_has_name(keys, name))
        keys++;
    return keys->name ? keys : NULL;
}

const struct key *keys_find(const char *name)
{
    const struct key *key = find_in(problem_keys, name);
    key = key ? key : find_in(job_keys, name);
    for (const struct workload *const *workload = workloads; *workload && !key; workload++)
        key = find_in((*workload)->keys, name);
    return key;
}

#define STEP_COUNT .type = KEY_INTEGER, .min = 0, .max = 1e15
#define DURATION .type = KEY_DURATION, .min = 0, .max = DBL_MAX

const struct key problem_keys[] = {
    {.name = "run.workload",
     .type = KEY_TEXT,
     .fallback = "heat",
     .fixed = true,
     .help = "What to solve."},
    {.name = "run.scaling",
     .type = KEY_WORD,
     .words = "strong weak",
     .fallback = "strong",
     .fixed = true,
     .help = "With weak, sizes are per rank, and the problem grows with the ranks."},
    {.name = "run.seed",
     .type = KEY_INTEGER,
     .min = 0,
     .max = UINT32_MAX,
     .fallback = "1",
     .help = "Of all random numbers."},
    {0},
};

const struct key job_keys[] = {
    {.name = "run.steps",
     STEP_COUNT,
     .scope = SCOPE_JOB,
     .help = "The step to end at, also after a restart. Default: no limit with end_time, else the "
             "workload's own."},
    {.name = "run.end_time",
     .type = KEY_REAL,
     .min = 0,
     .max = DBL_MAX,
     .scope = SCOPE_JOB,
     .help = "End at the first step that reaches this simulated time. Default: no limit."},
    {.name = "run.max_walltime",
     DURATION,
     .fallback = "0",
     .scope = SCOPE_JOB,
     .help = "Stop with a checkpoint and exit code 75 after about this long; 0 is no limit."},
    {.name = "run.kernels",
     .type = KEY_TEXT,
     .words = "tuned plain",
     .fallback = "tuned",
     .scope = SCOPE_JOB,
     .help = "The fast kernels, the textbook ones, or your own. All give the same bits."},
    {.name = "run.stall_timeout",
     DURATION,
     .fallback = "600",
     .scope = SCOPE_JOB,
     .help = "End the job with exit code 1 if a rank makes no progress for this long; 0 is off."},
    {.name = "parallel.decomposition",
     .type = KEY_INTEGER,
     .words = "auto slab",
     .fewest = 2,
     .most = 3,
     .wildcard = true,
     .min = 1,
     .max = 1e6,
     .fallback = "auto",
     .scope = SCOPE_JOB,
     .help = "The grid of ranks: the one with the least halo, slabs, or the ranks along each axis; "
             "* takes the rest."},
    {.name = "parallel.transport",
     .type = KEY_WORD,
     .words = "auto peer ccl mpi",
     .fallback = "auto",
     .scope = SCOPE_JOB,
     .help =
         "How halos travel: straight between the devices of a node, by NCCL or RCCL, or by MPI."},
    {.name = "parallel.gpu_aware",
     .type = KEY_WORD,
     .words = "auto yes no",
     .fallback = "auto",
     .scope = SCOPE_JOB,
     .help = "Whether MPI is given GPU memory. With no, halos go through pinned host buffers."},
    {.name = "parallel.shared_staging",
     .type = KEY_FLAG,
     .fallback = "yes",
     .scope = SCOPE_JOB,
     .help = "Stage long halos within a node in memory that its ranks share, which saves a copy."},
    {.name = "parallel.overlap",
     .type = KEY_FLAG,
     .fallback = "yes",
     .scope = SCOPE_JOB,
     .help = "Compute the interior while halos travel. If not given, a GPU does so only where it "
             "gains."},
    {.name = "parallel.loopback",
     .type = KEY_FLAG,
     .fallback = "no",
     .scope = SCOPE_JOB,
     .help = "Send a rank's own periodic halos as messages, to measure that cost on one GPU."},
    {.name = "parallel.delay",
     .type = KEY_REAL,
     .min = 0,
     .max = 0.01,
     .fallback = "0",
     .unit = "s",
     .scope = SCOPE_JOB,
     .help = "Hold every message of a peer link back this long, to imitate a slower link."},
    {.name = "output.directory",
     .type = KEY_PATH,
     .scope = SCOPE_JOB,
     .help = "The output folder. Default: out/NAME in the working directory, for NAME.ini."},
    {.name = "output.report_every",
     STEP_COUNT,
     .fallback = "100",
     .unit = "steps",
     .scope = SCOPE_RUN,
     .help = "Check the solution and add a row to series.csv. With 0, only at the start and end."},
    {.name = "output.snapshot_every",
     STEP_COUNT,
     .fallback = "0",
     .unit = "steps",
     .scope = SCOPE_RUN,
     .help = "Write a snapshot for ParaView, and one at the start and the end; 0 is off."},
    {.name = "output.trace",
     .type = KEY_FLAG,
     .fallback = "no",
     .scope = SCOPE_JOB,
     .help = "Write trace.json, a timeline of each rank's streams that Perfetto opens."},
    {.name = "output.trace_after",
     STEP_COUNT,
     .fallback = "0",
     .unit = "steps",
     .scope = SCOPE_JOB,
     .help = "The trace begins once the job has taken this many."},
    {.name = "output.trace_steps",
     .type = KEY_INTEGER,
     .min = 1,
     .max = 10000,
     .fallback = "200",
     .unit = "steps",
     .scope = SCOPE_JOB,
     .help = "How many the trace covers."},
    {.name = "output.hints",
     .type = KEY_TEXT,
     .scope = SCOPE_JOB,
     .help = "MPI-IO hints for creating HDF5 files, such as striping_factor=8. Default: on Lustre, "
             "a stripe for each 128 MiB, up to 32."},
    {.name = "checkpoint.every",
     STEP_COUNT,
     .fallback = "0",
     .unit = "steps",
     .scope = SCOPE_RUN,
     .help = "Write a checkpoint, and one at the end; 0 is off."},
    {.name = "checkpoint.every_seconds",
     DURATION,
     .fallback = "1800",
     .scope = SCOPE_RUN,
     .help = "The same by wall time; 0 is off. By default, a run that ends sooner writes none."},
    {.name = "checkpoint.notice_seconds",
     DURATION,
     .fallback = "0",
     .scope = SCOPE_JOB,
     .help = "The time from the signal to stop until the job is killed. A checkpoint that takes "
             "longer gives a warning; 0 is unknown."},
    {.name = "checkpoint.background",
     .type = KEY_WORD,
     .words = "auto yes no",
     .fallback = "auto",
     .scope = SCOPE_JOB,
     .help = "Write checkpoints and snapshots from a copy in host memory, while the steps go on. "
             "With auto, if the copy fits and the ranks do not share a file on NFS."},
    {.name = "checkpoint.keep",
     .type = KEY_INTEGER,
     .min = 1,
     .max = 1e9,
     .fallback = "2",
     .scope = SCOPE_RUN,
     .help = "How many of the newest checkpoints to keep. The last before a change always stays."},
    {0},
};
