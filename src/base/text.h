/* Strings. Those returned as char * are the caller's to free(). */
#pragma once

#include "base/error.h"

#include <stdint.h>

char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
char *text_format_list(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
char *text_copy(const char *text);

/* Add to the end of *text, which may start as NULL. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Cut white space from both ends, in place. Returns the new start. */
char *text_trim(char *text);

/* In place. Returns the text. */
char *text_lower(char *text);

/* Where `text` stands among words that are separated by spaces, in any letter case, or NULL. */
const char *text_find_word(const char *words, const char *text);

/* Past a UTF-8 byte-order mark, if the text starts with one. */
char *text_skip_bom(char *text);

/* How many insertions, deletions and replacements turn one into the other. */
int text_distance(const char *a, const char *b);

/* Short texts by value, to be used within one expression: printf("%s", text_bytes(n).text). */
struct label {
    char text[80];
};

struct label text_bytes(double bytes);                    /* 1.5 GiB */
struct label text_duration(double seconds);               /* 0:03:20 */
struct label text_shape(int dims, const int64_t shape[]); /* 40 x 30 */
