#include "run/inherit.h"

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "run/keys.h"
#include "run/sources.h"
#include "run/whereabouts.h"

#include <stdlib.h>
#include <string.h>

static json_t *recorded(const struct checkpoint *restart, const char *part)
{
    return json_object_get(restart->made.settings, part);
}

/* Changed, added or removed in the input file since the checkpoint. */
static bool is_edited(const struct asked *asked, const struct checkpoint *restart,
                      const struct key *key, const char *name)
{
    const struct setting *now = settings_find(&asked->file, name);
    return asked->file.path && !key_means_the_same(key, now ? now->text : NULL,
                                                   json_text_at(recorded(restart, "file"), name));
}

/* A named section that the file no longer has goes whole, whatever gave its other keys. */
static bool is_dropped(const struct asked *asked, const struct checkpoint *restart,
                       const char *name)
{
    char *section = text_format("%.*s", (int)(strrchr(name, '.') - name), name);
    const size_t length = strlen(section);
    const bool absent = asked->file.path && !settings_first_in(&asked->file, section);
    bool was_there = false;
    const char *said;
    json_t *text;
    json_object_foreach (absent ? recorded(restart, "file") : NULL, said, text)
        was_there = was_there ||
                    (strncmp(said, section, length) == 0 && strrchr(said, '.') == said + length);
    free(section);
    return was_there;
}

static bool came_from_file(const json_t *earlier)
{
    return earlier && strcmp(json_text_at(earlier, "origin"), ORIGIN_NAME_FILE) == 0;
}

/* Whether a setting of the checkpoint goes before the input file and the default. One that the file
 * still gives is left to the file, where a message can point to it. */
static bool stands(const struct asked *asked, const struct checkpoint *restart, const char *name)
{
    const struct key *key = keys_find(name);
    if (!key)
        return true; /* to be refused by name */
    if (key->scope == SCOPE_JOB)
        return !asked->file.path &&
               (strcmp(name, "run.steps") == 0 || strcmp(name, "run.end_time") == 0);
    if (key_is_for_named_sections(key) && is_dropped(asked, restart, name))
        return false;
    return !is_edited(asked, restart, key, name) &&
           !(asked->file.path && came_from_file(json_object_get(recorded(restart, "given"), name)));
}

static void put_all(struct settings *settings, const struct settings *more)
{
    for (int index = 0; index < more->count; index++)
        settings_put(settings, &more->items[index]);
}

static void put_inherited(struct settings *settings, const struct checkpoint *restart,
                          const char *name, const json_t *earlier)
{
    const json_t *source = json_object_get(earlier, "source");
    char *place = text_copy(store_path(restart->store)), *folder = file_folder(place);
    char *text =
        source ? whereabouts_find(source, folder) : text_copy(json_text_at(earlier, "text"));
    settings_put(settings, &(struct setting){(char *)name, (char *)json_text_at(earlier, "written"),
                                             text, place, ".", ORIGIN_CHECKPOINT});
    free(text);
    free(folder);
    free(place);
}

struct settings inherit_settings(const struct asked *asked, const struct checkpoint *restart)
{
    struct settings settings = {.path = asked->file.path ? asked->file.path : "the checkpoint"};
    put_all(&settings, &asked->file);
    const char *name;
    json_t *earlier;
    json_object_foreach (recorded(restart, "given"), name, earlier)
        if (stands(asked, restart, name))
            put_inherited(&settings, restart, name, earlier);
    put_all(&settings, &asked->command_line);
    return settings;
}

/* A key of the problem that this input and command line, by themselves, give another value than the
 * checkpoint has; or NULL. `changes` owns the name, or the run does. */
static const char *find_difference(const struct run *run, const struct asked *asked,
                                   json_t *changes)
{
    const char *name;
    json_t *change;
    json_object_foreach (changes, name, change)
        if (keys_find(name)->scope == SCOPE_PROBLEM)
            return name;
    for (int index = 0; index < run->settings.count; index++) {
        const struct setting *kept = &run->settings.items[index];
        const struct setting *own = settings_find(&asked->file, kept->name);
        const struct key *key = keys_find(kept->name);
        if (kept->origin == ORIGIN_CHECKPOINT && key && key->scope == SCOPE_PROBLEM &&
            !key_means_the_same(key, kept->text, own ? own->text : key->fallback))
            return kept->name;
    }
    return NULL;
}

static bool is_problem_edited(const struct asked *asked, const struct checkpoint *restart,
                              const char *name)
{
    const struct key *key = keys_find(name);
    return key && key->scope == SCOPE_PROBLEM && is_edited(asked, restart, key, name);
}

/* The file that wrote the checkpoint is gone, and this one describes the same problem. */
static bool is_renamed(const struct asked *asked, const struct checkpoint *restart, const char *was)
{
    bool same = was && !reduce_any(ranks_is_root() && file_exists(was));
    const char *name;
    json_t *text;
    json_object_foreach (recorded(restart, "file"), name, text)
        same = same && !is_problem_edited(asked, restart, name);
    for (int index = 0; index < asked->file.count; index++)
        same = same && !is_problem_edited(asked, restart, asked->file.items[index].name);
    return same;
}

void inherit_refuse_stranger(const struct run *run, const struct asked *asked,
                             const struct checkpoint *restart)
{
    const json_t *writer = recorded(restart, "input_file");
    const char *was = json_text_at(writer, "absolute");
    if (!writer || !options_restart_is_auto(run->options) ||
        whereabouts_match(writer, run->folder, asked->file.path) || is_renamed(asked, restart, was))
        return;
    json_t *changes = input_changes(run->input);
    const char *name = find_difference(run, asked, changes);
    if (name)
        fail(STATUS_BAD_INPUT,
             "%s was written from %s, and %s is another input with another %s. Give it an "
             "output.directory of its own. To go on from that state on purpose, name the "
             "checkpoint after --restart.",
             store_path(restart->store), was ? was : "another file", asked->file.path, name);
    json_decref(changes);
}

/* A value that was overruled has never been checked. */
static json_t *texts_of(const struct settings *file)
{
    json_t *texts = json_checked(json_object());
    for (const struct setting *at = file->items; at < file->items + file->count; at++)
        json_put(texts, at->name, json_string(json_takes_text(at->text) ? at->text : "?"));
    return texts;
}

static const char *origin_name(const struct setting *setting, const json_t *earlier)
{
    if (setting->origin == ORIGIN_COMMAND_LINE)
        return ORIGIN_NAME_COMMAND_LINE;
    return setting->origin == ORIGIN_FILE || came_from_file(earlier) ? ORIGIN_NAME_FILE
                                                                     : ORIGIN_NAME_EARLIER;
}

json_t *inherit_record(const struct run *run, const struct asked *asked,
                       const struct checkpoint *restart)
{
    json_t *given = json_checked(json_object());
    for (int index = 0; index < run->settings.count; index++) {
        const struct setting *setting = &run->settings.items[index];
        const json_t *earlier = json_object_get(recorded(restart, "given"), setting->name);
        /* An inherited path is spelled as it was found, not as it was written. */
        const char *text =
            setting->origin == ORIGIN_CHECKPOINT ? json_text_at(earlier, "text") : setting->text;
        json_put(given, setting->name,
                 json_pack("{ss ss ss so*}", "written", setting->written, "text", text, "origin",
                           origin_name(setting, earlier), "source",
                           sources_record(run, setting->name, json_object_get(earlier, "source"))));
    }
    if (!asked->file.path)
        return json_checked(json_pack("{sO* sO* so}", "input_file", recorded(restart, "input_file"),
                                      "file", recorded(restart, "file"), "given", given));
    return json_checked(json_pack("{so so so}", "input_file",
                                  whereabouts_record(asked->file.path, run->folder), "file",
                                  texts_of(&asked->file), "given", given));
}
