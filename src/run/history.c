#include "run/history.h"

#include "base/json.h"
#include "base/memory.h"
#include "build_info.h"
#include "parallel/ranks.h"
#include "run/sources.h"

/* Where the job began: the changes of later jobs count from here. */
static json_t *settings_json(const struct settings *settings)
{
    json_t *all = json_checked(json_object());
    for (int index = 0; index < settings->count; index++)
        json_put(all, settings->items[index].written, json_string(settings->items[index].text));
    return all;
}

static json_t *set_aside_json(const struct run *run)
{
    json_t *all = json_checked(json_object());
    const char *key;
    for (int index = 0; (key = sources_key(run->input, index)); index++) {
        const char *moved_to = folder_new_path(run->output, input_get(run->input, key)->text);
        if (moved_to)
            json_put(all, key, json_string(moved_to));
    }
    return all;
}

static const char *parent_of(const struct run *run, const struct checkpoint *restart)
{
    const char *path = restart->store ? store_path(restart->store) : NULL;
    return path && folder_new_path(run->output, path) ? folder_new_path(run->output, path) : path;
}

json_t *history_begin(const struct run *run, const struct checkpoint *restart)
{
    json_t *history =
        json_checked(restart->made.history ? json_deep_copy(restart->made.history) : json_array());
    json_t *job = json_checked(json_object());
    json_put(job, "first_step", json_integer(run->first_step));
    json_put(job, "step", json_integer(run->step));
    json_put(job, "ranks", json_integer(ranks_count()));
    json_put(job, "build",
             json_pack("{ss ss}", "version", BUILD_VERSION, "backend", device_backend()));
    json_put(job, "input_file", json_text_or_null(run->options->input_path));
    json_put(job, "parent", json_text_or_null(parent_of(run, restart)));
    if (json_array_size(history) == 0)
        json_put(job, "settings", settings_json(&run->settings));
    json_put(job, "changes", input_changes(run->input));
    json_put(job, "problem_changed", json_boolean(input_problem_changed(run->input)));
    json_put(job, "set_aside", set_aside_json(run));
    json_push(history, job);
    return history;
}

json_t *history_so_far(const struct run *run)
{
    json_put(json_array_get(run->history, json_array_size(run->history) - 1), "step",
             json_integer(run->step));
    return run->history;
}

int64_t *history_turning_points(const struct run *run, int *count)
{
    int64_t *steps = memory_alloc((int64_t)json_array_size(run->history), sizeof *steps);
    size_t index;
    json_t *job;
    *count = 0;
    json_array_foreach (run->history, index, job)
        if (json_is_true(json_object_get(job, "problem_changed")))
            steps[(*count)++] = json_integer_value(json_object_get(job, "first_step"));
    return steps;
}
