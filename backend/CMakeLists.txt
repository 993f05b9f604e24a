find_package(nlohmann_json REQUIRED)

kpnc_add_library(backend kpnc_model)
target_link_libraries(kpnc_backend PRIVATE nlohmann_json::nlohmann_json PkgConfig::TINYXML2)

# The binary carries these folders, so that it can copy them into generated code wherever it is installed.
kpnc_embed_files(kpnc_backend files.cpp embedded_files.inc runtime/* hw/* operators/*)
