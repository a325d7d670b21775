/* Short texts that need no allocation, and so can tell of a failed one. */
#include "base/text.h"

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct label text_bytes(double bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB"};
    int unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1024;
    struct label label;
    snprintf(label.text, sizeof label.text, "%.1f %s", bytes, units[unit]);
    return label;
}

struct label text_duration(double seconds)
{
    const double whole = round(seconds);
    struct label label;
    snprintf(label.text, sizeof label.text, "%.0f:%02.0f:%02.0f", floor(whole / 3600),
             fmod(floor(whole / 60), 60), fmod(whole, 60));
    return label;
}

struct label text_shape(int dims, const int64_t shape[])
{
    struct label label = {""};
    int used = 0;
    for (int axis = 0; axis < dims; axis++)
        used += snprintf(label.text + used, sizeof label.text - (size_t)used, "%s%" PRId64,
                         axis > 0 ? " x " : "", shape[axis]);
    return label;
}
