#include "base/lines.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Noreturn static void refuse_file(const char *path)
{
    fail(STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
}

struct lines lines_open(const char *path)
{
    const struct lines lines = {.path = path, .file = fopen(path, "r")};
    if (!lines.file)
        refuse_file(path);
    return lines;
}

void lines_close(struct lines *lines)
{
    if (fclose(lines->file) != 0)
        refuse_file(lines->path);
    free(lines->buffer);
}

char *lines_next(struct lines *lines)
{
    ssize_t length;
    while ((length = getline(&lines->buffer, &lines->capacity, lines->file)) >= 0) {
        lines->number++;
        if (strlen(lines->buffer) != (size_t)length)
            lines_refuse(lines, "this is not plain text. Save the file as UTF-8.");
        char *line = text_trim(lines->number == 1 ? text_skip_bom(lines->buffer) : lines->buffer);
        if (strchr(line, '\r'))
            lines_refuse(lines, "lines end in a bare CR. Save the file with LF or CRLF.");
        if (*line)
            return line;
    }
    if (!feof(lines->file))
        refuse_file(lines->path);
    return NULL;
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
    fail(STATUS_BAD_INPUT, "%s:%" PRId64 ": %s", lines->path, lines->number, message);
}
