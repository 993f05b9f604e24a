find_package(Catch2 REQUIRED)
include(Catch)

add_library(kpnc_test_main OBJECT support/main.cpp)
target_link_libraries(kpnc_test_main PUBLIC Catch2::Catch2)
target_compile_options(kpnc_test_main PRIVATE -O0)
target_compile_definitions(kpnc_test_main INTERFACE KPNC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# The program test_FOLDER, from the source files in tests/FOLDER, linked with the given libraries.
function(kpnc_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  # Test bodies are mostly assertion macros, which take long to optimise and gain nothing.
  target_compile_options(test_${folder} PRIVATE -O0)
  target_include_directories(test_${folder} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(test_${folder} PRIVATE kpnc_test_main ${ARGN})
  catch_discover_tests(test_${folder} TEST_PREFIX "${folder}: ")
endfunction()

kpnc_add_tests(model kpnc_model)
kpnc_add_tests(report kpnc_backend kpnc_frontend kpnc_transform PkgConfig::TINYXML2)
kpnc_add_tests(analysis kpnc_analysis)
kpnc_add_tests(matlab kpnc_frontend kpnc_analysis)
kpnc_add_tests(c kpnc_driver)
kpnc_add_tests(tile kpnc_driver)
add_subdirectory(runtime)
kpnc_add_tests(driver kpnc_driver)
target_compile_definitions(test_driver PRIVATE KPNC_BINARY="$<TARGET_FILE:kpnc>")
add_dependencies(test_driver kpnc)
kpnc_add_tests(network kpnc_frontend kpnc_transform)
kpnc_add_tests(hardware kpnc_driver)
include(hardware/proofs.cmake)
kpnc_add_tests(random kpnc_driver)

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ../README.md ../docs/*.md)
foreach(page ${pages})
  add_test(NAME "docs: the commands of ${page}" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND tests/docs/run_page ${PROJECT_BINARY_DIR} ${page})
endforeach()
