#include "base/lines.h"

#include "base/memory.h"
#include "base/pulse.h"
#include "base/text.h"
#include "portable.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A line is a row of a field: this holds over two million values in full precision. */
enum { MAX_LINE_BYTES = 64 << 20 };

/* Of blank lines and comments in a row. */
enum { MAX_FILLER_BYTES = 16 << 20 };

_Noreturn static void refuse_file(const char *path)
{
    fail(STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
}

struct lines lines_open_stream(const char *path, int64_t max_bytes)
{
    const struct lines lines = {.path = path, .file = fopen(path, "r"), .max_bytes = max_bytes};
    if (!lines.file)
        refuse_file(path);
    return lines;
}

void lines_require_ordinary(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        fail(STATUS_BAD_INPUT, "%s is %s. Give an ordinary file.", path,
             S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
}

struct lines lines_open(const char *path)
{
    lines_require_ordinary(path);
    return lines_open_stream(path, INT64_MAX);
}

void lines_close(struct lines *lines)
{
    if (fclose(lines->file) != 0)
        refuse_file(lines->path);
    free(lines->buffer);
}

void lines_go_to(struct lines *lines, int64_t byte, int64_t number)
{
    if (fseeko(lines->file, byte, SEEK_SET) != 0)
        refuse_file(lines->path);
    lines->bytes = lines->last_content = byte;
    lines->number = number;
}

static void widen_buffer(struct lines *lines)
{
    if (lines->capacity > MAX_LINE_BYTES)
        lines_refuse(lines, "this line is over the limit of %s. Is this the right file?",
                     text_bytes(MAX_LINE_BYTES).text);
    lines->capacity = min64(2 * lines->capacity + 256, MAX_LINE_BYTES + 1);
    lines->buffer = memory_resize(lines->buffer, lines->capacity, 1);
}

/* Not getline(), which would take all of a file that has no line ends. False after the last. */
static bool read_line(struct lines *lines)
{
    int byte = getc_unlocked(lines->file);
    const bool found = byte != EOF;
    lines->number += found;
    pulse_beat();
    for (int64_t length = 0;; length++, byte = getc_unlocked(lines->file)) {
        if (byte == '\0')
            lines_refuse(lines, "this is not plain text. Save the file as UTF-8.");
        if (byte != EOF && ++lines->bytes > lines->max_bytes)
            lines_refuse(lines, "the file is over the limit of %s. Is it the right one?",
                         text_bytes((double)lines->max_bytes).text);
        if (length == lines->capacity)
            widen_buffer(lines);
        if (byte == '\n' || byte == EOF) {
            lines->buffer[length] = '\0';
            break;
        }
        lines->buffer[length] = (char)byte;
    }
    if (byte == EOF && ferror(lines->file))
        refuse_file(lines->path);
    return found;
}

char *lines_next_or_blank(struct lines *lines)
{
    if (!read_line(lines))
        return NULL;
    char *line = text_trim(lines->number == 1 ? text_skip_bom(lines->buffer) : lines->buffer);
    if (strchr(line, '\r'))
        lines_refuse(lines, "lines end in a bare CR. Save the file with LF or CRLF.");
    if (*line && *line != '#' && *line != ';')
        lines->last_content = lines->bytes;
    if (lines->bytes - lines->last_content > MAX_FILLER_BYTES)
        lines_refuse(lines, "the limit for comments and blank lines in a row is %s. Remove them.",
                     text_bytes(MAX_FILLER_BYTES).text);
    return line;
}

char *lines_next(struct lines *lines)
{
    char *line;
    do
        line = lines_next_or_blank(lines);
    while (line && !*line);
    return line;
}

char *lines_cut_comment(char *line)
{
    char *mark = line + strcspn(line, "#;");
    while (*mark == ';' && mark > line && !isspace((unsigned char)mark[-1]))
        mark += 1 + strcspn(mark + 1, "#;");
    if (!*mark)
        return mark;
    *mark = '\0';
    return text_trim(mark + 1);
}

void lines_refuse(const struct lines *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(format, arguments);
    va_end(arguments);
    if (lines->before_refusing)
        lines->before_refusing(lines, message);
    fail(STATUS_BAD_INPUT, "%s:%" PRId64 ": %s", lines->path, lines->number, message);
}
