// All that differs between Windows and POSIX systems such as Linux and macOS. Valid C11 and C++.
// It stays clear of windows.h, whose macros would take many of a kernel's names.
#ifndef KPNC_SYSTEM_H
#define KPNC_SYSTEM_H

#include <stdint.h>
#include <stdlib.h>

#ifndef _WIN32

// Memory to release with free. `bytes` is a multiple of `alignment`.
#define KPNC_ALIGNED_MEMORY(alignment, bytes) aligned_alloc(alignment, bytes)
// The alignment that a type in such memory can have.
#define KPNC_HEAP_ALIGNMENT(alignment) (alignment)
// Before a member of a struct: it shares no cache line with what precedes it.
#define KPNC_APART _Alignas(KPNC_CACHE_LINE)
#define KPNC_ONLINE_CORES() sysconf(_SC_NPROCESSORS_ONLN)
#define KPNC_PRINTF printf
// Whether threads may outlive a call, to be ended when the code is unloaded.
#define KPNC_KEEPS_THREADS 1

#else

// On Windows, memory that free can release is aligned to 16 bytes at most, so padding keeps members apart.
#define KPNC_ALIGNED_MEMORY(alignment, bytes) malloc(bytes)
#define KPNC_HEAP_ALIGNMENT(alignment) ((alignment) < 16 ? (alignment) : 16)
#define KPNC_APART \
  uint64_t:        \
  64, : 64, : 64, : 64, : 64, : 64, : 64, : 64;
#define KPNC_ONLINE_CORES() pthread_num_processors_np()
#define KPNC_PRINTF __MINGW_PRINTF_FORMAT
// A DLL is unloaded under a lock that every ending thread needs, so joining threads then would deadlock.
#define KPNC_KEEPS_THREADS 0

// GCC spills AVX registers as if the stack were aligned for them, which here it is not (bug 54412).
// The assembler gets macros that turn each aligned move into its unaligned twin, which is as fast.
#if defined(__AVX__) && !defined(__clang__)
#define KPNC_UNALIGN(move, twin) ".macro " #move " operands:vararg\n" #twin " \\operands\n.endm\n"
// clang-format off
__asm__(".ifndef .Lkpnc_unaligned\n.set .Lkpnc_unaligned, 1\n"
        KPNC_UNALIGN(vmovaps, vmovups) KPNC_UNALIGN(vmovapd, vmovupd) KPNC_UNALIGN(vmovdqa, vmovdqu)
        KPNC_UNALIGN(vmovdqa32, vmovdqu32) KPNC_UNALIGN(vmovdqa64, vmovdqu64) ".endif");
// clang-format on
#endif

#endif

#endif
