/* How a run ends badly. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* The exit codes. Job scripts depend on them. */
enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,    /* GPU, MPI, disk or an unusable checkpoint */
    STATUS_BAD_INPUT = 2, /* nothing was written */
    STATUS_INVALID = 3,   /* a check of the solution failed */
    STATUS_STOPPED = 75   /* early, with a checkpoint */
};

/* Print a message and end all ranks with this status. Any set of ranks may call it at any time. */
_Noreturn void fail(enum status status, const char *format, ...) PRINTF_LIKE(2, 3);

/* Only a rank that speaks prints warnings: rank 0. */
void warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* Once MPI runs, parallel/ takes over the ending. Until then fail() prints and exits. */
void error_set_ending(void (*ending)(enum status status, const char *message));
void error_set_speaking(bool speaking);
void error_print(const char *message);
