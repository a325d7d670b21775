# For tests: the kernels of a GPU build on the host, against the HIP in tests/emulator.
include(cmake/HipKernels.cmake)
enable_language(CXX)
find_package(Boost REQUIRED COMPONENTS context)
find_package(OpenMP REQUIRED COMPONENTS C)

miniapp_add_hip_kernels(CXX)
file(GLOB emulator_sources CONFIGURE_DEPENDS tests/emulator/*.cpp)
target_sources(miniapp_kernels PRIVATE ${emulator_sources} kernels/cpu/queue.c kernels/cpu/share.c)
set_source_files_properties(kernels/cpu/queue.c kernels/cpu/share.c PROPERTIES
  COMPILE_OPTIONS "-include;borrowed.h")
target_link_options(miniapp_kernels INTERFACE LINKER:--wrap=device_progress)
target_include_directories(miniapp_kernels BEFORE PUBLIC tests/emulator)
target_link_libraries(miniapp_kernels PRIVATE Boost::context OpenMP::OpenMP_C)
# The kernels read vectors from arrays of numbers, which a GPU compiler allows.
set(options -xc++ -march=${MINIAPP_CPU_ARCH} -fno-strict-aliasing -Wno-unknown-pragmas ${sanitizers})
target_compile_options(miniapp_kernels PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
# A billion multiply-adds, and no access to memory.
set_source_files_properties(kernels/hip/probe.hip PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops;-fno-sanitize=all")
if(MINIAPP_GPU_ARCH STREQUAL wave64)
  target_compile_definitions(miniapp_kernels PUBLIC $<$<COMPILE_LANGUAGE:CXX>:__HIP_PLATFORM_AMD__>)
elseif(NOT MINIAPP_GPU_ARCH STREQUAL wave32)
  message(FATAL_ERROR "MINIAPP_GPU_ARCH is '${MINIAPP_GPU_ARCH}'. Use wave32 or wave64.")
endif()

set(MINIAPP_KERNEL_COMPILER "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
set(MINIAPP_BUILT_FOR ${MINIAPP_GPU_ARCH})
