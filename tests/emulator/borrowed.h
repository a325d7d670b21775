/* The emulator takes its streams from cpu/queue.c, and shared allocations from cpu/share.c. They
 * are compiled under other names, since the HIP back end has functions of the same. */
#pragma once

#define device_await cpu_await
#define device_await_counter cpu_await_counter
#define device_event_create cpu_event_create
#define device_event_destroy cpu_event_destroy
#define device_has_reached cpu_has_reached
#define device_on_wait cpu_on_wait
#define device_record cpu_record
#define device_seconds_between cpu_seconds_between
#define device_set_counter cpu_set_counter
#define device_share_attach cpu_share_attach
#define device_share_create cpu_share_create
#define device_share_destroy cpu_share_destroy
#define device_share_detach cpu_share_detach
#define device_wait cpu_wait

/* A GPU works on while the host waits for another rank. So the linker sends those calls here. */
#define device_progress __wrap_device_progress

#include "device.h"
