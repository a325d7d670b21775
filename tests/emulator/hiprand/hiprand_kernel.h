/* hipRAND's Philox, which on AMD is rocRAND's under another name. That compiles for the host. */
#pragma once

#include <hip/hip_runtime.h>
#include <rocrand/rocrand_philox4x32_10.h>

#define hiprandStatePhilox4_32_10_t rocrand_state_philox4x32_10
#define hiprand_init rocrand_init
#define hiprand4 rocrand4
