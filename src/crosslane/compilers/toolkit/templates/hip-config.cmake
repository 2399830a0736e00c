# find_package(hip) and find_package(HIP).
get_filename_component(HIP_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET hip::host)
  add_library(hip::amdhip64 INTERFACE IMPORTED)
  set_target_properties(hip::amdhip64 PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${HIP_ROOT_DIR}/include"
    INTERFACE_LINK_LIBRARIES "${HIP_ROOT_DIR}/lib/libamdhip64.so")
  add_library(hip::host INTERFACE IMPORTED)
  set_target_properties(hip::host PROPERTIES INTERFACE_LINK_LIBRARIES hip::amdhip64)
  # For projects whose C++ compiler is hipcc or amdclang++.
  add_library(hip::device INTERFACE IMPORTED)
  set_target_properties(hip::device PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-x hip>"
    INTERFACE_LINK_LIBRARIES hip::host)
endif()

foreach(_hip_name hip HIP)
  set(${_hip_name}_VERSION @hip_version@)
  set(${_hip_name}_INCLUDE_DIR "${HIP_ROOT_DIR}/include")
  set(${_hip_name}_INCLUDE_DIRS "${HIP_ROOT_DIR}/include")
  set(${_hip_name}_LIB_INSTALL_DIR "${HIP_ROOT_DIR}/lib")
  set(${_hip_name}_BIN_INSTALL_DIR "${HIP_ROOT_DIR}/bin")
  set(${_hip_name}_LIBRARY hip::host hip::device)
  set(${_hip_name}_LIBRARIES hip::host hip::device)
  set(${_hip_name}_HIPCC_EXECUTABLE "${HIP_ROOT_DIR}/bin/hipcc")
  set(${_hip_name}_HIPCONFIG_EXECUTABLE "${HIP_ROOT_DIR}/bin/hipconfig")
endforeach()
unset(_hip_name)
set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
