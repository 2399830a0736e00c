cmake_minimum_required(VERSION 3.21)
project(example LANGUAGES CXX)
enable_language(HIP)
find_package(hip 6 REQUIRED)
find_package(hipblas REQUIRED)
enable_testing()

include_directories(..)
add_compile_definitions(FACTOR=5)

add_library(kernels SHARED scale.hip)
add_executable(user main.cpp)
target_link_libraries(user kernels hip::host roc::hipblas)
add_test(NAME user COMMAND user)

add_executable(together main.cpp scale.hip)
target_link_libraries(together hip::host)
add_test(NAME together COMMAND together)
