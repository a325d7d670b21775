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

/* inih cuts long lines, joins indented ones and does not count them, and its switches for that
 * differ between builds. So we feed it tidy lines, and take each value from the whole line. */
struct reading {
    struct settings settings;
    struct lines lines;
    char *line;
};

static bool is_quote(char character)
{
    return character == '"' || character == '\'';
}

/* Cut off a comment and take off quotes, in place. NULL if the quotes do not pair up. */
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

static char *lower_case(char *text)
{
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

static void put(struct settings *settings, struct setting setting)
{
    if (!json_takes_text(setting.name))
        fail(STATUS_BAD_INPUT,
             "%s: the name of this section or key is not UTF-8 text. Save or type it as UTF-8.",
             setting.place);
    if (strrchr(setting.name, '.') - setting.name > MAX_SECTION_BYTES)
        fail(STATUS_BAD_INPUT, "%s: the name of this section is over %d bytes long. Shorten it.",
             setting.place, MAX_SECTION_BYTES);
    struct setting *slot = (struct setting *)settings_find(settings, setting.name);
    if (slot) {
        char *earlier = slot->written; /* an override does not rename a section */
        slot->written = setting.written;
        setting.written = earlier;
        release(slot);
    } else {
        settings->items = memory_resize(settings->items, settings->count + 1, sizeof *slot);
        slot = &settings->items[settings->count++];
    }
    *slot = setting;
}

static void check_syntax(const struct lines *lines, const char *line)
{
    if (*line == '[') {
        const char *end = strchr(line, ']');
        if (!end || !strchr("#;", end[1 + strspn(end + 1, " \t")]))
            lines_refuse(lines,
                         "\"%.80s\" is not a section heading. Write [name] on a line of its "
                         "own.",
                         line);
    } else if (!strchr("#;", *line)) {
        const size_t key_length = strcspn(line, "=:#;");
        if (key_length == 0 || (line[key_length] != '=' && line[key_length] != ':'))
            lines_refuse(lines, "\"%.80s\" is not a setting. Write key = value.", line);
    }
}

static char *next_line(char *buffer, int capacity, void *context)
{
    struct reading *reading = context;
    reading->line = lines_next(&reading->lines);
    if (!reading->line)
        return NULL;
    check_syntax(&reading->lines, reading->line);
    snprintf(buffer, (size_t)capacity, "%.*s\n", capacity - 3, reading->line);
    return buffer;
}

static int take_setting(void *context, const char *heading, const char *key, const char *cut_value)
{
    (void)cut_value;
    struct reading *reading = context;
    const struct lines *lines = &reading->lines;
    char *copy = text_copy(heading);
    const char *section = strlen(copy) > MAX_SECTION_BYTES ? copy : text_trim(copy);
    if (!*section)
        lines_refuse(lines, "%s is outside any section. Put a heading such as [run] above it.",
                     key);

    char *name = lower_case(text_format("%s.%s", section, key));
    const struct setting *earlier = settings_find(&reading->settings, name);
    if (earlier)
        lines_refuse(lines, "[%s] %s is already set at %s. Remove one of the two.", section, key,
                     earlier->place);
    const char *value = bare_value(strpbrk(reading->line, "=:") + 1);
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
    struct reading reading = {.settings.path = path, .lines = lines_open(path)};
    if (ini_parse_stream(next_line, &reading, take_setting, &reading) != 0)
        fail(STATUS_BAD_INPUT, "%s: a section or key has too long a name to be a known one.", path);
    lines_close(&reading.lines);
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
    put(settings, (struct setting){lower_case(text_copy(name)), text_copy(name),
                                   text_copy(unquoted ? unquoted : value),
                                   text_copy("command line"), text_copy("."), ORIGIN_COMMAND_LINE});
    free(copy);
}

const struct setting *settings_find(const struct settings *settings, const char *name)
{
    for (int index = 0; index < settings->count; index++)
        if (strcmp(settings->items[index].name, name) == 0)
            return &settings->items[index];
    return NULL;
}

void settings_destroy(struct settings *settings)
{
    for (int index = 0; index < settings->count; index++)
        release(&settings->items[index]);
    free(settings->items);
}
