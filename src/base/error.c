#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

/* Not on the heap, since running out of memory is one of the things to report. */
enum { MESSAGE_BYTES = 8192 };

static void (*end_all_ranks)(enum status status, const char *message);
static bool speaks = true;

void error_set_ending(void (*ending)(enum status status, const char *message))
{
    end_all_ranks = ending;
}

void error_set_speaking(bool speaking)
{
    speaks = speaking;
}

void error_print(const char *message)
{
    fflush(stdout);
    fprintf(stderr, "miniapp: %s\n", message);
}

void fail(enum status status, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (end_all_ranks)
        end_all_ranks(status, message);
    if (speaks)
        error_print(message);
    _Exit(status);
}

void warn(const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (speaks) {
        fflush(stdout);
        fprintf(stderr, "miniapp: warning: %s\n", message);
    }
}
