find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(DATA_FORMATS REQUIRED IMPORTED_TARGET libtiff-4>=4.5 sndfile stb zlib)
pkg_check_modules(MATIO REQUIRED matio)

kpnc_add_library(driver kpnc_frontend kpnc_transform kpnc_backend)
get_target_property(sources kpnc_driver SOURCES)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
set_target_properties(kpnc_driver PROPERTIES SOURCES "${sources}")
target_compile_definitions(kpnc_driver PRIVATE KPNC_VERSION="${PROJECT_VERSION}")
target_link_libraries(kpnc_driver PRIVATE
  CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::DATA_FORMATS Threads::Threads ${CMAKE_DL_LIBS})
# matio is loaded by its path when a .mat file is met, and is not linked.
list(GET MATIO_LINK_LIBRARIES 0 matio_path)
set_source_files_properties(data/formats/mat_file.cpp PROPERTIES
  COMPILE_DEFINITIONS KPNC_MATIO="${matio_path}" INCLUDE_DIRECTORIES "${MATIO_INCLUDE_DIRS}")
# The parser is all templates, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

add_executable(kpnc main.cpp)
target_link_libraries(kpnc PRIVATE kpnc_driver)
# isl allocates at almost every step. The sanitizers bring an allocator of their own.
# libstdc++ comes first for its operator new, which throws where that of mimalloc aborts.
find_library(MIMALLOC mimalloc)
if(MIMALLOC AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_libraries(kpnc PRIVATE -Wl,--push-state,--no-as-needed stdc++ ${MIMALLOC} -Wl,--pop-state)
endif()
set_target_properties(kpnc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
