#include "base/input.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    char *name;
    const struct key *key;
    struct value value;
    bool excluded;
};

struct input {
    const struct settings *settings;
    struct entry *entries;
    int count;
    struct lookup by_name;
    json_t *sections; /* {kind: [kind.something, ...]}, for the kinds that the tables have */
};

static const char *key_part(const char *name)
{
    return strrchr(name, '.') + 1;
}

static struct label section_part(const char *name)
{
    struct label section;
    snprintf(section.text, sizeof section.text, "%.*s", (int)(key_part(name) - 1 - name), name);
    return section;
}

static struct entry *find(const struct input *input, const char *name)
{
    const int index = lookup_find(input->by_name, name);
    return index < 0 ? NULL : &input->entries[index];
}

static struct entry *entry_of(const struct input *input, const char *name)
{
    struct entry *entry = find(input, name);
    if (!entry)
        fail(STATUS_FAILED, "internal error: no table has the key %s", name);
    return entry;
}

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
    }
    lookup_destroy(input->by_name);
    json_decref(input->sections);
    free(input->entries);
    free(input);
}

static bool is_for_named_sections(const struct key *key)
{
    return strchr(key->name, '.') != strrchr(key->name, '.');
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
    return text_copy(strchr(section_part(first->written).text, '.') + 1);
}

static void list_sections(struct input *input, const char *kind)
{
    if (json_object_get(input->sections, kind))
        return;
    json_t *sections = json_array();
    json_put(input->sections, kind, sections);
    for (int index = 0; index < input->settings->count; index++) {
        const struct setting *setting = &input->settings->items[index];
        const struct label section = section_part(setting->name);
        if (is_of_kind(section.text, kind) &&
            setting == settings_first_in(input->settings, section.text))
            json_push(sections, json_string(section.text));
    }
}

static void add_entry(struct input *input, const struct key *key, const char *section)
{
    input->entries = memory_grow(input->entries, input->count, sizeof *input->entries);
    struct entry *entry = &input->entries[input->count];
    *entry = (struct entry){.name = text_format("%s.%s", section, key_part(key->name)), .key = key};
    lookup_add(&input->by_name, entry->name, input->count++);

    const struct setting *setting = settings_find(input->settings, entry->name);
    const char *text = setting ? setting->text : key->fallback;
    const char *problem =
        text ? key_parse(key, text, setting ? setting->folder : ".", &entry->value) : NULL;
    if (problem)
        input_refuse(input, entry->name, "%s", problem);
}

void input_add_keys(struct input *input, const struct key *keys)
{
    for (const struct key *key = keys; key->name; key++) {
        if (!is_for_named_sections(key)) {
            add_entry(input, key, section_part(key->name).text);
            continue;
        }
        list_sections(input, kind_part(key->name).text);
        for (int index = 0; input_section(input, key->name, index); index++)
            add_entry(input, key, input_section(input, key->name, index));
    }
}

/* The key's own name counts most, so that a right key in a wrong section finds its home. */
static const char *nearest_key(const struct input *input, const char *name)
{
    const char *nearest = name;
    int least = INT_MAX;
    for (int index = 0; index < input->count; index++) {
        const char *known = input->entries[index].name;
        const bool related = strstr(known, key_part(name)) || strstr(name, key_part(known));
        const int letters = text_distance(key_part(name), key_part(known));
        const int distance = 4 * (related && letters > 2 ? 2 : letters) +
                             text_distance(section_part(name).text, section_part(known).text);
        if (distance < least) {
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
        input_refuse(input, name, "is an unknown key. Did you mean [%s] %s? --help lists the keys.",
                     section_part(nearest).text, key_part(nearest));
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
    const char *lasting = entry_of(input, name)->name;
    free(name);
    return lasting;
}

const struct value *input_get(const struct input *input, const char *name)
{
    return &entry_of(input, name)->value;
}

int64_t input_integer(const struct input *input, const char *name)
{
    return input_get(input, name)->integer[0];
}

double input_real(const struct input *input, const char *name)
{
    return input_get(input, name)->real[0];
}

bool input_is(const struct input *input, const char *name, const char *word)
{
    return value_is(input_get(input, name), word);
}

static enum origin origin_of(const struct input *input, const char *name)
{
    const struct setting *setting = settings_find(input->settings, name);
    return setting && !entry_of(input, name)->excluded ? setting->origin : ORIGIN_DEFAULT;
}

bool input_given(const struct input *input, const char *name)
{
    return origin_of(input, entry_of(input, name)->name) != ORIGIN_DEFAULT;
}

void input_exclude(struct input *input, const char *name, const char *cause, const char *reason)
{
    if (input_given(input, name) && origin_of(input, name) >= origin_of(input, cause))
        input_refuse(input, name, "would have no effect: %s. Remove it.", reason);
    input_resolve(input, name, &(struct value){0});
    entry_of(input, name)->excluded = true;
}

void input_resolve(struct input *input, const char *name, const struct value *value)
{
    struct entry *entry = entry_of(input, name);
    char *text = value->text ? text_copy(value->text) : NULL;
    free(entry->value.text);
    entry->value = *value;
    entry->value.text = text;
}

void input_resolve_text(struct input *input, const char *name, const char *text)
{
    input_resolve(input, name, &(struct value){.text = (char *)text});
}

void input_resolve_number(struct input *input, const char *name, double number)
{
    struct value value = {.count = 1, .real = {number}};
    if (entry_of(input, name)->key->type == KEY_INTEGER)
        value.integer[0] = (int64_t)number;
    input_resolve(input, name, &value);
}

static json_t *entry_to_json(const struct entry *entry)
{
    return key_to_json(entry->key, &entry->value);
}

/* For messages. 15 digits show a number as it was most likely written. */
static char *show(const json_t *value)
{
    return json_text(value, JSON_REAL_PRECISION(15));
}

void input_refuse(const struct input *input, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(format, arguments);
    va_end(arguments);
    const struct setting *setting = settings_find(input->settings, name);
    if (!setting && !value_is_set(input_get(input, name)))
        fail(STATUS_BAD_INPUT, "%s: [%s] %s %s", input->settings->path, section_part(name).text,
             key_part(name), message);
    fail(STATUS_BAD_INPUT, "%s: [%s] %s = %.500s %s", setting ? setting->place : "by default",
         section_part(name).text, key_part(name),
         setting ? setting->text : show(entry_to_json(entry_of(input, name))), message);
}

void input_refuse_section(const struct input *input, const char *section, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(format, arguments);
    va_end(arguments);
    fail(STATUS_BAD_INPUT, "%s: [%s] %s", settings_first_in(input->settings, section)->place,
         section, message);
}

json_t *input_to_json(const struct input *input)
{
    json_t *all = json_checked(json_object());
    for (int index = 0; index < input->count; index++) {
        const char *name = input->entries[index].name;
        const struct label section = section_part(name);
        if (!json_object_get(all, section.text))
            json_put(all, section.text, json_object());
        json_put(json_object_get(all, section.text), key_part(name),
                 entry_to_json(&input->entries[index]));
    }
    return all;
}

static void compare_key(const struct input *input, const struct key *key, const char *section,
                        const json_t *before, const char *source)
{
    char *name = text_format("%s.%s", section, key_part(key->name));
    const struct entry *entry = find(input, name);
    json_t *now = entry ? entry_to_json(entry) : json_null();
    /* A key that the earlier run did not know cannot have changed. */
    if (before && !json_equal(before, now) && !(entry && entry->excluded && json_is_null(now))) {
        char *was = show(before), *is = show(now);
        if (key->fixed && !entry)
            fail(STATUS_BAD_INPUT,
                 "%s has a section [%s], and the input has none. A restart cannot drop it: put it "
                 "back, or start a new run.",
                 source, section);
        if (key->fixed)
            input_refuse(input, name,
                         "does not match %s, which has %s. A restart cannot change it: set it "
                         "back, or start a new run.",
                         source, was);
        warn("[%s] %s was %s in %s, and is now %s.", section, key_part(name), was, source, is);
        free(was);
        free(is);
    }
    json_decref(now);
    free(name);
}

void input_compare(const struct input *input, const struct key *keys, const json_t *earlier,
                   const char *source)
{
    for (const struct key *key = keys; key->name; key++) {
        const char *section;
        json_t *values;
        json_object_foreach ((json_t *)earlier, section, values)
            if (is_for_named_sections(key) ? is_of_kind(section, key->name)
                                           : strcmp(section, section_part(key->name).text) == 0)
                compare_key(input, key, section, json_object_get(values, key_part(key->name)),
                            source);
        for (int index = 0; (section = input_section(input, key->name, index)); index++)
            if (!json_object_get(earlier, section))
                compare_key(input, key, section, json_null(), source);
    }
}
