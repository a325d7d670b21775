/* Textures over arrays. AMD's GPUs have one way to their cache, and so get none. */
#include "gpu.h"

uint64_t device_texture_create([[maybe_unused]] void *array, [[maybe_unused]] int64_t count,
                               [[maybe_unused]] int item_bytes)
{
#ifdef CUDART_VERSION
    cudaResourceDesc items = {};
    items.resType = cudaResourceTypeLinear;
    items.res.linear.devPtr = array;
    items.res.linear.desc =
        item_bytes == sizeof(int4) ? cudaCreateChannelDesc<int4>() : cudaCreateChannelDesc<int2>();
    items.res.linear.sizeInBytes = (size_t)(count * item_bytes);
    const cudaTextureDesc as_stored = {};

    int device;
    size_t longest;
    HIP_CHECK(hipCUDAErrorTohipError(cudaGetDevice(&device)));
    HIP_CHECK(hipCUDAErrorTohipError(
        cudaDeviceGetTexture1DLinearMaxWidth(&longest, &items.res.linear.desc, device)));
    cudaTextureObject_t texture = 0;
    if (count > 0 && (size_t)count <= longest)
        HIP_CHECK(
            hipCUDAErrorTohipError(cudaCreateTextureObject(&texture, &items, &as_stored, nullptr)));
    return texture;
#else
    return 0;
#endif
}

void device_texture_destroy([[maybe_unused]] uint64_t texture)
{
#ifdef CUDART_VERSION
    if (texture)
        HIP_CHECK(hipCUDAErrorTohipError(cudaDestroyTextureObject(texture)));
#endif
}
