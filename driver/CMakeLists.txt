find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(DATA_FORMATS REQUIRED IMPORTED_TARGET matio sndfile stb)

kpnc_add_library(driver kpnc_frontend kpnc_transform kpnc_backend)
get_target_property(sources kpnc_driver SOURCES)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
set_target_properties(kpnc_driver PROPERTIES SOURCES "${sources}")
target_compile_definitions(kpnc_driver PRIVATE KPNC_VERSION="${PROJECT_VERSION}")
target_link_libraries(kpnc_driver PRIVATE
  CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::DATA_FORMATS Threads::Threads ${CMAKE_DL_LIBS})
# The parser is all templates, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(kpnc main.cpp)
target_link_libraries(kpnc PRIVATE kpnc_driver)
set_target_properties(kpnc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
