#include "base/text.h"

#include "base/memory.h"
#include "portable.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

char *text_format_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        fail(STATUS_FAILED, "out of host memory for a string");
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return text;
}

char *text_copy(const char *text)
{
    return text_format("%s", text);
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *tail = text_format_list(format, arguments);
    va_end(arguments);
    const size_t length = *text ? strlen(*text) : 0, more = strlen(tail) + 1;
    *text = memory_resize(*text, (int64_t)(length + more), 1);
    memcpy(*text + length, tail, more);
    free(tail);
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return text;
}

char *text_lower(char *text)
{
    for (char *at = text; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text;
}

const char *text_find_word(const char *words, const char *text)
{
    for (const char *word = words; word && *word;) {
        const size_t length = strcspn(word, " ");
        if (length == strlen(text) && strncasecmp(word, text, length) == 0)
            return word;
        word += length + (word[length] == ' ');
    }
    return NULL;
}

char *text_skip_bom(char *text)
{
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

int text_distance(const char *a, const char *b)
{
    const int64_t length = (int64_t)strlen(b);
    int64_t *row = memory_alloc(length + 1, sizeof *row);
    for (int64_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        int64_t diagonal = row[0]++;
        for (int64_t j = 1; j <= length; j++) {
            const int64_t replaced = diagonal + (*a != b[j - 1]);
            diagonal = row[j];
            row[j] = min64(replaced, min64(row[j], row[j - 1]) + 1);
        }
    }
    const int distance = (int)row[length];
    free(row);
    return distance;
}
