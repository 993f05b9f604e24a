# find_package(kpnc) gives the program kpnc::kpnc, and:
#
#   kpnc_add_kernel(NAME KERNEL [OPTIONS word...] [LINK file.c...] [DEPENDS file...])
#
# It makes the static library NAME from `kpnc compile KERNEL --target pthread OPTIONS`. The generated header is
# on the library's include path. LINK names the C files of linked functions, which become part of the library
# and are built with the -I and -D of OPTIONS.
# A change to the kernel, to those, or to the files after DEPENDS generates the code again.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/kpncTargets.cmake")

function(kpnc_add_kernel name kernel)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "OPTIONS;LINK;DEPENDS")
  if(given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kpnc_add_kernel does not take: ${given_UNPARSED_ARGUMENTS}")
  endif()
  foreach(file IN LISTS given_LINK)
    list(APPEND given_OPTIONS --link "${file}")
  endforeach()
  get_target_property(program kpnc::kpnc LOCATION)

  # The names of the files are known only once they exist, so they are made while configuring.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.kpnc")
  file(REMOVE_RECURSE "${folder}")
  execute_process(COMMAND "${program}" compile "${kernel}" --target pthread -o "${folder}" ${given_OPTIONS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${program}" "${kernel}" ${given_LINK} ${given_DEPENDS})

  string(REGEX REPLACE "([][*?])" "[\\1]" folder_as_pattern "${folder}")
  file(GLOB sources "${folder_as_pattern}/*.c")
  add_library(${name} STATIC ${sources} ${given_LINK})
  target_compile_features(${name} PRIVATE c_std_11)
  target_include_directories(${name} PUBLIC "${folder}")
  # Linked C must be built as kpnc built it, or its token types and its results could differ.
  target_compile_options(${name} PRIVATE -ffp-contract=off)
  string(REGEX REPLACE "(^|;)(-[DI]);" "\\1\\2" words "${given_OPTIONS}")
  foreach(word IN LISTS words)
    if(word MATCHES "^-I(.+)")
      target_include_directories(${name} PRIVATE "${CMAKE_MATCH_1}")
    elseif(word MATCHES "^-D")
      target_compile_options(${name} PRIVATE "${word}")
    endif()
  endforeach()
  target_link_libraries(${name} PUBLIC Threads::Threads m)
endfunction()
