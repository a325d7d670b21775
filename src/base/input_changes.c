#include "base/input_private.h"

#include "base/json.h"

#include <stdlib.h>
#include <string.h>

void input_go_on_from(struct input *input, struct earlier earlier)
{
    input->earlier = (struct earlier){text_copy(earlier.path), json_incref(earlier.values),
                                      json_incref(earlier.given)};
}

static bool carries_over(const struct input *input, const struct entry *entry)
{
    return input->earlier.values && entry->key->scope != SCOPE_JOB;
}

/* A key that has lost its effect has not changed; its cause has. */
static bool has_changed(const struct input *input, const struct entry *entry)
{
    return carries_over(input, entry) && !value_equals(&entry->before, &entry->value) &&
           !(entry->excluded && !value_is_set(&entry->value));
}

static bool follows(const struct key *key, const char *name)
{
    for (const char *at = key->follows; at && *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        if (strncmp(at, name, length) == 0 && (at[length - 1] == '.' || !name[length]))
            return true;
        at += length;
    }
    return false;
}

static const char *earlier_text(const struct input *input, const char *name)
{
    return json_text_at(json_object_get(input->earlier.given, name), "text");
}

/* What `auto` stands for depends on the machine, and so is worked out by each job. */
static bool had_default(const struct input *input, const struct entry *entry)
{
    const char *fallback = entry->key->fallback;
    return carries_over(input, entry) && !entry->gone && value_is_set(&entry->before) &&
           !settings_find(input->settings, entry->name) && !earlier_text(input, entry->name) &&
           !(fallback && strcmp(fallback, "auto") == 0);
}

bool input_keeps_default(const struct input *input, const char *name)
{
    const struct entry *entry = input_entry(input, name);
    bool keeps = had_default(input, entry);
    for (int index = 0; index < input->count && keeps && entry->key->follows; index++) {
        const struct entry *other = &input->entries[index];
        keeps = other == entry || !follows(entry->key, other->name) || !has_changed(input, other);
    }
    return keeps;
}

/* A key that the checkpoint's build did not know counts as having had its default. */
void input_recall(const struct input *input, struct entry *entry)
{
    const struct key *key = entry->key;
    const json_t *section =
        json_object_get(input->earlier.values, input_section_part(entry->name).text);
    const json_t *before = json_object_get(section, input_key_part(entry->name));
    if (section && !before && key->fallback)
        free(key_parse(key, key->fallback, ".", &entry->before));
    else
        entry->before = key_from_json(key, before);
    if (had_default(input, entry)) {
        free(entry->value.text);
        entry->value = value_copy(&entry->before);
    }
}

bool input_came_out_as_before(const struct input *input, const char *name)
{
    return !input_entry(input, name)->held && !input_changed(input, name);
}

const struct value *input_before(const struct input *input, const char *name)
{
    return &input_entry(input, name)->before;
}

void input_set_file_changed(struct input *input, const char *name, bool changed)
{
    struct entry *entry = input_entry(input, name);
    if (changed == has_changed(input, entry))
        return;
    free(entry->before.text);
    entry->before.text = text_format("%s%s", entry->value.text, changed ? ", as it was" : "");
}

bool input_changed(const struct input *input, const char *name)
{
    return has_changed(input, input_entry(input, name));
}

bool input_is_new(const struct input *input, const char *name)
{
    const struct entry *entry = input_entry(input, name);
    if (!input_given(input, name) || !carries_over(input, entry))
        return input_given(input, name);
    return has_changed(input, entry) &&
           !key_means_the_same(entry->key, settings_find(input->settings, name)->text,
                               earlier_text(input, name));
}

bool input_anything_changed(const struct input *input)
{
    json_t *changes = input_changes(input);
    const bool any = json_object_size(changes) > 0;
    json_decref(changes);
    return any;
}

bool input_problem_changed(const struct input *input)
{
    for (const struct entry *entry = input->entries; entry < input->entries + input->count; entry++)
        if (entry->key->scope == SCOPE_PROBLEM && has_changed(input, entry))
            return true;
    return false;
}

json_t *input_changes(const struct input *input)
{
    json_t *changes = json_checked(json_object());
    for (const struct entry *entry = input->entries; entry < input->entries + input->count; entry++)
        if (has_changed(input, entry))
            json_put(changes, entry->name,
                     json_pack("{so so}", "from", key_to_json(entry->key, &entry->before), "to",
                               key_to_json(entry->key, &entry->value)));
    return changes;
}

void input_report_changes(const struct input *input)
{
    for (const struct entry *entry = input->entries; entry < input->entries + input->count;
         entry++) {
        if (!has_changed(input, entry))
            continue;
        char *was = input_show(entry->key, &entry->before);
        char *is = input_show(entry->key, &entry->value);
        warn("[%s] %s was %s in %s, and is now %s.", input_section_part(entry->name).text,
             input_key_part(entry->name), was, input->earlier.path, is);
        free(was);
        free(is);
    }
}

void input_refuse_change(const struct input *input, const char *name)
{
    const struct entry *entry = input_entry(input, name);
    if (!has_changed(input, entry))
        return;
    if (entry->gone)
        fail(STATUS_BAD_INPUT,
             "%s has a section [%s], and the input has none. A restart cannot drop it: put it "
             "back, or start a new run.",
             input->earlier.path, input_section_part(name).text);
    input_refuse(input, name,
                 "does not match %s, which has %s. A restart cannot change it: set it back, or "
                 "start a new run.",
                 input->earlier.path, input_show(entry->key, &entry->before));
}

void input_refuse_fixed_changes(const struct input *input)
{
    for (const struct entry *entry = input->entries; entry < input->entries + input->count; entry++)
        if (entry->key->fixed)
            input_refuse_change(input, entry->name);
}

void input_refuse_idle_change(const struct input *input, const char *name, const char *reason)
{
    const struct entry *entry = input_entry(input, name);
    if (has_changed(input, entry) && input_is_new(input, name))
        input_refuse(input, name, "was %s in %s, and the change would have no effect: %s.",
                     input_show(entry->key, &entry->before), input->earlier.path, reason);
}
