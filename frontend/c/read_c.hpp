// The C front end. The top of read_c.cpp tells how its folders work together.
#pragma once

#include <set>

#include "frontend/c/clang/source_layout.hpp"
#include "frontend/options.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

// The name of the result that holds what the function returns.
constexpr const char* kReturnedName = "return";

// A tree of regions has an array for each member of the caller's structs: pixels[i].r is pixels_r[i]. This
// tells where that array's elements lie in the structs. Offsets and strides are in bytes.
struct StructMember {
  struct Level {
    int64_t count, stride;
  };

  std::string whole;          // The argument that is the struct, or the array of them.
  bool is_in_scalar = false;  // That argument is one struct, and neither an array nor a pointer.
  int64_t offset = 0;
  std::vector<Level> inner;  // The arrays around the member within one struct, the innermost first.
  int64_t stride = 0;        // From one struct to the next.
};

// What it takes to call a kernel from the place in the user's file that it came from.
// Arguments and results are named as the variables are there.
struct COrigin {
  c_source::SourceLayout layout;
  std::set<std::string> addressable;  // The scalar arguments that a pointer may point to.
  std::set<std::string> not_null;     // The pointers that the kernel tests, and takes not to be null.
  // The sizes must fit in this many bits, or else C's integers might wrap where the Program's do not.
  std::optional<int> size_bits;
  std::map<std::string, StructMember> struct_members;
  // Formulas for the sizes that are not arguments, such as a_length. Op::Index k is Kernel::parameters[k].
  std::map<std::string, ExprPtr> lengths;
  std::optional<Note> obstacle;  // Why a drop-in cannot call the kernel, and what would help.
};

struct CKernel {
  LoweredKernel lowered;
  COrigin origin;
};

// A Program if the kernel is static, and otherwise a tree. Throws UserError for what neither can hold, and
// for a fault that is certain.
CKernel read_c(const std::shared_ptr<const SourceFile>& file, const FrontendOptions& options = {});

}  // namespace kpnc
