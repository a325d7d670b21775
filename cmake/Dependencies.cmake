# MPI and parallel HDF5 come from the system. The small libraries come from it if they can, and are
# otherwise fetched into the build folder, which needs git and no root.
include(FetchContent)

find_package(Threads REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL AND NOT HDF5_PROVIDES_PARALLEL)
  message(FATAL_ERROR "The HDF5 in ${HDF5_INCLUDE_DIRS} is serial. Install libhdf5-openmpi-dev, load "
    "a parallel HDF5 module or set HDF5_ROOT, then configure in a fresh build folder.")
endif()

option(MINIAPP_FETCH_ALL "Fetch the small libraries even if the system has them" OFF)

# Make the target deps::NAME. If the system has the header and the library, that is all. If not, the
# source is fetched and `source` names its folder: the caller fills in deps_NAME.
function(miniapp_find name header library repository tag)
  add_library(deps_${name} INTERFACE)
  add_library(deps::${name} ALIAS deps_${name})
  find_path(${name}_INCLUDE_DIR ${header})
  if(library)
    find_library(${name}_LIBRARY ${library})
  endif()
  if(NOT MINIAPP_FETCH_ALL AND ${name}_INCLUDE_DIR AND (${name}_LIBRARY OR NOT library))
    target_include_directories(deps_${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
    target_link_libraries(deps_${name} INTERFACE ${${name}_LIBRARY})
    set(source "" PARENT_SCOPE)
    return()
  endif()
  message(STATUS "Fetching ${name} ${tag} from ${repository}")
  # SOURCE_SUBDIR names no folder, so that the library's own build and install rules stay out.
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON
                       SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  set(source ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# Build a fetched library with its own CMake files.
function(miniapp_add_fetched name source)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_WARN_DEPRECATED OFF)
  set(CMAKE_C_EXTENSIONS ON)
  add_subdirectory(${source} ${CMAKE_BINARY_DIR}/fetched/${name} EXCLUDE_FROM_ALL)
endfunction()

function(miniapp_find_inih)
  miniapp_find(inih ini.h inih https://github.com/benhoyt/inih.git r55)
  if(source)
    add_library(inih STATIC ${source}/ini.c)
    target_include_directories(deps_inih SYSTEM INTERFACE ${source})
    target_link_libraries(deps_inih INTERFACE inih)
  endif()
endfunction()

function(miniapp_find_jansson)
  miniapp_find(jansson jansson.h jansson https://github.com/akheron/jansson.git v2.14)
  if(source)
    set(JANSSON_BUILD_DOCS OFF)
    set(JANSSON_EXAMPLES OFF)
    set(JANSSON_WITHOUT_TESTS ON)
    set(JANSSON_INSTALL OFF)
    miniapp_add_fetched(jansson ${source})
    target_include_directories(deps_jansson SYSTEM INTERFACE ${CMAKE_BINARY_DIR}/fetched/jansson/include)
    target_link_libraries(deps_jansson INTERFACE jansson)
  endif()
endfunction()

function(miniapp_find_cmocka)
  miniapp_find(cmocka cmocka.h cmocka https://gitlab.com/cmocka/cmocka.git cmocka-1.1.5)
  if(source)
    set(WITH_EXAMPLES OFF)
    miniapp_add_fetched(cmocka ${source})
    target_include_directories(deps_cmocka SYSTEM INTERFACE ${source}/include)
    target_link_libraries(deps_cmocka INTERFACE cmocka)
  endif()
endfunction()

function(miniapp_find_random123)
  miniapp_find(random123 Random123/philox.h "" https://github.com/DEShawResearch/random123.git v1.14.0)
  if(source)
    target_include_directories(deps_random123 SYSTEM INTERFACE ${source}/include)
  endif()
endfunction()

# Only its device functions are used, and they are all in headers.
function(miniapp_find_hiprand)
  miniapp_find(hiprand hiprand/hiprand_kernel.h "" https://github.com/ROCm/hipRAND.git rocm-6.1.2)
  if(source)
    set(generated ${CMAKE_BINARY_DIR}/fetched/hiprand)
    file(CONFIGURE OUTPUT ${generated}/hiprand/hiprand_version.h
         CONTENT "/* hipRAND's own build writes this header. Its device functions need nothing in it. */\n")
    target_include_directories(deps_hiprand SYSTEM INTERFACE ${source}/library/include ${generated})
  endif()
endfunction()

miniapp_find_inih()
miniapp_find_jansson()
