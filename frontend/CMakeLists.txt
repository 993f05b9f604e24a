kpnc_add_library(frontend kpnc_model)
target_link_libraries(kpnc_frontend PRIVATE PkgConfig::TINYXML2)

# libclang is loaded by its path when a C file is read, and is not linked.
find_path(LIBCLANG_INCLUDE clang-c/Index.h HINTS /usr/lib/llvm-19/include REQUIRED)
find_library(LIBCLANG NAMES clang-19 clang HINTS /usr/lib/llvm-19/lib REQUIRED)
target_include_directories(kpnc_frontend SYSTEM PRIVATE ${LIBCLANG_INCLUDE})
set_source_files_properties(c/clang/libclang.cpp PROPERTIES COMPILE_DEFINITIONS KPNC_LIBCLANG="${LIBCLANG}")
target_link_libraries(kpnc_frontend PRIVATE ${CMAKE_DL_LIBS})

find_library(MPFR_LIBRARY mpfr REQUIRED)
target_link_libraries(kpnc_frontend PRIVATE ${MPFR_LIBRARY})

# The binary carries the built-in functions that are written in MATLAB.
kpnc_embed_files(kpnc_frontend matlab/syntax/sources.cpp matlab_library.inc frontend/matlab/library/*.m)
