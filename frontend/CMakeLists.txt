kpnc_add_library(frontend kpnc_model)
