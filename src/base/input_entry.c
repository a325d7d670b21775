/* Looking up one key, and refusing it. */
#include "base/input_private.h"

#include "base/json.h"

#include <string.h>

const char *input_key_part(const char *name)
{
    return strrchr(name, '.') + 1;
}

struct label input_section_part(const char *name)
{
    struct label section;
    snprintf(section.text, sizeof section.text, "%.*s", (int)(input_key_part(name) - 1 - name),
             name);
    return section;
}

struct entry *input_entry(const struct input *input, const char *name)
{
    const int index = lookup_find(input->by_name, name);
    if (index < 0)
        fail(STATUS_FAILED, "internal error: no table has the key %s", name);
    return &input->entries[index];
}

const struct value *input_get(const struct input *input, const char *name)
{
    return &input_entry(input, name)->value;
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

enum origin input_origin(const struct input *input, const char *name)
{
    const struct setting *setting = settings_find(input->settings, name);
    return setting && !input_entry(input, name)->excluded ? setting->origin : ORIGIN_DEFAULT;
}

bool input_given(const struct input *input, const char *name)
{
    return input_origin(input, input_entry(input, name)->name) != ORIGIN_DEFAULT;
}

/* 15 digits show a number as it was most likely written. */
char *input_show(const struct key *key, const struct value *value)
{
    json_t *json = key_to_json(key, value);
    char *text = json_is_null(json) ? text_copy("none") : json_text(json, JSON_REAL_PRECISION(15));
    json_decref(json);
    return text;
}

void input_refuse(const struct input *input, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(format, arguments);
    va_end(arguments);
    const struct setting *setting = settings_find(input->settings, name);
    const struct label section = input_section_part(name);
    if (setting)
        fail(STATUS_BAD_INPUT, "%s: [%s] %s = %.500s %s", setting->place, section.text,
             input_key_part(name), setting->text, message);
    const struct entry *entry = input_entry(input, name);
    if (!value_is_set(&entry->value))
        fail(STATUS_BAD_INPUT, "%s: [%s] %s %s", input->settings->path, section.text,
             input_key_part(name), message);
    fail(STATUS_BAD_INPUT, "by default: [%s] %s = %.500s %s", section.text, input_key_part(name),
         input_show(entry->key, &entry->value), message);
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
