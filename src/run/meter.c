#include "run/meter.h"

#include <math.h>
#include <time.h>

static void take_reading(struct meter *meter)
{
    const struct reading reading = sensor_read();
    struct metered *sum = &meter->sum;
    meter->readings++;
    sum->megahertz += reading.megahertz;
    sum->least_megahertz = fmin(sum->least_megahertz, reading.megahertz);
    sum->most_celsius = fmax(sum->most_celsius, reading.celsius);
    for (int cause = 0; cause < THROTTLES; cause++)
        sum->throttled[cause] += reading.throttled[cause];
}

/* Once a second. */
static void read_until_stopped(void *context)
{
    struct meter *meter = context;
    for (struct timespec next;; take_reading(meter)) {
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec++;
        if (sem_timedwait(&meter->stop, &next) == 0)
            return;
    }
}

void meter_start(struct meter *meter, const char *backend, const char *address)
{
    *meter = (struct meter){.has_sensor = sensor_open(backend, address),
                            .sum = {.least_megahertz = NAN, .most_celsius = NAN}};
    if (!meter->has_sensor)
        return;
    sem_init(&meter->stop, 0, 0);
    chore_start(&meter->chore, read_until_stopped, meter);
    meter->sum.joules = -sensor_joules();
}

struct metered meter_stop(struct meter *meter)
{
    if (!meter->has_sensor)
        return (struct metered){NAN, NAN, NAN, NAN, {NAN, NAN, NAN}};
    meter->sum.joules += sensor_joules();
    sem_post(&meter->stop);
    chore_wait(&meter->chore);
    sem_destroy(&meter->stop);
    if (meter->readings == 0)
        take_reading(meter);
    sensor_close();

    struct metered mean = meter->sum;
    mean.megahertz /= meter->readings;
    for (int cause = 0; cause < THROTTLES; cause++)
        mean.throttled[cause] /= meter->readings;
    return mean;
}
