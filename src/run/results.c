#include "run/results.h"

#include "base/json.h"
#include "base/memory.h"
#include "build_info.h"
#include "parallel/links.h"
#include "parallel/overlap.h"
#include "parallel/ranks.h"
#include "parallel/relay.h"
#include "parallel/transport.h"
#include "run/history.h"
#include "run/per_rank.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Fields may be added without raising it. */
enum { FORMAT_VERSION = 1 };

static double steps_per_second(const struct run *run, double seconds)
{
    return run->step > run->first_step ? (double)(run->step - run->first_step) / seconds : 0;
}

struct results results_gather(const struct run *run)
{
    struct results results = {.status = measurement_failure(&run->latest) ? STATUS_INVALID
                                        : run->stopped_early              ? STATUS_STOPPED
                                                                          : STATUS_OK};
    timers_spread(results.timers);
    results.writes = run->writes;
    results.writes.waited = reduce_max(run->writes.waited);
    results.writes.longest_stop = reduce_max(run->writes.longest_stop);

    const double speed = steps_per_second(run, results.timers[TIMER_LOOP].max) *
                         (run->workload->work_done ? run->workload->work_done(run->state) : 1);
    results.rate = speed * run->plan.work_per_step;
    results.gb_per_s = speed * run->plan.bytes_per_step * 1e-9;
    results.gflop_per_s = speed * run->plan.flops_per_step * 1e-9;
    if (run->workload->rates_each_rank) {
        const double mine = steps_per_second(run, timers_seconds(TIMER_COMPUTE)) *
                            run->plan.work_per_step * run->workload->share(run->state);
        results.rank_rates = reduce_gather(&mine, sizeof mine);
    }
    results.records = per_rank_gather(run);
    results.joules = ranks_is_root() ? per_rank_joules(run, results.records) : NAN;
    results.work_per_joule = results.rate * results.timers[TIMER_LOOP].max / results.joules;
    snprintf(results.digest.text, sizeof results.digest.text, "%016" PRIx64,
             run->workload->digest(run->state));
    links_count(results.links);
    reduce_sum_each(results.links, LINK_KINDS);
    results.host_waits = (int64_t)reduce_max((double)run->host_waits);
    results.peak_device_bytes = (int64_t)reduce_max((double)memory_peak_device_bytes());
    results.peak_host_bytes = (int64_t)reduce_max((double)memory_peak_host_bytes());
    return results;
}

void results_destroy(struct results *results)
{
    free(results->rank_rates);
    free(results->records);
}

static json_t *vector_json(int dims, const int64_t values[])
{
    json_t *vector = json_checked(json_array());
    for (int axis = 0; axis < dims; axis++)
        json_push(vector, json_integer(values[axis]));
    return vector;
}

static json_t *observables_json(const struct measurement *measurement)
{
    json_t *all = json_checked(json_object());
    for (int index = 0; index < measurement->observable_count; index++)
        json_put(all, measurement->observables[index].name,
                 json_real_or_null(measurement->observables[index].value));
    return all;
}

static json_t *checks_json(const struct measurement *measurement)
{
    json_t *all = json_checked(json_object());
    for (int index = 0; index < measurement->check_count; index++) {
        const struct check *check = &measurement->checks[index];
        json_put(all, check->name,
                 json_pack("{so so sb}", "value", json_real_or_null(check->value), "limit",
                           json_real_or_null(check->limit), "passed", check_passes(check)));
    }
    return all;
}

/* Apart from the checks, since samples depend on the ranks and the clock. */
static json_t *compared_json(const struct measurement *measurement)
{
    json_t *all = json_checked(json_object());
    for (int index = 0; index < measurement->check_count; index++)
        if (measurement->checks[index].compared >= 0)
            json_put(all, measurement->checks[index].name,
                     json_integer(measurement->checks[index].compared));
    return all;
}

static json_t *achieved_json(const struct plan *plan, const struct results *results)
{
    return json_pack("{sf sf sf sf ss}", "bytes_per_step", plan->bytes_per_step, "flops_per_step",
                     plan->flops_per_step, "gb_per_s", results->gb_per_s, "gflop_per_s",
                     results->gflop_per_s, "precision",
                     plan->single_precision ? "single" : "double");
}

static json_t *rank_rates_json(const struct results *results)
{
    json_t *all = json_checked(json_array());
    for (int rank = 0; rank < ranks_count(); rank++)
        json_push(all, json_real_or_null(results->rank_rates[rank]));
    return all;
}

static json_t *links_json(const struct results *results)
{
    json_t *all = json_checked(json_object());
    for (int kind = 0; kind < LINK_KINDS; kind++)
        json_put(all, links_kind_name(kind), json_integer(results->links[kind]));
    return all;
}

static json_t *timers_json(const struct results *results)
{
    json_t *all = json_checked(json_object());
    for (int timer = 0; timer < TIMER_COUNT; timer++) {
        const struct spread *spread = &results->timers[timer];
        json_put(
            all, timers_name(timer),
            json_pack("{sf sf sf}", "min", spread->min, "mean", spread->mean, "max", spread->max));
    }
    return all;
}

static json_t *writes_json(const struct writes *writes)
{
    return json_pack("{sI sI sI sf sf sf}", "count", (json_int_t)writes->count, "in_background",
                     (json_int_t)writes->in_background, "bytes", (json_int_t)writes->bytes,
                     "seconds", writes->seconds, "waited", writes->waited, "longest_stop",
                     writes->longest_stop);
}

/* The unit of a rate ends in /s. */
static json_t *energy_json(const struct run *run, const struct results *results)
{
    const char *unit = run->workload->rate_unit;
    if (isnan(results->joules))
        return json_null();
    return json_pack("{sf so so}", "joules", results->joules, "work_per_joule",
                     json_real_or_null(results->work_per_joule), "unit",
                     json_sprintf("%.*sJ", (int)strlen(unit) - 1, unit));
}

static json_t *devices_json(const struct placement *placement)
{
    json_t *all = json_checked(json_array());
    for (int rank = 0; rank < ranks_count(); rank++) {
        const struct binding *binding = &placement->bindings[rank];
        json_push(all, json_pack("{si ss ss ss sI si}", "rank", rank, "host", binding->host, "name",
                                 binding->device.name, "address", binding->device.address,
                                 "memory_bytes", (json_int_t)binding->device.total_bytes, "threads",
                                 binding->device.threads));
    }
    return all;
}

static json_t *build_json(void)
{
    return json_pack("{ss ss ss ss ss ss ss}", "version", BUILD_VERSION, "type", BUILD_TYPE,
                     "compiler", BUILD_COMPILER, "kernel_compiler", BUILD_KERNEL_COMPILER,
                     "architectures", BUILD_ARCHITECTURES, "mpi", ranks_library(), "hdf5",
                     store_library());
}

static json_t *results_json(const struct run *run, const struct results *results)
{
    json_t *all = json_checked(json_object());
    json_put(all, "format_version", json_integer(FORMAT_VERSION));
    json_put(all, "workload", json_string(run->workload->name));
    json_put(all, "backend", json_string(device_backend()));
    json_put(all, "ranks", json_integer(ranks_count()));
    json_put(all, "decomposition", vector_json(run->plan.dims, run->plan.ranks));
    json_put(all, "size", vector_json(run->plan.dims, run->plan.shape));
    json_put(all, "transport", json_string(mpi_path_name(transport_mpi_path())));
    json_put(all, "shared_staging", json_boolean(relay_is_open()));
    json_put(all, "links", links_json(results));
    json_put(all, "overlapped", json_boolean(overlap_is_on()));
    json_put(all, "host_waits", json_integer(results->host_waits));
    json_put(all, "first_step", json_integer(run->first_step));
    json_put(all, "step", json_integer(run->step));
    json_put(all, "time", json_real_or_null(run->workload->time(run->state)));
    json_put(all, "finished", json_boolean(results->status == STATUS_OK));
    json_put(all, "valid", json_boolean(results->status != STATUS_INVALID));
    json_put(all, "digest", json_string(results->digest.text));
    json_put(all, "rate",
             json_pack("{sf ss}", "value", results->rate, "unit", run->workload->rate_unit));
    json_put(all, "achieved", achieved_json(&run->plan, results));
    if (results->rank_rates)
        json_put(all, "rank_rates", rank_rates_json(results));
    if (run->workload->imbalance)
        json_put(all, "imbalance", json_real_or_null(run->workload->imbalance(run->state)));
    json_put(all, "observables", observables_json(&run->latest));
    json_put(all, "checks", checks_json(&run->latest));
    json_put(all, "compared", compared_json(&run->latest));
    json_put(all, "explanation",
             json_string(json_takes_text(run->latest.explanation) ? run->latest.explanation : ""));
    json_put(all, "energy", energy_json(run, results));
    json_put(all, "timers", timers_json(results));
    json_put(all, "writes", writes_json(&results->writes));
    json_put(all, "memory",
             json_pack("{sI sI}", "peak_device_bytes", (json_int_t)results->peak_device_bytes,
                       "peak_host_bytes", (json_int_t)results->peak_host_bytes));
    json_put(all, "input", input_to_json(run->input));
    json_put(all, "files", json_incref(run->sources));
    json_put(all, "history", json_incref(history_so_far(run)));
    json_put(all, "build", build_json());
    json_put(all, "devices", devices_json(&run->placement));
    per_rank_describe(run, results->records, all);
    return all;
}

/* Restarting a finished run takes no steps, and must not replace its timings with zeros. */
static bool is_written(const char *path, const json_t *results)
{
    static const char *const fields[] = {"step", "digest", "finished", "valid"};
    json_t *earlier = json_load_file(path, 0, NULL);
    bool same = true;
    for (int index = 0; index < LENGTH(fields); index++)
        same = same && json_equal(json_object_get(earlier, fields[index]),
                                  json_object_get(results, fields[index]));
    json_decref(earlier);
    return same;
}

void results_write(const struct run *run, const struct results *results)
{
    if (ranks_is_root()) {
        char *path = catalog_path(run->folder, (struct file){.kind = FILE_RESULTS});
        json_t *all = results_json(run, results);
        char *text = json_text(all, JSON_INDENT(2));
        text_append(&text, "\n");
        if (!is_written(path, all))
            folder_write(run->output, FILE_RESULTS, text);
        free(text);
        json_decref(all);
        free(path);
    }
    reduce_barrier();
}
