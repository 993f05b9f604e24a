kpnc_add_library(model PkgConfig::ISL fmt::fmt)
target_link_options(kpnc_model PUBLIC LINKER:@${CMAKE_CURRENT_SOURCE_DIR}/isl_repairs.flags)

# isl's small functions call each other much faster when it is not a shared library.
find_library(ISL_ARCHIVE libisl.a HINTS ${ISL_LIBDIR})
if(ISL_ARCHIVE)
  set_target_properties(PkgConfig::ISL PROPERTIES INTERFACE_LINK_LIBRARIES "${ISL_ARCHIVE};gmp")
endif()
