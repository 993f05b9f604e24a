kpnc_add_library(model PkgConfig::ISL fmt::fmt)
# The end of isl.cpp says why.
target_link_options(kpnc_model PUBLIC LINKER:--wrap=isl_set_preimage)

# isl's small functions call each other much faster when it is not a shared library.
find_library(ISL_ARCHIVE libisl.a HINTS ${ISL_LIBDIR})
if(ISL_ARCHIVE)
  set_target_properties(PkgConfig::ISL PROPERTIES INTERFACE_LINK_LIBRARIES "${ISL_ARCHIVE};gmp")
endif()
