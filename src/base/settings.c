#include "base/settings.h"

#include "base/files.h"
#include "base/json.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <ini.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One less than inih keeps, so that a name that it has cut is never taken. */
enum { MAX_SECTION_BYTES = 48 };

/* The largest input that a workload can use, of 64 types of atom, has about 7000 keys. */
enum {
    MAX_FILE_BYTES = 4 << 20,
    MAX_KEYS = 50000,
    MAX_SECTIONS = 10000,
    MAX_KEY_BYTES = 100,
    MAX_VALUE_BYTES = 4096
};

struct reading {
    struct settings settings;
    struct lines lines;
    char *line; /* whole */
    char *head; /* as much of it as inih has room for */
};

static bool is_quote(char character)
{
    return character == '"' || character == '\'';
}

/* Take off quotes, which inih does not know, and a comment. NULL if the quotes do not pair up. */
static char *bare_value(char *text)
{
    char *start = text + strspn(text, " \t");
    if (is_quote(*start)) {
        char *end = strchr(start + 1, *start);
        if (!end || !strchr("#;", *text_trim(end + 1)))
            return NULL;
        *end = '\0';
        return start + 1;
    }
    for (char *at = text; *at; at++)
        if (strchr("#;", *at) && (at == text || isspace((unsigned char)at[-1]))) {
            *at = '\0';
            break;
        }
    return text_trim(text);
}

static void release(struct setting *setting)
{
    free(setting->name);
    free(setting->written);
    free(setting->text);
    free(setting->place);
    free(setting->folder);
}

static void check_setting(const struct setting *setting)
{
    const char *dot = strrchr(setting->name, '.');
    if (!json_takes_text(setting->name))
        fail(STATUS_BAD_INPUT,
             "%s: the name of this section or key is not UTF-8 text. Save or type it as UTF-8.",
             setting->place);
    if (dot - setting->name > MAX_SECTION_BYTES)
        fail(STATUS_BAD_INPUT, "%s: the name of this section is over %d bytes long. Shorten it.",
             setting->place, MAX_SECTION_BYTES);
    if (strlen(dot + 1) > MAX_KEY_BYTES)
        fail(STATUS_BAD_INPUT,
             "%s: the name of this key is over %d bytes long. --help lists the keys.",
             setting->place, MAX_KEY_BYTES);
    if (strlen(setting->text) > MAX_VALUE_BYTES)
        fail(STATUS_BAD_INPUT, "%s: the value of %s is over the limit of %d bytes. Shorten it.",
             setting->place, setting->written, MAX_VALUE_BYTES);
}

static void append(struct settings *settings, struct setting setting)
{
    char *section =
        text_format("%.*s", (int)(strrchr(setting.name, '.') - setting.name), setting.name);
    lookup_add(&settings->by_section, section, settings->count);
    free(section);
    if (settings->count == MAX_KEYS || lookup_count(settings->by_section) > MAX_SECTIONS)
        fail(STATUS_BAD_INPUT,
             "%s: the limit of an input is %d keys in %d sections. Is this the right file?",
             setting.place, MAX_KEYS, MAX_SECTIONS);
    lookup_add(&settings->by_name, setting.name, settings->count);
    settings->items = memory_grow(settings->items, settings->count, sizeof setting);
    settings->items[settings->count++] = setting;
}

static void put(struct settings *settings, struct setting setting)
{
    check_setting(&setting);
    struct setting *slot = (struct setting *)settings_find(settings, setting.name);
    if (!slot) {
        append(settings, setting);
        return;
    }
    char *earlier = slot->written; /* an override does not rename a section */
    slot->written = setting.written;
    setting.written = earlier;
    release(slot);
    *slot = setting;
}

void settings_put(struct settings *settings, const struct setting *setting)
{
    put(settings, (struct setting){text_copy(setting->name), text_copy(setting->written),
                                   text_copy(setting->text), text_copy(setting->place),
                                   text_copy(setting->folder), setting->origin});
}

/* Trimmed, because inih would join an indented line to the one above. */
static char *feed_line(char *buffer, int capacity, void *context)
{
    struct reading *reading = context;
    const char *line = reading->line = lines_next_or_blank(&reading->lines);
    if (!line)
        return NULL;
    /* inih would drop whatever follows a heading. */
    const char *end = strchr(line, ']');
    if (*line == '[' && (!end || !strchr("#;", end[1 + strspn(end + 1, " \t")])))
        lines_refuse(&reading->lines,
                     "\"%.80s\" is not a section heading. Write [name] on a line of its own.",
                     line);
    snprintf(buffer, (size_t)capacity, "%.*s\n", capacity - 3, line);
    return reading->head = buffer;
}

static int take_setting(void *context, const char *heading, const char *key, const char *start)
{
    struct reading *reading = context;
    const struct lines *lines = &reading->lines;
    char *copy = text_copy(heading);
    const char *section = strlen(copy) > MAX_SECTION_BYTES ? copy : text_trim(copy);
    if (!*section)
        lines_refuse(lines, "%s is outside any section. Put a heading such as [run] above it.",
                     key);

    char *name = text_lower(text_format("%s.%s", section, key));
    const struct setting *earlier = settings_find(&reading->settings, name);
    if (earlier)
        lines_refuse(lines, "[%s] %s is already set at %s. Remove one of the two.", section, key,
                     earlier->place);
    /* inih says where the value starts. Most builds of it cannot be told to keep the end of one
     * that is long or has a ; in quotes. */
    const char *value = bare_value(reading->line + (start - reading->head));
    if (!value)
        lines_refuse(lines, "[%s] %s has a stray quote. Put quotes around the whole value.",
                     section, key);
    put(&reading->settings,
        (struct setting){name, text_format("%s.%s", section, key), text_copy(value),
                         text_format("%s:%" PRId64, lines->path, lines->number),
                         file_folder(lines->path), ORIGIN_FILE});
    free(copy);
    return 1;
}

struct settings settings_read(const char *path)
{
    struct reading reading = {.settings.path = path,
                              .lines = lines_open_stream(path, MAX_FILE_BYTES)};
    const int bad_line = ini_parse_stream(feed_line, &reading, take_setting, &reading);
    lines_close(&reading.lines);
    if (bad_line != 0)
        fail(STATUS_BAD_INPUT,
             "%s:%d: this line is not a setting. Write key = value, or start a comment with #.",
             path, bad_line);
    if (reading.settings.count == 0)
        fail(STATUS_BAD_INPUT, "%s sets no key. Start from a file in inputs/, or see --help.",
             path);
    return reading.settings;
}

void settings_override(struct settings *settings, const char *override)
{
    char *copy = text_copy(override);
    char *equals = strchr(copy, '=');
    if (!equals || !memchr(copy, '.', (size_t)(equals - copy)))
        fail(STATUS_BAD_INPUT,
             "\"%s\" is not an override. Write section.key=value, and quote a value with spaces: "
             "heat.cells=\"40 30\".",
             override);
    *equals = '\0';
    char *value = text_trim(equals + 1);
    const char *unquoted = is_quote(*value) ? bare_value(value) : NULL;
    const char *name = text_trim(copy);
    put(settings, (struct setting){text_lower(text_copy(name)), text_copy(name),
                                   text_copy(unquoted ? unquoted : value),
                                   text_copy("command line"), text_copy("."), ORIGIN_COMMAND_LINE});
    free(copy);
}

const struct setting *settings_find(const struct settings *settings, const char *name)
{
    const int index = lookup_find(settings->by_name, name);
    return index < 0 ? NULL : &settings->items[index];
}

const struct setting *settings_first_in(const struct settings *settings, const char *section)
{
    const int index = lookup_find(settings->by_section, section);
    return index < 0 ? NULL : &settings->items[index];
}

void settings_destroy(struct settings *settings)
{
    for (int index = 0; index < settings->count; index++)
        release(&settings->items[index]);
    free(settings->items);
    lookup_destroy(settings->by_name);
    lookup_destroy(settings->by_section);
}
