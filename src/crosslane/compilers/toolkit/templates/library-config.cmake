# The target brings the HIP runtime and nothing else.
include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake")
foreach(_hip_target hip::@name@ roc::@name@)
  if(NOT TARGET ${_hip_target})
    add_library(${_hip_target} INTERFACE IMPORTED)
    set_target_properties(${_hip_target} PROPERTIES INTERFACE_LINK_LIBRARIES hip::host)
  endif()
endforeach()
unset(_hip_target)
