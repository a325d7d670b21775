#include "run/report.h"

#include "build_info.h"
#include "parallel/overlap.h"
#include "parallel/ranks.h"
#include "parallel/transport.h"
#include "run/outliers.h"
#include "run/sources.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static void print_plan(const struct run *run, const struct checkpoint *restart)
{
    const struct plan *plan = &run->plan;
    printf("miniapp %s, %s back end\n", BUILD_VERSION, device_backend());
    printf("Workload:       %s, %s\n", run->workload->name, plan->summary);
    printf("Decomposition:  %s (%d rank%s)\n", text_shape(plan->dims, plan->ranks).text,
           run->options->ranks, plural(run->options->ranks));
    printf("Memory:         %s per rank", text_bytes((double)plan->device_bytes).text);
    if (plan->optional_bytes > 0)
        printf(", or %s at a lower speed",
               text_bytes((double)(plan->device_bytes - plan->optional_bytes)).text);
    printf("\n");
    const char *key;
    for (int index = 0; (key = sources_key(run->input, index)); index++)
        printf("Reads:          %s = %s\n", key, input_get(run->input, key)->text);
    printf("Output:         %s\n", run->folder);
    if (restart->store)
        printf("Restart:        step %" PRId64 " from %s\n", restart->step,
               store_path(restart->store));
    else if (run->options->restart)
        printf("Restart:        the folder has no checkpoint, so the run starts at step 0\n");
    for (int index = 0; index < run->settings.count && run->options->input_path; index++) {
        const struct setting *setting = &run->settings.items[index];
        if (setting->origin == ORIGIN_CHECKPOINT && input_given(run->input, setting->name))
            printf("Keeps:          %s = %s\n", setting->written, setting->text);
    }
}

void report_dry_run(const struct run *run, const struct checkpoint *restart)
{
    if (!ranks_is_root())
        return;
    print_plan(run, restart);
    const struct halo_traffic *traffic = &run->plan.traffic;
    printf("Neighbours:     %d, of a rank in the middle\n", traffic->neighbours);
    printf("%s %.3g messages with about %s, to that rank\n",
           run->plan.iterates ? "Per iteration: " : "Halo per step: ", traffic->messages,
           text_bytes(traffic->bytes).text);
    printf("Ghosts:         %.3g%% as many as it owns\n", 100 * traffic->ghost_share);
    printf("The input is sound. Nothing was run or written.\n");
}

static struct label method_of(const struct run *run)
{
    return run->workload->method ? run->workload->method(run->state) : (struct label){""};
}

void report_banner(const struct run *run, const struct checkpoint *restart)
{
    const struct label method = method_of(run);
    if (!ranks_is_root())
        return;
    const struct placement *placement = &run->placement;
    const struct device_info *device = &placement->bindings[0].device;
    print_plan(run, restart);
    if (device_is_gpu())
        printf("GPUs:           %d x %s", placement->devices, device->name);
    else
        printf("Cores:          %s, %d thread%s per rank", device->name, device->threads,
               plural(device->threads));
    printf(", on %d node%s\n", placement->nodes, plural(placement->nodes));
    if (*method.text)
        printf("Method:         %s\n", method.text);
    printf("Halo transport: %s, %s\n\n", transport_description(), overlap_description());
}

static void print_measurements(const struct run *run)
{
    printf("\n%-20s %17s %17s\n", "Observable", "start", "end");
    for (int index = 0; index < run->latest.observable_count; index++)
        printf("%-20s %17.8g %17.8g\n", run->latest.observables[index].name,
               run->first.observables[index].value, run->latest.observables[index].value);

    printf("\n%-20s %17s %17s\n", "Check", "value", "limit");
    for (int index = 0; index < run->latest.check_count; index++) {
        const struct check *check = &run->latest.checks[index];
        printf("%-20s %17.3g %17.3g  ", check->name, check->value, check->limit);
        if (!check_passes(check))
            printf("FAILED\n");
        else if (check->compared < 0)
            printf("ok\n");
        else if (check->compared == 0)
            printf("compared nothing\n");
        else
            printf("ok, %" PRId64 " compared\n", check->compared);
    }
}

static void print_timers(const struct results *results)
{
    printf("\n%-20s %11s %11s %11s\n", "Seconds per rank", "min", "mean", "max");
    for (int timer = 0; timer < TIMER_COUNT; timer++)
        printf("%-20s %11.4f %11.4f %11.4f\n", timers_name(timer), results->timers[timer].min,
               results->timers[timer].mean, results->timers[timer].max);
}

static void print_writes(const struct results *results)
{
    const double telling_share = 0.1;
    const struct writes *writes = &results->writes;
    if (writes->count == 0)
        return;
    printf("\nWritten: %s at %.0f MB/s; %" PRId64 " of %" PRId64 " writes in the background\n",
           text_bytes((double)writes->bytes).text, 1e-6 * (double)writes->bytes / writes->seconds,
           writes->in_background, writes->count);
    if (writes->waited > telling_share * results->timers[TIMER_LOOP].max)
        printf("The disk limits this run: its steps waited %.3g s for earlier writes to end. Write "
               "less often, or to a faster disk.\n",
               writes->waited);
}

static void print_rank_rates(const struct run *run, const double rates[])
{
    const double typical = outliers_typical(rates, ranks_count());
    printf("\n%-20s %11s  while computing\n", "Rank", run->workload->rate_unit);
    for (int rank = 0; rank < ranks_count(); rank++) {
        const struct binding *binding = &run->placement.bindings[rank];
        printf("%-20d %11.1f  on %s, %s%s\n", rank, rates[rank], binding->host,
               binding->device.address,
               outliers_is_slow(rates[rank], typical, OUTLIERS_TOLERANCE) ? "  SLOW" : "");
    }
}

void report_results(const struct run *run, const struct results *results)
{
    const struct label method = method_of(run);
    if (!ranks_is_root())
        return;
    print_measurements(run);
    print_timers(results);
    print_writes(results);
    if (*method.text)
        printf("\nMethod at the end: %s\n", method.text);
    if (results->rank_rates)
        print_rank_rates(run, results->rank_rates);
    if (run->workload->imbalance)
        printf("\nImbalance: %.3f (the busiest rank's work over the mean)\n",
               run->workload->imbalance(run->state));
    printf("\nAchieved: %.1f GB/s and %.1f GFlop/s in %s precision\n", results->gb_per_s,
           results->gflop_per_s, run->plan.single_precision ? "single" : "double");
    if (results->joules > 0)
        printf("Energy of the GPUs: %.0f J\n", results->joules);
    printf("Rate: %.1f %s\n", results->rate, run->workload->rate_unit);
    printf("Digest: %s\n", results->digest.text);

    const struct check *failure = measurement_failure(&run->latest);
    if (failure) {
        printf("Solution is invalid\n");
        const char *explanation = run->latest.explanation;
        char *message = text_format("the check \"%s\" failed at step %" PRId64 ": %g is over the "
                                    "limit of %g.%s%s",
                                    failure->name, run->step, failure->value, failure->limit,
                                    *explanation ? " " : "", explanation);
        error_print(message);
        free(message);
    } else if (run->stopped_early) {
        printf("Stopped early with a checkpoint of step %" PRId64 ". Go on with --restart auto.\n",
               run->step);
    } else {
        printf("Solution validates\n");
    }
}
