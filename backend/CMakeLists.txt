find_package(nlohmann_json REQUIRED)

kpnc_add_library(backend kpnc_model)
target_link_libraries(kpnc_backend PRIVATE nlohmann_json::nlohmann_json PkgConfig::TINYXML2)

# The binary carries runtime/ and hw/, so that it can copy them beside generated code wherever it is installed.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/runtime/* ${PROJECT_SOURCE_DIR}/hw/*)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
set(table ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.inc)
add_custom_command(OUTPUT ${table}
  COMMAND ${CMAKE_COMMAND} "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded}" "-DOUTPUT=${table}"
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
  VERBATIM)
target_sources(kpnc_backend PRIVATE ${table})
set_source_files_properties(files.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
