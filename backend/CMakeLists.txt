find_package(nlohmann_json REQUIRED)

kpnc_add_library(backend kpnc_model)
target_link_libraries(kpnc_backend PRIVATE nlohmann_json::nlohmann_json)
