#include "base/ulimit.h"

#include "base/proc.h"
#include "portable.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* `name` is the line of /proc/self/status that Linux holds against the limit. */
static int64_t left_of(int resource, const char *name)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= INT64_MAX)
        return INT64_MAX;
    return max64((int64_t)limit.rlim_cur - proc_bytes("/proc/self/status", name), 0);
}

struct ulimit_room ulimit_room(bool on_gpu)
{
    const int64_t addresses = left_of(RLIMIT_AS, "VmSize:");
    const int64_t data = on_gpu ? INT64_MAX : left_of(RLIMIT_DATA, "VmData:");
    return (struct ulimit_room){min64(addresses, data), data < addresses ? 'd' : 'v'};
}

/* OpenMP has no call that tells. Its variable is a number and a unit, by default K. */
int64_t ulimit_thread_bytes(void)
{
    static const char units[] = "BKMG";
    const char *asked = getenv("OMP_STACKSIZE");
    char *rest;
    const int64_t count = strtoll(asked ? asked : "", &rest, 10);
    rest += strspn(rest, " \t");
    const char *unit = strchr(units, *rest ? toupper((unsigned char)*rest) : 'K');
    if (unit && count > 0 && count <= INT32_MAX)
        return count << 10 * (unit - units);

    size_t bytes;
    pthread_attr_t usual;
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(&usual, &bytes);
    pthread_attr_destroy(&usual);
    return (int64_t)bytes;
}
