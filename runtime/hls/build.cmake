cmake_minimum_required(VERSION 3.16)
project(${KERNEL}_hls C CXX)

# C simulation without Vitis. Point this at AMD's include folder to use their headers.
set(HLS_HEADERS ${PROJECT_SOURCE_DIR}/bounded CACHE PATH "The folder that holds hls_stream.h")
set(CMAKE_CXX_STANDARD 14)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(Threads REQUIRED)

# Contraction would change the results' bits.
add_compile_options(-ffp-contract=off -Wno-unknown-pragmas)
add_library(design OBJECT ${KERNEL}.cpp)
target_include_directories(design PUBLIC ${HLS_HEADERS})
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/${KERNEL}_testbench.cpp)
  return()
endif()
add_executable(testbench ${KERNEL}_testbench.cpp)
target_link_libraries(testbench PRIVATE design Threads::Threads m)

if(LINKED_SOURCES)
  add_library(linked OBJECT ${LINKED_SOURCES})
  target_compile_options(linked PRIVATE ${LINKED_FLAGS})
  target_link_libraries(testbench PRIVATE linked)
endif()

enable_testing()
add_test(NAME ${KERNEL} COMMAND testbench ${BENCH_ARGUMENTS} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
