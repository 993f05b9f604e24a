// NAME.hpp and NAME.cpp: a function for each process, and the dataflow region that joins them.
#pragma once

#include "backend/hls/declarations.hpp"
#include "backend/hls/shell.hpp"
#include "model/network/dataflow_region.hpp"
#include "model/network/hls_storage.hpp"

namespace kpnc::hls {

struct DesignText {
  std::string header;
  std::string source;
};

// `shell` may be null. The top function then has only plain hls::stream ports.
DesignText print_design(const Network& network, const DataflowRegion& region, const HlsStorage& storage,
                        const Declarations& declared, const cxx::Setup& setup, Shell* shell);

}  // namespace kpnc::hls
