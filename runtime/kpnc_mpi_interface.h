// What the functions of --target mpi take and return, beside kpnc_interface.h. Valid C11 and C++.
#ifndef KPNC_MPI_INTERFACE_H
#define KPNC_MPI_INTERFACE_H

#include <mpi.h>

#include "kpnc_interface.h"

// One rank's part of an array. It is laid out like the whole array, with a shorter extent in one dimension.
typedef struct {
  int dimension;  // The dimension that is cut, from 0. If it is -1, rank 0 has the whole array.
  // The subscripts along that dimension, from 0, that this rank owns: it supplies their inputs and gets their
  // results.
  int64_t first, count;
  // The subscripts that the rank stores. Those that it does not own are its halo, which a call overwrites.
  int64_t stored_first, stored_count;
  int64_t elements;  // How many elements to allocate.
} kpnc_part;

// What one call took, without the scattering of its arguments and the gathering of its results.
typedef struct {
  int64_t bytes, messages;  // Sent by all ranks together.
  int64_t nanoseconds;      // Until the last rank had finished, as this one saw it.
} kpnc_tally;

#endif
