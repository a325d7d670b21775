/* NVIDIA's driver picks the code for its GPU from what the build holds. That may be code for an
 * older GPU, so launchers choose a variant by the code, and not by the GPU. */
#pragma once

#include "gpu.h"

/* The compute capability that the kernel was compiled for, as 70 for a V100. On AMD it is 0. */
template <auto kernel>
static int code_version()
{
    static const int version = [] {
        hipFuncAttributes compiled = {};
        if (!ON_AMD)
            HIP_CHECK(hipFuncGetAttributes(&compiled, (const void *)kernel));
        return compiled.ptxVersion;
    }();
    return version;
}
