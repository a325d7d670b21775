/* The stages of a run. Everything that can refuse the input comes before anything is written. */
#include "run/run.h"

#include "base/json.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/relay.h"
#include "run/keys.h"
#include "run/loop.h"
#include "run/output.h"
#include "run/report.h"
#include "run/results.h"
#include "run/signals.h"
#include "run/sources.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void resolve_folder(struct run *run)
{
    if (!input_given(run->input, "output.directory")) {
        const char *name = basename(run->options->input_path), *dot = strrchr(name, '.');
        char *folder = text_format(
            "out/%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
        if (!json_takes_text(folder))
            fail(STATUS_BAD_INPUT,
                 "the name of %s is not UTF-8. Rename it, or set output.directory.",
                 run->options->input_path);
        input_resolve_text(run->input, "output.directory", folder);
        free(folder);
    }
    run->folder = input_get(run->input, "output.directory")->text;
}

static void resolve_end(struct run *run)
{
    struct input *input = run->input;
    const bool timed = input_given(input, "run.end_time");
    if (!timed && !input_given(input, "run.steps"))
        input_resolve_number(input, "run.steps", (double)run->workload->default_steps);
    run->end_time = timed ? input_real(input, "run.end_time") : INFINITY;
    run->last_step =
        value_is_set(input_get(input, "run.steps")) ? input_integer(input, "run.steps") : INT64_MAX;
}

static void read_input(struct run *run, const struct settings *settings)
{
    struct input *input = run->input = input_create(settings);
    input_add_keys(input, problem_keys);
    run->workload = workload_named(input_get(input, "run.workload")->text, input);
    input_resolve_text(input, "run.workload", run->workload->name);
    input_add_keys(input, job_keys);
    input_add_keys(input, run->workload->keys);
    input_refuse_unknown(input);
    resolve_folder(run);
    resolve_end(run);
}

static struct checkpoint open_restart(const struct run *run)
{
    const char *restart = run->options->restart;
    if (!restart)
        return (struct checkpoint){0};
    return strcmp(restart, "auto") == 0 ? checkpoint_open_newest(run->folder)
                                        : checkpoint_open(restart);
}

static void lay_out(struct run *run, const struct checkpoint *restart)
{
    run->restarted = restart->store;
    run->first_step = run->step = restart->step;
    if (run->restarted)
        input_compare(run->input, problem_keys, restart->input, store_path(restart->store));
    run->state = run->workload->configure(run->input, restart);
    if (run->restarted)
        input_compare(run->input, run->workload->keys, restart->input, store_path(restart->store));
    run->sources = sources_describe(run->input);
    run->plan = run->workload->plan(run->state, run->options->ranks, restart);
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
        const struct seat *seat = &run->placement.seats[rank];
        room = fmin(room, (double)seat->device.free_bytes / seat->sharing);
        device_room = fmin(device_room, (double)seat->device.free_bytes);
        ulimit = seat->ulimit.bytes < ulimit.bytes ? seat->ulimit : ulimit;
    }
    const double need = (double)run->plan.device_bytes;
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

static enum status solve(struct run *run, struct checkpoint *restart)
{
    output_check(run, restart);
    run->placement = placement_create();
    run->transport = transport_choose(run->input, &run->placement);
    refuse_if_too_large(run);
    if (run->transport == TRANSPORT_STAGED && transport_wants_relay(run->input, &run->placement))
        relay_open();
    run->workload->start(run->state, run->transport, restart);
    timers_enter(TIMER_SETUP); /* a workload may have used code that names other phases */
    signals_catch_interrupts();
    report_banner(run, restart);
    output_open(run, restart);
    checkpoint_close(restart);

    loop_run(run);

    struct results results = results_gather(run);
    results_write(run, &results);
    folder_close(run->output);
    report_results(run, &results);
    results_destroy(&results);
    relay_close();
    return results.status;
}

enum status run_main(const struct options *options)
{
    timers_start();
    struct settings settings = settings_read(options->input_path);
    for (int index = 0; index < options->override_count; index++)
        settings_override(&settings, options->overrides[index]);
    if (settings.count == 0)
        fail(STATUS_BAD_INPUT, "%s sets no key. Start from a file in inputs/, or see --help.",
             options->input_path);

    struct run run = {.options = options};
    read_input(&run, &settings);
    struct checkpoint restart = open_restart(&run);
    lay_out(&run, &restart);
    enum status status = STATUS_OK;
    if (options->dry_run)
        report_dry_run(&run, &restart);
    else
        status = solve(&run, &restart);

    run.workload->destroy(run.state);
    if (run.placement.seats)
        placement_destroy(&run.placement);
    checkpoint_close(&restart);
    json_decref(run.sources);
    input_destroy(run.input);
    settings_destroy(&settings);
    timers_stop();
    return status;
}
