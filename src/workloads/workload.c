#include "workloads/workload.h"

#include <math.h>
#include <stdio.h>

static void require_room(int count, const char *name)
{
    if (count == MEASUREMENT_MAX_ENTRIES)
        fail(STATUS_FAILED, "internal error: a measurement has no room for %s", name);
}

void measurement_observe(struct measurement *measurement, const char *name, double value)
{
    require_room(measurement->observable_count, name);
    measurement->observables[measurement->observable_count++] = (struct observable){name, value};
}

void measurement_check(struct measurement *measurement, const char *name, double value,
                       double limit)
{
    require_room(measurement->check_count, name);
    measurement->checks[measurement->check_count++] = (struct check){name, value, limit, -1};
}

void measurement_count(struct measurement *measurement, int64_t compared)
{
    measurement->checks[measurement->check_count - 1].compared = compared;
}

void measurement_explain(struct measurement *measurement, const char *format, ...)
{
    if (*measurement->explanation)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(measurement->explanation, sizeof measurement->explanation, format, arguments);
    va_end(arguments);
}

bool check_passes(const struct check *check)
{
    return check->value <= check->limit; /* false for NaN */
}

const struct check *measurement_failure(const struct measurement *measurement)
{
    for (int index = 0; index < measurement->check_count; index++)
        if (!check_passes(&measurement->checks[index]))
            return &measurement->checks[index];
    return NULL;
}

void audit_note_wrong(struct audit *audit, const char *format, ...)
{
    if (audit->wrong++ > 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(audit->first_wrong, sizeof audit->first_wrong, format, arguments);
    va_end(arguments);
}

double workload_end_threshold(double end_time)
{
    return end_time * (1 - 1e-13);
}

int64_t workload_steps_until(double end_time, double time, double dt, int64_t most)
{
    const double to_end = ceil((workload_end_threshold(end_time) - time) / dt);
    return (int64_t)fmin(fmax(to_end, 1), (double)most);
}
