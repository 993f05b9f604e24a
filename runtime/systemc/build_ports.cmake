cmake_minimum_required(VERSION 3.16)
project(${KERNEL}_systemc CXX)

# The standard must be the one that SystemC was built with. Debian's is 17.
set(CMAKE_CXX_STANDARD 17 CACHE STRING "The C++ standard of the SystemC library")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(SYSTEMC REQUIRED IMPORTED_TARGET systemc)
find_package(verilator REQUIRED HINTS $ENV{VERILATOR_ROOT})

# A platform takes this folder by add_subdirectory, and links this library.
add_library(${KERNEL}_module STATIC)
file(STRINGS rtl/files.f RTL_SOURCES)
list(TRANSFORM RTL_SOURCES PREPEND rtl/)
verilate(${KERNEL}_module PREFIX ${RTL_CLASS} TOP_MODULE ${KERNEL} SOURCES ${RTL_SOURCES})
target_include_directories(${KERNEL}_module PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(${KERNEL}_module PUBLIC PkgConfig::SYSTEMC)

if(PROJECT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR AND EXISTS ${PROJECT_SOURCE_DIR}/testbench.cpp)
  add_executable(testbench testbench.cpp)
  target_link_libraries(testbench PRIVATE ${KERNEL}_module)
  enable_testing()
  add_test(NAME ${KERNEL} COMMAND testbench ${BENCH_ARGUMENTS} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
