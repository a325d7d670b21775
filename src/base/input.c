#include "base/input_private.h"

#include "base/json.h"
#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct input *input_create(const struct settings *settings)
{
    struct input *input = memory_alloc(1, sizeof *input);
    input->settings = settings;
    input->sections = json_checked(json_object());
    return input;
}

void input_destroy(struct input *input)
{
    for (int index = 0; index < input->count; index++) {
        free(input->entries[index].name);
        free(input->entries[index].value.text);
        free(input->entries[index].before.text);
    }
    lookup_destroy(input->by_name);
    json_decref(input->sections);
    json_decref(input->earlier.values);
    json_decref(input->earlier.given);
    free((char *)input->earlier.path);
    free(input->entries);
    free(input);
}

/* Whether a section is [kind.something]. `kind` ends at its first dot. */
static bool is_of_kind(const char *section, const char *kind)
{
    const size_t length = strcspn(kind, ".");
    return strncmp(section, kind, length) == 0 && section[length] == '.' && section[length + 1];
}

/* What comes before the first dot. */
static struct label kind_part(const char *name)
{
    struct label kind;
    snprintf(kind.text, sizeof kind.text, "%.*s", (int)strcspn(name, "."), name);
    return kind;
}

const char *input_section(const struct input *input, const char *kind, int index)
{
    const json_t *sections = json_object_get(input->sections, kind_part(kind).text);
    return json_string_value(json_array_get(sections, (size_t)index));
}

char *input_section_name(const struct input *input, const char *section)
{
    const struct setting *first = settings_first_in(input->settings, section);
    return text_copy(strchr(input_section_part(first->written).text, '.') + 1);
}

static void list_sections(struct input *input, const char *kind)
{
    if (json_object_get(input->sections, kind))
        return;
    json_t *sections = json_array();
    json_put(input->sections, kind, sections);
    for (int index = 0; index < input->settings->count; index++) {
        const struct setting *setting = &input->settings->items[index];
        const struct label section = input_section_part(setting->name);
        if (is_of_kind(section.text, kind) &&
            setting == settings_first_in(input->settings, section.text))
            json_push(sections, json_string(section.text));
    }
}

static struct entry *add_entry(struct input *input, const struct key *key, const char *section)
{
    input->entries = memory_grow(input->entries, input->count, sizeof *input->entries);
    struct entry *entry = &input->entries[input->count];
    *entry = (struct entry){.name = text_format("%s.%s", section, input_key_part(key->name)),
                            .key = key};
    lookup_add(&input->by_name, entry->name, input->count++);
    return entry;
}

static void add_key(struct input *input, const struct key *key, const char *section)
{
    struct entry *entry = add_entry(input, key, section);
    const struct setting *setting = settings_find(input->settings, entry->name);
    const char *text = setting ? setting->text : key->fallback;
    const char *problem =
        text ? key_parse(key, text, setting ? setting->folder : ".", &entry->value) : NULL;
    if (problem)
        input_refuse(input, entry->name, "%s", problem);
    input_recall(input, entry);
}

/* So that dropping one of a checkpoint's sections is a change like any other. */
static void add_gone_keys(struct input *input, const struct key *key)
{
    const char *section;
    json_t *values;
    json_object_foreach (input->earlier.values, section, values)
        if (is_of_kind(section, key->name) && !settings_first_in(input->settings, section)) {
            struct entry *entry = add_entry(input, key, section);
            entry->gone = true;
            input_recall(input, entry);
        }
}

void input_add_keys(struct input *input, const struct key *keys)
{
    for (const struct key *key = keys; key->name; key++) {
        if (!key_is_for_named_sections(key)) {
            add_key(input, key, input_section_part(key->name).text);
            continue;
        }
        list_sections(input, kind_part(key->name).text);
        for (int index = 0; input_section(input, key->name, index); index++)
            add_key(input, key, input_section(input, key->name, index));
        add_gone_keys(input, key);
    }
}

/* The key's own name counts most, so that a right key in a wrong section finds its home. NULL if
 * none is near. */
static const char *nearest_key(const struct input *input, const char *name)
{
    const char *nearest = NULL, *typed = input_key_part(name);
    const int length = (int)strlen(typed);
    int least = INT_MAX;
    for (int index = 0; index < input->count; index++) {
        const char *known = input->entries[index].name;
        const bool related =
            length > 2 && (strstr(known, typed) || strstr(typed, input_key_part(known)));
        const int letters = text_distance(typed, input_key_part(known));
        const int distance =
            (related && letters > 2 ? 9 : 4 * letters) +
            text_distance(input_section_part(name).text, input_section_part(known).text);
        if (distance < least && (related || letters <= (length + 1) / 3)) {
            least = distance;
            nearest = known;
        }
    }
    return nearest;
}

void input_refuse_unknown(const struct input *input)
{
    for (int index = 0; index < input->settings->count; index++) {
        const char *name = input->settings->items[index].name;
        if (lookup_find(input->by_name, name) >= 0)
            continue;
        const char *nearest = nearest_key(input, name);
        if (!nearest)
            input_refuse(input, name, "is an unknown key. --help lists the keys.");
        input_refuse(input, name, "is an unknown key. Did you mean [%s] %s? --help lists the keys.",
                     input_section_part(nearest).text, input_key_part(nearest));
    }
}

const char *input_path_key(const struct input *input, int index)
{
    for (const struct entry *entry = input->entries; entry < input->entries + input->count; entry++)
        if (entry->key->type == KEY_PATH && entry->value.text && index-- == 0)
            return entry->name;
    return NULL;
}

const char *input_key_in(const struct input *input, const char *section, const char *key)
{
    char *name = text_format("%s.%s", section, key);
    const char *lasting = input_entry(input, name)->name;
    free(name);
    return lasting;
}

static void set_value(struct entry *entry, const struct value *value)
{
    const struct value copy = value_copy(value);
    free(entry->value.text);
    entry->value = copy;
}

static bool is_meant(const struct input *input, const char *name, const char *cause)
{
    return input_is_new(input, name) && input_origin(input, name) >= input_origin(input, cause);
}

void input_warn_idle(const struct input *input, const char *name, const char *cause,
                     const char *reason)
{
    if (is_meant(input, name, cause))
        warn("%s: [%s] %s has no effect: %s.", settings_find(input->settings, name)->place,
             input_section_part(name).text, input_key_part(name), reason);
}

void input_exclude(struct input *input, const char *name, const char *cause, const char *reason)
{
    if (is_meant(input, name, cause))
        input_refuse(input, name, "would have no effect: %s. Remove it.", reason);
    set_value(input_entry(input, name), &(struct value){0});
    input_entry(input, name)->excluded = true;
}

void input_resolve(struct input *input, const char *name, const struct value *value)
{
    struct entry *entry = input_entry(input, name);
    const bool keeps = input_keeps_default(input, name);
    entry->held = keeps && !value_equals(value, &entry->before);
    set_value(entry, keeps ? &entry->before : value);
}

void input_resolve_text(struct input *input, const char *name, const char *text)
{
    input_resolve(input, name, &(struct value){.text = (char *)text});
}

void input_resolve_number(struct input *input, const char *name, double number)
{
    struct value value = {.count = !isnan(number), .real = {number}};
    if (input_entry(input, name)->key->type == KEY_INTEGER)
        value.integer[0] = (int64_t)number;
    input_resolve(input, name, &value);
}

json_t *input_to_json(const struct input *input)
{
    json_t *all = json_checked(json_object());
    for (const struct entry *entry = input->entries; entry < input->entries + input->count;
         entry++) {
        const char *name = entry->name;
        const struct label section = input_section_part(name);
        if (entry->gone)
            continue;
        if (!json_object_get(all, section.text))
            json_put(all, section.text, json_object());
        json_put(json_object_get(all, section.text), input_key_part(name),
                 key_to_json(entry->key, &entry->value));
    }
    return all;
}
