cmake_minimum_required(VERSION 3.21)
project(kpnc VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
# No contraction: the reference interpreter must round after every operation.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
pkg_check_modules(ISL REQUIRED IMPORTED_TARGET isl)
# A linker does not compare signatures, so another version could build and then give wrong results.
if(ISL_VERSION VERSION_LESS 0.25 OR ISL_VERSION VERSION_GREATER_EQUAL 0.28)
  message(FATAL_ERROR "kpnc needs isl 0.25 to 0.27, and this is ${ISL_VERSION}. "
    "isl_repairs.cpp and isl_operations.cpp in model/polyhedra wrap functions that are private to isl: "
    "compare them with this version's source before you widen the range.")
endif()
pkg_check_modules(TINYXML2 REQUIRED IMPORTED_TARGET tinyxml2)

# Parsing these takes a third of the time that a file needs to compile.
set(common_headers <isl/cpp.h> <fmt/format.h> <algorithm> <filesystem> <functional> <map> <memory> <optional> <set>
    <span> <string> <variant> <vector>)

# The library kpnc_FOLDER, from every source file below the current folder.
function(kpnc_add_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(kpnc_${folder} STATIC ${sources})
  target_include_directories(kpnc_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(kpnc_${folder} PUBLIC ${ARGN})
  # At -O1, GCC 14.2 takes a function that hands a std::initializer_list on to std::min for one that reads no memory,
  # and drops the stores to the list. Value ranges then come out wrong, and kernels with them.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(kpnc_${folder} PRIVATE -fno-ipa-modref)
  endif()
  if(folder STREQUAL model)
    target_precompile_headers(kpnc_model PRIVATE ${common_headers})
  else()
    target_precompile_headers(kpnc_${folder} REUSE_FROM kpnc_model)
  endif()
endfunction()

# Lets SOURCE include TABLE, which holds the files that the patterns match below the project's root.
function(kpnc_embed_files target source table)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
  set(table ${CMAKE_CURRENT_BINARY_DIR}/${table})
  add_custom_command(OUTPUT ${table}
    COMMAND ${CMAKE_COMMAND} "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded}" "-DOUTPUT=${table}"
            -P ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
    DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${table})
  set_source_files_properties(${source} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

set(compiler_folders model frontend analysis transform backend driver)
foreach(folder ${compiler_folders})
  add_subdirectory(${folder})
endforeach()
add_subdirectory(packaging)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
