/* The GPUs that the emulator poses as, and its errors. */
#include "emulator.h"

#include <stdio.h>
#include <stdlib.h>

#include <utility>

constexpr size_t KIB = 1024;

static const model models[] = {{"H100", 32, 90, 48 * KIB, 227 * KIB},
                               {"V100", 32, 70, 48 * KIB, 96 * KIB},
                               {"MI250X", 64, 0, 64 * KIB, 64 * KIB}};

static hipError_t last_error;
static std::string last_cause;

hipError_t refuse(const std::string &cause)
{
    last_cause = cause;
    return last_error = hipErrorRefused;
}

hipError_t hipGetLastError()
{
    return std::exchange(last_error, hipSuccess);
}

const char *hipGetErrorString(hipError_t error)
{
    return error == hipErrorRefused ? last_cause.c_str() : "no error";
}

static const model *wanted_model()
{
    const char *name = getenv("MINIAPP_EMULATOR_GPU");
    for (const model &one : models)
        if (one.warp == warpSize && (!name || strcmp(name, one.name) == 0))
            return &one;
    return nullptr;
}

const model &posed_model()
{
    return *wanted_model();
}

static int count_from(const char *variable)
{
    const char *text = getenv(variable);
    return text ? max(atoi(text), 1) : 1;
}

hipError_t hipGetDeviceCount(int *count)
{
    *count = count_from("MINIAPP_EMULATOR_DEVICES");
    return wanted_model() ? hipSuccess
                          : refuse("MINIAPP_EMULATOR_GPU must be H100 or V100 in the wave32 "
                                   "build, and MI250X in the wave64 build");
}

hipError_t hipSetDevice(int device)
{
    return device >= 0 && device < count_from("MINIAPP_EMULATOR_DEVICES")
               ? hipSuccess
               : refuse("no such device");
}

/* Only with one processor is it true that all resident blocks run at once. With more, launchers cut
 * their work as for a real GPU, but blocks that wait for another rank may wait for ever. */
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int)
{
    snprintf(properties->name, sizeof properties->name, "emulated %s", posed_model().name);
    properties->multiProcessorCount = count_from("MINIAPP_EMULATOR_PROCESSORS");
    return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t, int)
{
    *value = 1000000; /* kHz: clock64() counts nanoseconds */
    return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char *text, int length, int device)
{
    snprintf(text, length, "0000:%02x:00.0", device);
    return hipSuccess;
}

/* Open MPI leaks, which would fail every run. */
extern "C" const char *__asan_default_options() /* NOLINT(bugprone-reserved-identifier) */
{
    return "detect_leaks=0";
}
