cmake_minimum_required(VERSION 3.16)
project(${KERNEL}_systemc C CXX)

# The standard must be the one that SystemC was built with. Debian's is 17.
set(CMAKE_CXX_STANDARD 17 CACHE STRING "The C++ standard of the SystemC library")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(SYSTEMC REQUIRED IMPORTED_TARGET systemc)

# Contraction would change the results' bits.
add_compile_options(-ffp-contract=off)
add_executable(testbench testbench.cpp)
target_link_libraries(testbench PRIVATE PkgConfig::SYSTEMC m)

if(LINKED_SOURCES)
  add_library(linked OBJECT ${LINKED_SOURCES})
  target_compile_options(linked PRIVATE ${LINKED_FLAGS})
  target_link_libraries(testbench PRIVATE linked)
endif()

if(RTL_SOURCES)
  find_package(verilator REQUIRED HINTS $ENV{VERILATOR_ROOT})
  verilate(testbench PREFIX Vchannels TOP_MODULE ${RTL_TOP} SOURCES ${RTL_SOURCES})
endif()

enable_testing()
add_test(NAME ${KERNEL} COMMAND testbench ${BENCH_ARGUMENTS} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
