# The kernels that every back end compiles. Those that sum over pairs of particles are compiled a
# second time, in mixed precision.
function(miniapp_common_kernels result)
  file(GLOB once CONFIGURE_DEPENDS kernels/common/*.c)
  file(GLOB twice CONFIGURE_DEPENDS kernels/pairs/*.c kernels/variants/lj_*.c kernels/variants/sph_*.c)
  foreach(source ${twice})
    get_filename_component(name ${source} NAME_WE)
    set(mixed ${PROJECT_BINARY_DIR}/generated/${name}_mixed.c)
    file(CONFIGURE OUTPUT ${mixed} CONTENT "#define MIXED_PRECISION\n#include \"${source}\"\n")
    list(APPEND once ${source} ${mixed})
  endforeach()
  set(${result} ${once} PARENT_SCOPE)
endfunction()
