/* Reads a user's text file line by line. Problems end the run with STATUS_BAD_INPUT. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

struct lines {
    const char *path; /* borrowed */
    int64_t number;   /* of the latest line, from 1 */
    FILE *file;
    char *buffer;
    int64_t capacity;
    int64_t bytes, max_bytes; /* of the file: read so far, and allowed */
    int64_t last_content;     /* `bytes` after the last line that was neither blank nor a comment */

    /* May be NULL. For ranks that read different lines, and have to agree. */
    void (*before_refusing)(const struct lines *lines, const char *message);
};

/* Refuse a folder, a device, which may never end, and a pipe, which may never start. */
void lines_require_ordinary(const char *path);

/* An ordinary file of any size. */
struct lines lines_open(const char *path);

/* A file that is read only once, and so may be a pipe. */
struct lines lines_open_stream(const char *path, int64_t max_bytes);

void lines_close(struct lines *lines);

/* In an ordinary file: go to the start of a line, which has so many before it. */
void lines_go_to(struct lines *lines, int64_t byte, int64_t number);

/* The next line that is not blank, without white space at its ends; NULL after the last.
 * It may be changed in place, and lasts until the next call. */
char *lines_next(struct lines *lines);
char *lines_next_or_blank(struct lines *lines);

/* Cut a line of numbers at #, or at a ; that starts a word. Returns the comment, which may be
 * empty. */
char *lines_cut_comment(char *line);

/* Fail with "PATH:LINE: " and the message. */
_Noreturn void lines_refuse(const struct lines *lines, const char *format, ...) PRINTF_LIKE(2, 3);
