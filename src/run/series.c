#include "run/series.h"

#include "base/files.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static char *series_path(const char *folder)
{
    return text_format("%s/series.csv", folder);
}

void series_append(const char *folder, int64_t step, double time,
                   const struct measurement *measurement)
{
    char *path = series_path(folder), *text = NULL;
    if (!file_exists(path)) {
        text_append(&text, "step,time");
        for (int index = 0; index < measurement->observable_count; index++)
            text_append(&text, ",%s", measurement->observables[index].name);
        text_append(&text, "\n");
    }
    text_append(&text, "%" PRId64 ",%.15g", step, time);
    for (int index = 0; index < measurement->observable_count; index++)
        text_append(&text, ",%.17g", measurement->observables[index].value);
    text_append(&text, "\n");
    file_append(path, text);
    free(text);
    free(path);
}

void series_remove_after(const char *folder, int64_t step)
{
    char *path = series_path(folder);
    char *text = step >= 0 ? file_read(path) : NULL;
    char *end = text ? strchr(text, '\n') : NULL;
    if (end) {
        /* A row without its newline was cut short by a kill. */
        while (strchr(end + 1, '\n') && strtoll(end + 1, NULL, 10) <= step)
            end = strchr(end + 1, '\n');
        end[1] = '\0';
        file_write(path, text);
    } else {
        file_remove(path);
    }
    free(text);
    free(path);
}
