#include "run/per_rank.h"

#include "base/json.h"
#include "base/text.h"
#include "parallel/ranks.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

struct rank_record {
    double timers[TIMER_COUNT], compute[MOST_SPELLS];
    double share, write_seconds;
    struct exchanges exchanges;
    int64_t sent_bytes;
    struct metered metered;
    cpu_set_t cpus;
};

struct rank_record *per_rank_gather(const struct run *run)
{
    struct rank_record mine = {.share = run->workload->share(run->state),
                               .write_seconds = run->writes.own_seconds,
                               .exchanges = timers_exchanges(),
                               .sent_bytes = run->sent_bytes,
                               .metered = run->metered};
    for (int timer = 0; timer < TIMER_COUNT; timer++)
        mine.timers[timer] = timers_as_spread(timer);
    for (int index = 0; index < run->spells.count; index++)
        mine.compute[index] = run->spells.spell[index].compute;
    sched_getaffinity(0, sizeof mine.cpus, &mine.cpus);

    int count;
    return reduce_to_root(&mine, 1, sizeof mine, &count);
}

/* Ranks that share a GPU read one counter. */
static bool is_first_on_its_device(const struct binding bindings[], int rank)
{
    for (int other = bindings[rank].node; bindings[rank].sharing > 1 && other < rank; other++)
        if (bindings[other].node == bindings[rank].node &&
            strcmp(bindings[other].device.address, bindings[rank].device.address) == 0)
            return false;
    return true;
}

double per_rank_joules(const struct run *run, const struct rank_record *records)
{
    double joules = 0;
    for (int rank = 0; rank < ranks_count(); rank++)
        if (is_first_on_its_device(run->placement.bindings, rank))
            joules += records[rank].metered.joules;
    return joules;
}

static json_t *timers_json(const struct rank_record *record)
{
    json_t *all = json_checked(json_object());
    for (int timer = 0; timer < TIMER_COUNT; timer++)
        json_put(all, timers_name(timer), json_real(record->timers[timer]));
    return all;
}

static json_t *work_json(const struct rank_record *record)
{
    return json_real_or_null(record->share);
}

static json_t *write_json(const struct rank_record *record)
{
    return json_real(record->write_seconds);
}

static json_t *exchanges_json(const struct rank_record *record)
{
    return json_pack("{sI sI sf}", "count", (json_int_t)record->exchanges.count, "sent_bytes",
                     (json_int_t)record->sent_bytes, "median_seconds",
                     record->exchanges.median_seconds);
}

static json_t *sensors_json(const struct rank_record *record)
{
    const struct metered *metered = &record->metered;
    if (isnan(metered->joules) && isnan(metered->megahertz) && isnan(metered->most_celsius))
        return json_null();
    return json_pack("{so so so so s{so so so}}", "joules", json_real_or_null(metered->joules),
                     "megahertz", json_real_or_null(metered->megahertz), "least_megahertz",
                     json_real_or_null(metered->least_megahertz), "most_celsius",
                     json_real_or_null(metered->most_celsius), "throttled", "power",
                     json_real_or_null(metered->throttled[THROTTLE_POWER]), "heat",
                     json_real_or_null(metered->throttled[THROTTLE_HEAT]), "hardware",
                     json_real_or_null(metered->throttled[THROTTLE_HARDWARE]));
}

/* As taskset takes them: 0-3,8. */
static json_t *cpus_json(const struct rank_record *record)
{
    char *text = text_copy("");
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &record->cpus))
            continue;
        const int first = cpu;
        while (CPU_ISSET(cpu + 1, &record->cpus))
            cpu++;
        text_append(&text, "%s%d", *text ? "," : "", first);
        if (cpu > first)
            text_append(&text, "-%d", cpu);
    }
    json_t *cpus = json_string(text);
    free(text);
    return cpus;
}

static json_t *for_each_rank(const struct rank_record *records,
                             json_t *(*describe)(const struct rank_record *record))
{
    json_t *all = json_checked(json_array());
    for (int rank = 0; rank < ranks_count(); rank++)
        json_push(all, describe(&records[rank]));
    return all;
}

static json_t *spells_json(const struct spells *spells, const struct rank_record *records)
{
    json_t *all = json_checked(json_array());
    for (int index = 0; index < spells->count; index++) {
        json_t *compute = json_checked(json_array());
        for (int rank = 0; rank < ranks_count(); rank++)
            json_push(compute, json_real(records[rank].compute[index]));
        json_push(all, json_pack("{sI sf so}", "steps", (json_int_t)spells->spell[index].steps,
                                 "seconds", spells->spell[index].seconds, "compute", compute));
    }
    return all;
}

static json_t *job_json(const struct options *options, const struct rank_record *records)
{
    char started[32];
    struct tm parts;
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&options->started, &parts));
    json_t *command = json_checked(json_array());
    for (char **word = options->command; *word; word++)
        json_push(command, json_text_or_null(*word));
    return json_pack("{ss so so so}", "started", started, "command", command, "slurm_job_id",
                     json_text_or_null(getenv("SLURM_JOB_ID")), "cpus",
                     for_each_rank(records, cpus_json));
}

void per_rank_describe(const struct run *run, const struct rank_record *records, json_t *results)
{
    json_put(results, "job", job_json(run->options, records));
    json_put(results, "rank_timers", for_each_rank(records, timers_json));
    json_put(results, "rank_work", for_each_rank(records, work_json));
    json_put(results, "rank_exchanges", for_each_rank(records, exchanges_json));
    json_put(results, "rank_write_seconds", for_each_rank(records, write_json));
    json_put(results, "rank_sensors", for_each_rank(records, sensors_json));
    json_put(results, "spells", spells_json(&run->spells, records));
}
