# Add the kernels in kernels/hip and kernels/common, to be compiled as `language`.
function(miniapp_add_hip_kernels language)
  file(GLOB sources CONFIGURE_DEPENDS kernels/hip/*.hip kernels/common/*.c)
  set_source_files_properties(${sources} PROPERTIES LANGUAGE ${language})
  target_sources(miniapp_kernels PRIVATE ${sources})
  target_include_directories(miniapp_kernels PRIVATE kernels/hip)
  target_compile_definitions(miniapp_kernels PRIVATE MINIAPP_BACKEND="${MINIAPP_BACKEND}")
  set_target_properties(miniapp_kernels PROPERTIES ${language}_STANDARD 17)
endfunction()
