# The emulator is slow, so its builds run only the tests that are about kernels.
target_sources(miniapp_core PRIVATE emulator/short_trial.c)
target_link_options(miniapp_core INTERFACE LINKER:--wrap=peer_trial)
list(APPEND environment MINIAPP_SHUFFLE_STREAMS=1 MINIAPP_CPU_EXE=${PROJECT_SOURCE_DIR}/build/cpu/miniapp)
miniapp_test(against_cpu "quick;full" ${pytest} ${system}/emulated -m "not faults")

add_executable(test_emulator unit/test_emulator.cpp)
set_target_properties(test_emulator PROPERTIES CXX_STANDARD 17)
target_link_libraries(test_emulator PRIVATE miniapp_kernels deps::cmocka)
miniapp_test(emulator "quick;full" $<TARGET_FILE:test_emulator>)

# test_kernel_faults.py fills this folder. The linker takes its file in place of the library's.
set(broken ${PROJECT_BINARY_DIR}/broken)
file(CONFIGURE OUTPUT ${broken}/file.cpp CONTENT "")
add_executable(miniapp_broken EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/src/main.c ${broken}/file.cpp)
set_target_properties(miniapp_broken PROPERTIES CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY ${broken})
target_include_directories(miniapp_broken PRIVATE ${broken}/hip)
target_link_libraries(miniapp_broken PRIVATE miniapp_core)
miniapp_test(kernel_faults "full;faults" ${pytest} ${system}/emulated -m faults)

list(APPEND environment MINIAPP_EMULATOR_PROCESSORS=5)
unit_test(heat_kernels 1)
unit_test(pipeline_kernels 1)
unit_test(sgemm_kernels 1)
if(MINIAPP_GPU_ARCH STREQUAL wave32)
  list(APPEND environment MINIAPP_EMULATOR_GPU=V100)
  miniapp_test(heat_kernels_as_v100 "quick;full" $<TARGET_FILE:test_heat_kernels>)
endif()
