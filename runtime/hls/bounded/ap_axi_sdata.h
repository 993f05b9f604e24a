// A stand-in for AMD's transfer of an AXI4-Stream with side channels.
#ifndef KPNC_AP_AXI_SDATA_H
#define KPNC_AP_AXI_SDATA_H

#include "ap_int.h"

template <int DataBits, int UserBits, int IdBits, int DestinationBits>
struct ap_axiu {  // NOLINT(readability-identifier-naming): the name is AMD's.
  ap_uint<DataBits> data;
  ap_uint<DataBits / 8> keep, strb;
  ap_uint<1> user, last;
};

#endif
