#include "run/probe.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "build_info.h"
#include "io/folder.h"
#include "parallel/links.h"
#include "parallel/ranks.h"
#include "parallel/relay.h"
#include "parallel/timers.h"
#include "run/ceilings.h"
#include "run/keys.h"
#include "run/outliers.h"
#include "run/survey_report.h"

#include <stdlib.h>
#include <string.h>

/* Fields may be added without raising it. */
enum { FORMAT_VERSION = 1 };

static const struct column {
    const char *link; /* NULL for a figure of the device */
    const char *field, *heading, *unit;
    bool latency;
} COLUMNS[CEILINGS] = {
    {NULL, "copy_gb_per_s", "copy", "GB/s", false},
    {NULL, "fp64_gflop_per_s", "FP64", "GFlop/s", false},
    {NULL, "fp32_gflop_per_s", "FP32", "GFlop/s", false},
    {NULL, "host_to_device_gb_per_s", "to dev", "GB/s", false},
    {NULL, "device_to_host_gb_per_s", "to host", "GB/s", false},
    {"staged", "latency_s", "staged", "us", true},
    {"staged", "gb_per_s", "staged", "GB/s", false},
    {"gpu_aware", "latency_s", "aware", "us", true},
    {"gpu_aware", "gb_per_s", "aware", "GB/s", false},
};

struct probe {
    struct placement placement;
    struct ceilings *ranks;
    double typical[CEILINGS][2]; /* by leaves_node() */
    json_t *transports;
};

/* A link is compared with those of its kind: within a node, or between two. */
static bool leaves_node(const struct probe *probe, int rank, int ceiling)
{
    const struct binding *bindings = probe->placement.bindings;
    return COLUMNS[ceiling].link &&
           strcmp(bindings[rank].host, bindings[(rank + 1) % ranks_count()].host) != 0;
}

static void find_typical(struct probe *probe)
{
    double *rates = memory_alloc(ranks_count(), sizeof *rates);
    for (int ceiling = 0; ceiling < CEILINGS; ceiling++)
        for (int leaves = 0; leaves < 2; leaves++) {
            for (int rank = 0; rank < ranks_count(); rank++)
                rates[rank] = leaves_node(probe, rank, ceiling) == leaves
                                  ? probe->ranks[rank].rate[ceiling]
                                  : 0;
            probe->typical[ceiling][leaves] = outliers_typical(rates, ranks_count());
        }
    free(rates);
}

static bool is_slow(const struct probe *probe, int rank, int ceiling)
{
    return outliers_is_slow(probe->ranks[rank].rate[ceiling],
                            probe->typical[ceiling][leaves_node(probe, rank, ceiling)],
                            COLUMNS[ceiling].link ? LINK_TOLERANCE : OUTLIERS_TOLERANCE);
}

/* In the unit of its JSON field. */
static double figure(const struct probe *probe, int rank, int ceiling)
{
    const double rate = probe->ranks[rank].rate[ceiling];
    return COLUMNS[ceiling].latency ? 1 / rate : 1e-9 * rate;
}

static void print_table(const struct probe *probe)
{
    printf("%4s", "Rank");
    for (int ceiling = 0; ceiling < CEILINGS; ceiling++)
        printf(" %8s ", COLUMNS[ceiling].heading);
    printf(" Host and device\n%4s", "");
    for (int ceiling = 0; ceiling < CEILINGS; ceiling++)
        printf(" %8s ", COLUMNS[ceiling].unit);
    printf("\n");

    int slow = 0;
    for (int rank = 0; rank < ranks_count(); rank++) {
        printf("%4d", rank);
        for (int ceiling = 0; ceiling < CEILINGS; ceiling++) {
            if (probe->ranks[rank].rate[ceiling] > 0)
                printf(" %8.1f",
                       figure(probe, rank, ceiling) * (COLUMNS[ceiling].latency ? 1e6 : 1));
            else
                printf(" %8s", "-");
            putchar(is_slow(probe, rank, ceiling) ? '*' : ' ');
            slow += is_slow(probe, rank, ceiling);
        }
        const struct binding *binding = &probe->placement.bindings[rank];
        printf(" %s, %s\n", binding->host, binding->device.name);
    }
    printf("\nA link goes to the next rank: staged through the host, or by GPU-aware MPI.\n");
    printf("Outliers: %d (* is %.0f%% slower than the median, or for a link %.0f%%)\n", slow,
           100 * OUTLIERS_TOLERANCE, 100 * LINK_TOLERANCE);
}

static json_t *rank_json(const struct probe *probe, int rank)
{
    const struct binding *binding = &probe->placement.bindings[rank];
    json_t *all = json_checked(
        json_pack("{si ss ss ss sI}", "rank", rank, "host", binding->host, "device",
                  binding->device.name, "address", binding->device.address, "free_bytes",
                  (json_int_t)(binding->device.free_bytes / binding->sharing)));
    json_t *links = json_checked(json_object()), *outliers = json_checked(json_array());
    for (int ceiling = 0; ceiling < CEILINGS; ceiling++) {
        const struct column *column = &COLUMNS[ceiling];
        if (probe->ranks[rank].rate[ceiling] == 0)
            continue;
        if (column->link && !json_object_get(links, column->link))
            json_put(links, column->link, json_object());
        json_put(column->link ? json_object_get(links, column->link) : all, column->field,
                 json_real_or_null(figure(probe, rank, ceiling)));
        if (is_slow(probe, rank, ceiling))
            json_push(outliers, column->link ? json_sprintf("%s.%s", column->link, column->field)
                                             : json_string(column->field));
    }
    json_put(all, "links", links);
    json_put(all, "outliers", outliers);
    return all;
}

static void write_json(const struct probe *probe, struct folder *folder)
{
    json_t *ranks = json_checked(json_array());
    for (int rank = 0; rank < ranks_count(); rank++)
        json_push(ranks, rank_json(probe, rank));
    json_t *all =
        json_checked(json_pack("{si ss so sO}", "format_version", FORMAT_VERSION, "backend",
                               device_backend(), "ranks", ranks, "transports", probe->transports));
    const struct file file = {.kind = FILE_PROBE};
    char *path = catalog_path(folder_path(folder), file), *text = json_text(all, JSON_INDENT(2));
    text_append(&text, "\n");
    folder_set_aside(folder, &file, 1, "a new probe.json takes its place");
    folder_write(folder, FILE_PROBE, text);
    printf("Written to %s\n", path);
    free(text);
    free(path);
    json_decref(all);
}

static struct input *read_input(const struct options *options, struct settings *settings)
{
    for (int index = 0; index < options->override_count; index++)
        settings_override(settings, options->overrides[index]);
    struct input *input = input_create(settings);
    input_add_keys(input, job_keys);
    for (int index = 0; index < settings->count; index++) {
        const char *name = settings->items[index].name;
        if (strcmp(name, "output.directory") != 0 && strcmp(name, "parallel.gpu_aware") != 0 &&
            strcmp(name, "parallel.shared_staging") != 0 &&
            strcmp(name, "parallel.transport") != 0 && strcmp(name, "parallel.delay") != 0)
            input_refuse(input, name,
                         "does not go with --probe, which takes output.directory, and of "
                         "[parallel] transport, gpu_aware, shared_staging and delay.");
    }
    if (!input_given(input, "output.directory"))
        input_resolve_text(input, "output.directory", "out/probe");
    return input;
}

static json_t *survey_transports(const struct input *input, const struct placement *placement)
{
    json_t *all = json_checked(json_object());
    for (int kind = LINK_PEER; ranks_count() > 1 && kind < LINK_KINDS; kind++) {
        struct survey mine;
        if (!survey_take(input, placement, kind, &mine))
            continue;
        struct survey *surveys = reduce_gather(&mine, sizeof mine);
        if (ranks_is_root())
            json_put(all, links_kind_name(kind), survey_describe(surveys, placement));
        free(surveys);
    }
    return all;
}

void probe_main(const struct options *options)
{
    timers_start();
    struct settings settings = {.path = "--probe"};
    struct input *input = read_input(options, &settings);
    struct probe probe = {.placement = placement_create()};
    const enum mpi_path path = mpi_path_choose(input, &probe.placement);
    struct folder *folder =
        folder_open(input_get(input, "output.directory")->text,
                    &(struct claim){.writes = FILE_BIT(FILE_PROBE), .from = FOLDER_NO_STEP});
    if (ranks_is_root())
        printf("miniapp %s, %s back end\n\n", BUILD_VERSION, device_backend());

    if ((device_is_gpu() || path == MPI_PATH_STAGED) &&
        mpi_path_wants_relay(input, &probe.placement))
        relay_open();
    const struct ceilings mine = ceilings_measure(&probe.placement, path);
    relay_close();
    probe.transports = survey_transports(input, &probe.placement);
    probe.ranks = reduce_gather(&mine, sizeof mine);
    if (ranks_is_root()) {
        find_typical(&probe);
        print_table(&probe);
        survey_print(probe.transports, &probe.placement);
        write_json(&probe, folder);
    }
    reduce_barrier();

    folder_close(folder);
    json_decref(probe.transports);
    free(probe.ranks);
    placement_destroy(&probe.placement);
    input_destroy(input);
    settings_destroy(&settings);
    timers_stop();
}
