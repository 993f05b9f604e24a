kpnc_add_library(model PkgConfig::ISL fmt::fmt)
