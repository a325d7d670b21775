/* A GPU's energy counter, clock and temperature, from its maker's library: NVML or AMD SMI. That is
 * loaded at run time, so a build needs neither. */
#pragma once

#include <stdbool.h>

/* Why the GPU holds its clock down. */
enum throttle { THROTTLE_POWER, THROTTLE_HEAT, THROTTLE_HARDWARE, THROTTLES };

/* NaN for what the GPU does not tell. */
struct reading {
    double megahertz, celsius;
    double throttled[THROTTLES]; /* 0 or 1 */
};

/* Of the GPU at a PCI address. Returns false for the CPU back end, or without the library. */
bool sensor_open(const char *backend, const char *address);
void sensor_close(void);

/* For any thread. The counter starts anywhere. */
double sensor_joules(void);
struct reading sensor_read(void);
