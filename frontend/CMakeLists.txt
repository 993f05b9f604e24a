kpnc_add_library(frontend kpnc_model)
target_link_libraries(kpnc_frontend PRIVATE PkgConfig::TINYXML2)
