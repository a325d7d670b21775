/* The calls and their constants are those of nvml.h and amdsmi.h. All return 0 for success. */
#include "parallel/sensor.h"

#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void *library, *gpu;

/* Whether the library has the function, whose parameters are `types`, and it succeeds. */
#define CALL(name, types, ...)                                                                     \
    (dlsym(library, name) && ((int(*) types)dlsym(library, name))(__VA_ARGS__) == 0)

static const struct reading UNKNOWN = {NAN, NAN, {NAN, NAN, NAN}};

static bool nvml_open(const char *address)
{
    return CALL("nvmlInit_v2", (void), ) &&
           CALL("nvmlDeviceGetHandleByPciBusId_v2", (const char *, void **), address, &gpu);
}

static double nvml_joules(void)
{
    uint64_t millijoules;
    return CALL("nvmlDeviceGetTotalEnergyConsumption", (void *, uint64_t *), gpu, &millijoules)
               ? 1e-3 * (double)millijoules
               : NAN;
}

static struct reading nvml_read(void)
{
    enum { CLOCK_SM = 1, TEMPERATURE_GPU = 0 };
    enum { POWER_CAP = 0x4, SLOWDOWN = 0x8, THERMAL = 0x20 | 0x40, POWER_BRAKE = 0x80 };
    struct reading reading = UNKNOWN;
    unsigned value;
    uint64_t reasons;
    if (CALL("nvmlDeviceGetClockInfo", (void *, int, unsigned *), gpu, CLOCK_SM, &value))
        reading.megahertz = value;
    if (CALL("nvmlDeviceGetTemperature", (void *, int, unsigned *), gpu, TEMPERATURE_GPU, &value))
        reading.celsius = value;
    if (CALL("nvmlDeviceGetCurrentClocksThrottleReasons", (void *, uint64_t *), gpu, &reasons)) {
        reading.throttled[THROTTLE_POWER] = (reasons & POWER_CAP) != 0;
        reading.throttled[THROTTLE_HEAT] = (reasons & THERMAL) != 0;
        reading.throttled[THROTTLE_HARDWARE] = (reasons & (SLOWDOWN | POWER_BRAKE)) != 0;
    }
    return reading;
}

/* DOMAIN:BUS:DEVICE.FUNCTION in hexadecimal, as fields of 48, 8, 5 and 3 bits. */
static uint64_t packed_address(const char *address)
{
    static const int bits[] = {8, 5, 3};
    char *rest;
    uint64_t packed = strtoull(address, &rest, 16);
    for (int field = 0; field < 3 && *rest; field++)
        packed = packed << bits[field] | strtoull(rest + 1, &rest, 16);
    return packed;
}

static bool smi_open(const char *address)
{
    enum { AMD_GPUS = 2 };
    return CALL("amdsmi_init", (uint64_t), AMD_GPUS) &&
           CALL("amdsmi_get_processor_handle_from_bdf", (uint64_t, void **),
                packed_address(address), &gpu);
}

static double smi_joules(void)
{
    uint64_t ticks, time;
    float microjoules;
    return CALL("amdsmi_get_energy_count", (void *, uint64_t *, float *, uint64_t *), gpu, &ticks,
                &microjoules, &time)
               ? 1e-6 * microjoules * (double)ticks
               : NAN;
}

/* The records that tell of throttling change between releases, so that stays unknown. */
static struct reading smi_read(void)
{
    enum { CLOCK_GFX = 0, HOTSPOT = 1, CURRENT = 0 };
    struct reading reading = UNKNOWN;
    uint32_t clocks[64]; /* room for any release's record, which starts with the present one */
    int64_t celsius;
    if (CALL("amdsmi_get_clock_info", (void *, int, uint32_t *), gpu, CLOCK_GFX, clocks))
        reading.megahertz = clocks[0];
    if (CALL("amdsmi_get_temp_metric", (void *, int, int, int64_t *), gpu, HOTSPOT, CURRENT,
             &celsius))
        reading.celsius = (double)celsius;
    return reading;
}

static const struct maker {
    const char *backend, *library, *shutdown;
    bool (*open)(const char *address);
    double (*joules)(void);
    struct reading (*read)(void);
} MAKERS[] = {{"nvidia", "libnvidia-ml.so.1", "nvmlShutdown", nvml_open, nvml_joules, nvml_read},
              {"amd", "libamd_smi.so", "amdsmi_shut_down", smi_open, smi_joules, smi_read}},
  *maker;

bool sensor_open(const char *backend, const char *address)
{
    maker = &MAKERS[strcmp(backend, MAKERS[0].backend) != 0];
    library = strcmp(backend, maker->backend) == 0
                  ? dlopen(maker->library, RTLD_LAZY | RTLD_NODELETE)
                  : NULL;
    if (library && !maker->open(address))
        sensor_close();
    return library;
}

void sensor_close(void)
{
    (void)CALL(maker->shutdown, (void), );
    dlclose(library);
    library = NULL;
}

double sensor_joules(void)
{
    return maker->joules();
}

struct reading sensor_read(void)
{
    return maker->read();
}
