# The kernels in kernels/cpu and kernels/common, with OpenMP.
find_package(OpenMP REQUIRED COMPONENTS C)
miniapp_find_random123()

file(GLOB cpu_sources CONFIGURE_DEPENDS kernels/cpu/*.c kernels/variants/heat_*.c kernels/variants/sgemm_*.c)
miniapp_common_kernels(common_sources)
target_sources(miniapp_kernels PRIVATE ${cpu_sources} ${common_sources})
target_compile_definitions(miniapp_kernels PUBLIC MINIAPP_ON_CPU)
target_include_directories(miniapp_kernels PRIVATE kernels/cpu)
target_link_libraries(miniapp_kernels PRIVATE OpenMP::OpenMP_C deps::random123)

# Neither changes a value, and both let loops be vectorised.
target_compile_options(miniapp_kernels PRIVATE -fno-math-errno -fno-trapping-math)

# Without FMA instructions, fma() is a slow library call.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" OR MINIAPP_CPU_ARCH MATCHES "^armv")
  target_compile_options(miniapp_kernels PRIVATE -march=${MINIAPP_CPU_ARCH})
else()
  target_compile_options(miniapp_kernels PRIVATE -mcpu=${MINIAPP_CPU_ARCH})
endif()

# Loops over a few neighbours cannot fill wider vectors, and would run in their scalar remainders.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(${common_sources} PROPERTIES COMPILE_OPTIONS -mprefer-vector-width=256)
endif()

set(MINIAPP_KERNEL_COMPILER "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
set(MINIAPP_BUILT_FOR ${MINIAPP_CPU_ARCH})
