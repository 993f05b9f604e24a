// Past these, an input is refused. docs/limits.md states each one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "model/support/diagnostic.hpp"

namespace kpnc::limits {

inline constexpr size_t kSourceBytes = size_t{4} << 20;
inline constexpr size_t kNetworkFileBytes = size_t{64} << 20;
inline constexpr size_t kArrayBytes = size_t{16} << 30;

// These keep the depth of a syntax tree within what the stack allows.
inline constexpr int kNesting = 200;
inline constexpr int kMatlabOperators = 1000;  // In one statement.
inline constexpr int kCOperators = 4000;
inline constexpr int kNetworkFileNesting = 32;

inline constexpr size_t kLoopDepth = 12;
inline constexpr size_t kCallDepth = 64;
inline constexpr size_t kRecursiveCalls = 2048;
inline constexpr size_t kAnonymousCalls = 10'000;  // That one call of an anonymous function leads to.

// Macros can make a small file of C as large as they like.
inline constexpr int kCParsingSeconds = 5;
inline constexpr size_t kCParsingBytes = size_t{1} << 30;
inline constexpr size_t kCSyntaxNodes = 500'000;

inline constexpr size_t kWrittenStatements = 10'000;
// After unrolling and inlining. Those of C still include the stores that turn out to be dead.
inline constexpr size_t kMatlabStatements = 1500;
inline constexpr size_t kMatlabFiringStatements = 100'000;
inline constexpr size_t kRegions = 100'000;
inline constexpr size_t kCStatements = 5000;
inline constexpr size_t kMatlabListedElements = 65'536;
inline constexpr size_t kCListedElements = 4096;

inline constexpr int64_t kMatlabUnrolledIterations = 2048;  // Of one loop.
inline constexpr size_t kCUnrolledIterations = 64;          // Of all loops together.
inline constexpr size_t kLoweringSteps = 500'000;

// isl does about a million operations in a second. On large coefficients it is far slower, hence the seconds.
struct Work {
  unsigned long operations;
  int processor_seconds;
};
inline constexpr Work kLoweringWork{40'000'000, 30};
inline constexpr Work kAnalysisWork{5'000'000, 10};  // For one access, channel or loop nest.

// For a front end that is about to open a loop inside `depth` others.
inline void check_loop_depth(size_t depth, const Location& loop) {
  if (depth < kLoopDepth) return;
  throw UserError("too-deep", loop, "loops are nested deeper than the limit of " + std::to_string(kLoopDepth),
                  "Join short loops into one, or write the shortest ones out.");
}

// A memory of a whole frame gets a note, from this many elements.
constexpr int64_t kSmallestFrame = 256;

}  // namespace kpnc::limits
