#include "run/format1.h"

#include "base/json.h"
#include "base/text.h"
#include "run/configure.h"
#include "run/keys.h"

#include <stdlib.h>
#include <string.h>

/* As a user would write it. */
static char *text_of(const json_t *value)
{
    if (json_is_string(value))
        return text_copy(json_string_value(value));
    char *text = json_text(value, JSON_COMPACT), *kept = text;
    for (const char *at = text; *at; at++)
        if (!strchr("[]", *at))
            *kept++ = (char)(*at == ',' ? ' ' : *at);
    *kept = '\0';
    return text;
}

/* Sort the values into those that were given for certain, and those that may have followed. A
 * section exists by its settings, so in a named one even a value that equals its default counts. */
static void sort_values(const json_t *input, json_t *given, json_t *doubtful)
{
    const char *section, *part;
    json_t *values, *value;
    json_object_foreach ((json_t *)input, section, values) {
        bool empty = true;
        json_object_foreach (values, part, value) {
            char *name = text_format("%s.%s", section, part), *text = text_of(value);
            const struct key *key = keys_find(name);
            if (key && !json_is_null(value) &&
                (!key_means_the_same(key, text, key->fallback) ||
                 (empty && key_is_for_named_sections(key)))) {
                json_put(key->follows ? doubtful : given, name,
                         json_pack("{ss ss ss}", "written", name, "text", text, "origin",
                                   ORIGIN_NAME_EARLIER));
                empty = false;
            }
            free(text);
            free(name);
        }
    }
}

/* The files may be elsewhere by now. */
static void take_paths(struct settings *paths, const struct settings *from, const json_t *given)
{
    for (const struct setting *at = from->items; at < from->items + from->count; at++)
        if (json_object_get(given, at->name) && keys_find(at->name)->type == KEY_PATH)
            settings_put(paths, at);
}

json_t *format1_settings(const struct run *run, const struct asked *asked,
                         const struct checkpoint *restart)
{
    json_t *given = json_checked(json_object()), *doubtful = json_checked(json_object());
    sort_values(restart->made.input, given, doubtful);
    struct checkpoint as_written = *restart;
    as_written.made.settings = json_checked(json_pack("{so}", "given", given));

    struct asked paths = {0};
    take_paths(&paths.command_line, &asked->file, given);
    take_paths(&paths.command_line, &asked->command_line, given);
    struct run trial = {.options = run->options, .folder = run->folder};
    configure_on_trial(&trial, &paths, &as_written);

    const char *name;
    json_t *setting;
    json_object_foreach (doubtful, name, setting)
        if (!input_came_out_as_before(trial.input, name))
            json_put(given, name, json_incref(setting));
    configure_release(&trial);
    settings_destroy(&paths.command_line);
    json_decref(doubtful);
    return as_written.made.settings;
}
