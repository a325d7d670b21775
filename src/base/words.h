/* Reads a user's table of numbers, line by line and word by word, without its comments.
 * Problems end the run with STATUS_BAD_INPUT. */
#pragma once

#include "base/lines.h"

struct words {
    struct lines lines;
    char *rest;    /* of the line, from its next word on */
    char *comment; /* of the line; empty if it has none */
    int64_t taken; /* lines with words, so far */
};

/* Between two lines. */
struct words_place {
    int64_t byte, line, taken;
};

struct words words_open(const char *path);
void words_close(struct words *words);

struct words_place words_place(const struct words *words);
void words_go_to(struct words *words, struct words_place place);

/* Go to the next line with a word on it. False after the last. */
bool words_next_line(struct words *words);

/* The same, but `what` must follow. */
void words_require_line(struct words *words, const char *what);

/* How many the line has left. */
int words_left(const struct words *words);

/* Take the line's next word, which must be there. It lasts as long as the line. */
const char *words_text(struct words *words, const char *what);
double words_real(struct words *words, const char *what, double min, double max);
int64_t words_integer(struct words *words, const char *what, int64_t min, int64_t max);
