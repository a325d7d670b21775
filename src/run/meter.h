/* What this rank's GPU uses and feels during the time loop. A thread of its own takes the readings,
 * so the steps never wait for one. */
#pragma once

#include "base/chore.h"
#include "parallel/sensor.h"

#include <semaphore.h>

/* NaN for what is unknown. */
struct metered {
    double joules;
    double megahertz, least_megahertz, most_celsius;
    double throttled[THROTTLES]; /* the share of the readings */
};

/* It must stay in its place. */
struct meter {
    bool has_sensor;
    struct chore chore;
    sem_t stop;
    int readings;
    struct metered sum;
};

void meter_start(struct meter *meter, const char *backend, const char *address);
struct metered meter_stop(struct meter *meter);
