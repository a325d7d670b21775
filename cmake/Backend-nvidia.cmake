# The kernels in kernels/hip, compiled by nvcc.
include(cmake/HipKernels.cmake)
find_package(CUDAToolkit 11.0 REQUIRED)

if(MINIAPP_GPU_ARCH)
  string(REPLACE "sm_" "" CMAKE_CUDA_ARCHITECTURES "${MINIAPP_GPU_ARCH}")
elseif(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # V100, A100 and H100, as far as the toolkit knows them. Other GPUs compile the embedded PTX.
  if(CUDAToolkit_VERSION VERSION_LESS 11.8)
    set(CMAKE_CUDA_ARCHITECTURES 70-real 80)
  elseif(CUDAToolkit_VERSION VERSION_LESS 13.0)
    set(CMAKE_CUDA_ARCHITECTURES 70-real 80-real 90)
  else()
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  endif()
endif()
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
enable_language(CXX)
enable_language(CUDA)

miniapp_add_hip_kernels(CUDA)
set_target_properties(miniapp_kernels PROPERTIES CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
target_compile_definitions(miniapp_kernels PRIVATE __HIP_PLATFORM_NVIDIA__ __HIP_PLATFORM_NVCC__)
target_compile_options(miniapp_kernels PRIVATE --fmad=false -Wno-deprecated-gpu-targets
  -Xcompiler=-ffp-contract=off,-Wall,-Wextra,-Wno-unknown-pragmas
  $<$<BOOL:${MINIAPP_WERROR}>:-Werror=all-warnings>)

if(MINIAPP_HIP_ROOT)
  if(NOT EXISTS ${MINIAPP_HIP_ROOT}/include/hip/hip_runtime.h)
    message(FATAL_ERROR "MINIAPP_HIP_ROOT is '${MINIAPP_HIP_ROOT}', which has no include/hip/hip_runtime.h.")
  endif()
  target_include_directories(miniapp_kernels SYSTEM PRIVATE ${MINIAPP_HIP_ROOT}/include)
  target_link_libraries(miniapp_kernels PRIVATE CUDA::cuda_driver) # for hipStreamWaitValue64
else()
  target_include_directories(miniapp_kernels BEFORE PRIVATE kernels/hip/nvidia)
endif()

miniapp_find_hiprand()
target_link_libraries(miniapp_kernels PRIVATE deps::hiprand)

find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(NVTX_INCLUDE_DIR)
  target_compile_definitions(miniapp_kernels PRIVATE MINIAPP_NVTX)
  target_link_libraries(miniapp_kernels PRIVATE ${CMAKE_DL_LIBS})
endif()

find_path(CUBLAS_INCLUDE_DIR cublas_v2.h HINTS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(MINIAPP_VENDOR_BLAS AND CUBLAS_INCLUDE_DIR AND TARGET CUDA::cublas)
  target_compile_definitions(miniapp_kernels PRIVATE MINIAPP_CUBLAS)
  target_link_libraries(miniapp_kernels PRIVATE CUDA::cublas)
endif()

miniapp_find_ccl(NCCL nccl.h nccl $ENV{NCCL_HOME} $ENV{NCCL_ROOT} ${CUDAToolkit_TARGET_DIR} ${CUDAToolkit_LIBRARY_ROOT})

set(MINIAPP_KERNEL_COMPILER "nvcc ${CMAKE_CUDA_COMPILER_VERSION}")
string(REGEX REPLACE "-(real|virtual)" "" MINIAPP_BUILT_FOR "${CMAKE_CUDA_ARCHITECTURES}")
list(TRANSFORM MINIAPP_BUILT_FOR PREPEND sm_ REGEX "^[0-9]")
