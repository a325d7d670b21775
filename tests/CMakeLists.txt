# Labels: quick (kernels and exchanges, about a minute on a GPU), full, faults (breaks a copy
# of the program), and long (needs much memory).
miniapp_find_cmocka()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

string(REGEX REPLACE ";.*" "" first_gpu "${MINIAPP_GPU_ARCH}")
set(environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMP_WAIT_POLICY=passive
  MINIAPP_EXE=$<TARGET_FILE:miniapp> MINIAPP_MPIEXEC=${MPIEXEC_EXECUTABLE}
  MINIAPP_CMAKE=${CMAKE_COMMAND} "MINIAPP_GPU_ARCH=${first_gpu}")
if(MINIAPP_BACKEND MATCHES "cpu|emulated")
  # Open MPI would spend most of its start looking for networks and PCI devices.
  list(APPEND environment OMPI_MCA_pml=ob1 HWLOC_COMPONENTS=-pci,-linuxio HWLOC_PLUGINS_PATH=/dev/null)
endif()
if(MINIAPP_SANITIZE)
  # Telling our leaks from MPI's is slow, so test_leaks.py alone looks for them.
  list(APPEND environment ASAN_OPTIONS=detect_leaks=0:exitcode=99 UBSAN_OPTIONS=exitcode=99)
endif()

function(miniapp_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" ENVIRONMENT "${environment}" TIMEOUT 1800)
endfunction()

# unit_test(NAME RANKS...) runs unit/test_NAME.c on each number of ranks.
function(unit_test name)
  add_executable(test_${name} unit/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE miniapp_core deps::cmocka)
  foreach(ranks ${ARGN})
    miniapp_test(${name}_on_${ranks} "quick;full"
      ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test_${name}>)
  endforeach()
endfunction()

set(system ${CMAKE_CURRENT_SOURCE_DIR}/system)
set(pytest ${Python3_EXECUTABLE} -B -m pytest)
if(MINIAPP_BACKEND STREQUAL emulated)
  include(emulator/Tests.cmake)
  return()
endif()

unit_test(number 1)
unit_test(exact_sum 1)
unit_test(decomposition 1)
unit_test(heat_kernels 1)
unit_test(pipeline_kernels 1)
unit_test(sgemm_kernels 1)
unit_test(outliers 1)
unit_test(recording 1)
target_link_options(test_recording PRIVATE LINKER:--wrap=dlopen,--export-dynamic)
unit_test(folder 2)
unit_test(mpi_exchange 1 2 3 5)
target_link_options(test_mpi_exchange PRIVATE LINKER:--wrap=device_pin,--wrap=MPI_Comm_split_type)
unit_test(halo 1 2 3 4 7)
unit_test(particles 1 2 3 4 8)
unit_test(waits 4)
target_compile_definitions(test_waits PRIVATE INPUTS="${PROJECT_SOURCE_DIR}/inputs")
unit_test(cgroup 1)
unit_test(placement 4)
target_link_options(test_placement PRIVATE
  LINKER:--wrap=device_count,--wrap=device_open,--wrap=device_close)

add_library(mishaps MODULE system/mishaps.c)
target_compile_definitions(mishaps PRIVATE _GNU_SOURCE)
target_link_libraries(mishaps PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})

set(program_tests ${pytest} ${system} --ignore ${system}/lab)
# Most of a system test is waiting for MPI to start.
set(parallel -n auto --maxprocesses 6)
miniapp_test(system_quick "quick;full" ${program_tests} ${parallel} -m quick)
miniapp_test(system full ${program_tests} ${parallel} -m "not quick and not long and not faults")
# Python and job scripts, in which the sanitizers have nothing to find. A module shares its runs.
if(NOT MINIAPP_SANITIZE)
  miniapp_test(lab full ${pytest} ${system}/lab -n 3 --dist loadfile)
endif()
miniapp_test(system_long long ${program_tests} -m long)
set_tests_properties(system_long PROPERTIES TIMEOUT 7200)
miniapp_test(system_faults faults ${program_tests} -m faults)
