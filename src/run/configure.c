#include "run/configure.h"

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "parallel/hints.h"
#include "parallel/ranks.h"
#include "run/keys.h"
#include "run/sources.h"

#include <stdlib.h>
#include <string.h>

static char *default_folder(const struct options *options)
{
    const char *path = options->input_path ? options->input_path : options->restart;
    const char *name = basename(path), *dot = strrchr(name, '.');
    const int stem = (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name));
    char *folder = options->input_path ? text_format("out/%.*s", stem, name) : file_folder(path);
    if (!json_takes_text(folder))
        fail(STATUS_BAD_INPUT, "the name of %s is not UTF-8. Rename it, or set output.directory.",
             path);
    return folder;
}

struct job configure_job(const struct options *options, const struct asked *asked)
{
    struct settings settings = inherit_settings(asked, &(struct checkpoint){0});
    struct input *input = input_create(&settings);
    input_add_keys(input, job_keys);
    const char *given = input_get(input, "output.directory")->text;
    struct job job = {given ? text_copy(given) : default_folder(options),
                      input_real(input, "run.stall_timeout")};
    if (options->each)
        text_append(&job.folder, "/rank-%d", ranks_self_in_launch());
    input_destroy(input);
    settings_destroy(&settings);
    return job;
}

static void resolve_end(struct run *run)
{
    struct input *input = run->input;
    if (!input_given(input, "run.end_time") && !input_given(input, "run.steps"))
        input_resolve_number(input, "run.steps", (double)run->workload->default_steps);
}

/* After the workload, which may know a better default. */
static void read_end(struct run *run)
{
    const struct input *input = run->input;
    const bool timed = input_given(input, "run.end_time");
    run->end_time = timed ? input_real(input, "run.end_time") : INFINITY;
    run->last_step =
        value_is_set(input_get(input, "run.steps")) ? input_integer(input, "run.steps") : INT64_MAX;
}

static void choose_workload(struct run *run, const struct asked *asked,
                            const struct checkpoint *restart)
{
    run->settings = inherit_settings(asked, restart);
    run->input = input_create(&run->settings);
    if (restart->store)
        input_go_on_from(run->input,
                         (struct earlier){store_path(restart->store), restart->made.input,
                                          json_object_get(restart->made.settings, "given")});
    input_add_keys(run->input, problem_keys);
    run->workload = workload_named(input_get(run->input, "run.workload")->text, run->input);
    input_resolve_text(run->input, "run.workload", run->workload->name);
}

/* A restart must know which files have changed before the workload reads them. A new run hashes
 * only what the workload has accepted, so that it refuses a huge wrong file at once. */
static void configure_workload(struct run *run, const struct checkpoint *restart)
{
    struct input *input = run->input;
    input_add_keys(input, job_keys);
    input_add_keys(input, run->workload->keys);
    input_refuse_unknown(input);
    input_resolve_text(input, "output.directory", run->folder);
    resolve_end(run);
    const char *hints = input_get(input, "output.hints")->text;
    if (hints && !hints_are_sound(hints))
        input_refuse(input, "output.hints",
                     "is not a list of NAME=VALUE. Write, for example, striping_factor=8 "
                     "striping_unit=4194304.");
    if (restart->store) {
        run->sources = sources_describe(input);
        sources_compare(run, restart);
    }
    run->state = run->workload->configure(input, restart);
    read_end(run);
    if (!restart->store)
        run->sources = sources_describe(input);

    const char *key;
    json_t *source;
    void *next;
    json_object_foreach_safe (run->sources, next, key, source)
        if (!input_given(input, key))
            json_object_del(run->sources, key);
}

void configure_on_trial(struct run *run, const struct asked *asked,
                        const struct checkpoint *restart)
{
    choose_workload(run, asked, restart);
    configure_workload(run, restart);
}

static void refuse_changes(const struct run *run, const struct asked *asked,
                           const struct checkpoint *restart)
{
    inherit_refuse_stranger(run, asked, restart);
    input_refuse_fixed_changes(run->input);
}

void configure_run(struct run *run, const struct asked *asked, const struct checkpoint *restart)
{
    choose_workload(run, asked, restart);
    refuse_changes(run, asked, restart);
    configure_workload(run, restart);
    refuse_changes(run, asked, restart);
    if (restart->store && run->workload->vet_changes)
        run->workload->vet_changes(run->state, restart);
    if (!run->workload->reseeds)
        input_refuse_change(run->input, "run.seed");
}

void configure_release(struct run *run)
{
    run->workload->destroy(run->state);
    json_decref(run->sources);
    input_destroy(run->input);
    settings_destroy(&run->settings);
}
