# The kernels in kernels/hip, with hipcc as the C++ compiler. CMake's own HIP language cannot find
# Debian's packages.
include(cmake/HipKernels.cmake)
set(rocm_folders $ENV{ROCM_PATH} $ENV{HIP_PATH} /opt/rocm)
list(APPEND CMAKE_PREFIX_PATH ${rocm_folders})

set(MINIAPP_BUILT_FOR gfx90a)
if(MINIAPP_GPU_ARCH)
  set(MINIAPP_BUILT_FOR ${MINIAPP_GPU_ARCH})
endif()
list(TRANSFORM MINIAPP_BUILT_FOR PREPEND --offload-arch= OUTPUT_VARIABLE offload)

# Told no architecture, hipcc looks for a GPU, which a login node lacks. Told no platform, it takes
# NVIDIA's if it finds nvcc.
find_program(HIPCC hipcc REQUIRED)
set(ENV{HIP_PLATFORM} amd)
set(CMAKE_CXX_COMPILER ${HIPCC})
# CMake tries the compiler with these flags, and would cache them. The kernels get theirs anew.
string(JOIN " " CMAKE_CXX_FLAGS_INIT ${offload})
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
enable_language(CXX)
string(REGEX REPLACE "--offload-arch=[^ ]+" "" CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}")
set_target_properties(miniapp_kernels PROPERTIES
  CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND};-E;env;HIP_PLATFORM=amd")

miniapp_add_hip_kernels(CXX)
target_compile_definitions(miniapp_kernels PRIVATE __HIP_PLATFORM_AMD__)
# Not ours to fix: hipcc passes linker flags while compiling, and rocRAND 5 has a #warning.
target_compile_options(miniapp_kernels PRIVATE -xhip ${offload} -Wno-unused-command-line-argument -Wno-cpp)

# The objects hold finished GPU code, so the C compiler can link them, with MPI's usual flags.
set(CMAKE_CXX_LINKER_PREFERENCE_PROPAGATES OFF)
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES stdc++)
set(CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES "")
find_library(HIP_LIBRARY amdhip64 REQUIRED)
miniapp_find_hiprand()
target_link_libraries(miniapp_kernels PRIVATE ${HIP_LIBRARY} deps::hiprand)

find_path(ROCTX_INCLUDE_DIR roctracer/roctx.h)
find_library(ROCTX_LIBRARY roctx64)
if(ROCTX_INCLUDE_DIR AND ROCTX_LIBRARY)
  target_compile_definitions(miniapp_kernels PRIVATE MINIAPP_ROCTX)
  target_include_directories(miniapp_kernels SYSTEM PRIVATE ${ROCTX_INCLUDE_DIR})
  target_link_libraries(miniapp_kernels PRIVATE ${ROCTX_LIBRARY})
endif()

find_path(HIPBLAS_INCLUDE_DIR hipblas/hipblas.h)
find_library(HIPBLAS_LIBRARY hipblas)
if(MINIAPP_VENDOR_BLAS AND HIPBLAS_INCLUDE_DIR AND HIPBLAS_LIBRARY)
  target_compile_definitions(miniapp_kernels PRIVATE MINIAPP_HIPBLAS)
  target_include_directories(miniapp_kernels SYSTEM PRIVATE ${HIPBLAS_INCLUDE_DIR})
  target_link_libraries(miniapp_kernels PRIVATE ${HIPBLAS_LIBRARY})
endif()

miniapp_find_ccl(RCCL rccl/rccl.h rccl ${rocm_folders})

set(MINIAPP_KERNEL_COMPILER "hipcc (${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION})")
