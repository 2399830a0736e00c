# enable_language(HIP) loads this, and links each HIP target with the target that it names.
if(NOT TARGET hip-lang::device)
  get_filename_component(_hip_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(hip-lang::device INTERFACE IMPORTED GLOBAL)
  set_target_properties(hip-lang::device PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_hip_root}/include"
    INTERFACE_LINK_LIBRARIES "${_hip_root}/lib/libamdhip64.so")
  list(PREPEND CMAKE_PREFIX_PATH "${_hip_root}")  # the libraries must be those of this compiler
  unset(_hip_root)
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
