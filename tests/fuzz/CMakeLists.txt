# The program's own libraries, built by clang with libFuzzer's coverage. run.sh uses this.
cmake_minimum_required(VERSION 3.22)
project(miniapp_fuzz LANGUAGES C)

set(MINIAPP_SANITIZE ON CACHE BOOL "")
set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "")
add_subdirectory(../.. miniapp EXCLUDE_FROM_ALL)
target_compile_options(miniapp_core PRIVATE -fsanitize=fuzzer-no-link -O1)

add_executable(fuzz readers.c held.c)
target_link_libraries(fuzz PRIVATE miniapp_core)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer
  LINKER:--wrap=reallocarray,--wrap=vasprintf,--wrap=free,--wrap=fopen,--wrap=fclose)
