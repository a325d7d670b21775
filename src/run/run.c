/* The stages of a run. Everything that can refuse the input comes before anything is written. */
#include "run/run.h"

#include "base/memory.h"
#include "base/pulse.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/transport.h"
#include "run/configure.h"
#include "run/format1.h"
#include "run/history.h"
#include "run/loop.h"
#include "run/output.h"
#include "run/report.h"
#include "run/results.h"
#include "run/signals.h"
#include "run/watchdog.h"

#include <inttypes.h>
#include <stdlib.h>

static struct asked read_asked(const struct options *options)
{
    struct asked asked = {0};
    if (options->input_path)
        asked.file = settings_read(options->input_path);
    for (int index = 0; index < options->override_count; index++)
        settings_override(&asked.command_line, options->overrides[index]);
    return asked;
}

static struct checkpoint open_restart(const struct run *run, const struct asked *asked)
{
    const struct options *options = run->options;
    if (!options->restart)
        return (struct checkpoint){0};
    struct checkpoint restart = options_restart_is_auto(options)
                                    ? checkpoint_open_newest(run->folder)
                                    : checkpoint_open(options->restart);
    if (restart.format == 1)
        restart.made.settings = format1_settings(run, asked, &restart);
    return restart;
}

static void warn_of_inherited_end(const struct run *run, const char *kept, const char *typed)
{
    const struct setting *old = settings_find(&run->settings, kept);
    const struct setting *own = settings_find(&run->settings, typed);
    if (old && own && old->origin == ORIGIN_CHECKPOINT && own->origin == ORIGIN_COMMAND_LINE)
        warn("the checkpoint's %s = %s also ends the run. Raise it if %s is to decide.", kept,
             old->text, typed);
}

static void lay_out(struct run *run, const struct checkpoint *restart)
{
    run->restarted = restart->store;
    pulse.step = run->first_step = run->step = restart->step;
    run->plan = run->workload->plan(run->state, run->options->ranks, restart);
    input_report_changes(run->input);
    warn_of_inherited_end(run, "run.steps", "run.end_time");
    warn_of_inherited_end(run, "run.end_time", "run.steps");
    if (run->step > run->last_step)
        warn("the checkpoint is of step %" PRId64 ", past [run] steps = %" PRId64
             ". Raise steps to go on.",
             run->step, run->last_step);
}

static void refuse_if_too_large(const struct run *run)
{
    double room = INFINITY, device_room = INFINITY;
    struct ulimit_room ulimit = {.bytes = INT64_MAX};
    for (int rank = 0; rank < ranks_count(); rank++) {
        const struct binding *binding = &run->placement.bindings[rank];
        room = fmin(room, (double)binding->device.free_bytes / binding->sharing);
        device_room = fmin(device_room, (double)binding->device.free_bytes);
        ulimit = binding->ulimit.bytes < ulimit.bytes ? binding->ulimit : ulimit;
    }
    const double need = (double)(run->plan.device_bytes - run->plan.optional_bytes);
    if (need > (double)ulimit.bytes && (double)ulimit.bytes < room)
        fail(STATUS_BAD_INPUT,
             "the problem is too large for the memory: a rank needs %s and has %s, under ulimit "
             "-%c. Raise that limit, or give each rank %s.",
             text_bytes(need).text, text_bytes((double)ulimit.bytes).text, ulimit.option,
             ulimit.bytes > 0 ? "less of the problem" : "fewer threads");
    if (need <= room)
        return;
    const double halo_allowance = 1.05; /* smaller boxes spend more on ghost cells */
    const bool weak = !run->restarted && input_is(run->input, "run.scaling", "weak");
    char *remedy = weak ? text_copy("Under weak scaling more ranks do not help: lower the size")
                        : text_format("Lower the size, or use about %.0f ranks with a %s each",
                                      ceil(halo_allowance * need * ranks_count() / device_room),
                                      device_is_gpu() ? "GPU" : "node");
    fail(STATUS_BAD_INPUT,
         "the problem is too large for the memory: a rank needs %s and has %s. %s.",
         text_bytes(need).text, text_bytes(room).text, remedy);
}

static enum status solve(struct run *run, const struct asked *asked, struct checkpoint *restart)
{
    output_check(run, restart);
    run->placement = placement_create();
    refuse_if_too_large(run);
    const struct binding *own = &run->placement.bindings[ranks_self()];
    memory_set_device_share(own->device.free_bytes / own->sharing);
    transport_open(run->input, &run->placement);
    run->workload->start(run->state, restart);
    timers_enter(TIMER_SETUP); /* a workload may have used code that names other phases */
    signals_catch_interrupts();
    report_banner(run, restart);
    memory_set_shortage_status(STATUS_FAILED);
    output_open(run, restart);
    run->settings_record = inherit_record(run, asked, restart);
    run->history = history_begin(run, restart);
    checkpoint_close(restart);

    loop_run(run);
    if (run->workload->revise_plan)
        run->workload->revise_plan(run->state, &run->plan);

    struct results results = results_gather(run);
    results_write(run, &results);
    folder_close(run->output);
    report_results(run, &results);
    results_destroy(&results);
    json_decref(run->history);
    json_decref(run->settings_record);
    transport_close();
    return results.status;
}

enum status run_main(const struct options *options)
{
    timers_start();
    memory_set_shortage_status(STATUS_BAD_INPUT);
    struct asked asked = read_asked(options);
    const struct job job = configure_job(options, &asked);
    watchdog_start(job.stall_timeout, options->dry_run ? NULL : job.folder);
    struct run run = {.options = options, .folder = job.folder};
    struct checkpoint restart = open_restart(&run, &asked);
    configure_run(&run, &asked, &restart);
    lay_out(&run, &restart);
    enum status status = STATUS_OK;
    if (options->dry_run)
        report_dry_run(&run, &restart);
    else
        status = solve(&run, &asked, &restart);

    configure_release(&run);
    if (run.placement.bindings)
        placement_destroy(&run.placement);
    checkpoint_close(&restart);
    free(run.folder);
    settings_destroy(&asked.file);
    settings_destroy(&asked.command_line);
    timers_stop();
    return status;
}
