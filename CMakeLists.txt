cmake_minimum_required(VERSION 3.22)
project(miniapp VERSION 0.2.0 DESCRIPTION "MPI + HIP multi-GPU scientific mini-app" LANGUAGES C)

set(MINIAPP_BACKEND cpu CACHE STRING "Where kernels run: cpu, nvidia or amd")
set_property(CACHE MINIAPP_BACKEND PROPERTY STRINGS cpu nvidia amd)
set(MINIAPP_CPU_ARCH native CACHE STRING
    "The processor that the cpu back end is for, such as x86-64-v3; it needs FMA instructions")
set(MINIAPP_GPU_ARCH "" CACHE STRING "GPUs to build for, such as 70;90 or gfx90a; empty for the usual")
set(MINIAPP_HIP_ROOT "" CACHE PATH "A site's HIP for NVIDIA, to use in place of our mapping header")
option(MINIAPP_VENDOR_BLAS "Link cuBLAS or hipBLAS, if there is one, for sgemm.kernel = vendor" ON)
option(MINIAPP_CCL "Link NCCL or RCCL, if there is one, for parallel.transport = ccl" ON)
option(MINIAPP_TESTS "Build the tests" OFF)
option(MINIAPP_WERROR "Treat compiler warnings as errors" OFF)
option(MINIAPP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT MINIAPP_BACKEND MATCHES "^(cpu|nvidia|amd|emulated)$")
  message(FATAL_ERROR "MINIAPP_BACKEND is '${MINIAPP_BACKEND}'. Use cpu, nvidia or amd.")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/Dependencies.cmake)

# The same bits everywhere: only the fused multiply-adds that the source spells out.
add_library(miniapp_options INTERFACE)
target_compile_definitions(miniapp_options INTERFACE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
target_compile_options(miniapp_options INTERFACE
  $<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off -Wall -Wextra -Wshadow>
  $<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${MINIAPP_WERROR}>>:-Werror>)
if(MINIAPP_TESTS) # assert() checks what headers ask of their callers
  target_compile_options(miniapp_options INTERFACE $<$<COMPILE_LANGUAGE:C>:-UNDEBUG>)
endif()
if(MINIAPP_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(miniapp_options INTERFACE "$<$<COMPILE_LANGUAGE:C>:${sanitizers}>")
  target_link_options(miniapp_options INTERFACE ${sanitizers})
endif()

# Plain C that every back end has, apart from the flags of their compilers.
add_library(miniapp_host OBJECT kernels/host/cgroup.c)
target_include_directories(miniapp_host PRIVATE kernels/include)
target_link_libraries(miniapp_host PRIVATE miniapp_options)

add_library(miniapp_kernels STATIC $<TARGET_OBJECTS:miniapp_host>)
target_include_directories(miniapp_kernels PUBLIC kernels/include kernels)
target_link_libraries(miniapp_kernels PUBLIC miniapp_options m)
include(cmake/CommonKernels.cmake)
include(cmake/Backend-${MINIAPP_BACKEND}.cmake)

configure_file(cmake/build_info.h.in generated/build_info.h)
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS src/*.c)
list(REMOVE_ITEM host_sources ${PROJECT_SOURCE_DIR}/src/main.c)
add_library(miniapp_core STATIC ${host_sources})
target_include_directories(miniapp_core PUBLIC src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(miniapp_core PUBLIC miniapp_kernels HDF5::HDF5 MPI::MPI_C deps::inih deps::jansson
                      Threads::Threads rt ${CMAKE_DL_LIBS})

add_executable(miniapp src/main.c)
target_link_libraries(miniapp PRIVATE miniapp_core)

if(MINIAPP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(GNUInstallDirs)
install(TARGETS miniapp)
install(DIRECTORY inputs jobs DESTINATION ${CMAKE_INSTALL_DATADIR}/miniapp USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR TGZ)
string(REPLACE ";" "-" architectures "${MINIAPP_BUILT_FOR}")
set(CPACK_PACKAGE_FILE_NAME
    miniapp-${PROJECT_VERSION}-${MINIAPP_BACKEND}-${CMAKE_SYSTEM_PROCESSOR}-${architectures})
include(CPack)
