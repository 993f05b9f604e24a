// The C front end.
#pragma once

#include <set>

#include "frontend/c/clang/source_layout.hpp"
#include "frontend/options.hpp"
#include "model/region/region_tree.hpp"

namespace kpnc {

// The name of the result that holds what the function returns.
constexpr const char* kReturnedName = "return";

// Where the elements of an array lie that stands for one member of the caller's structs. All is in bytes.
struct StructMember {
  struct Level {
    int64_t count, stride;
  };

  std::string whole;  // The argument that is the struct, or the array of them.
  bool is_in_scalar = false;
  int64_t offset = 0;
  std::vector<Level> inner;  // The arrays within a struct that it is in, the innermost first.
  int64_t stride = 0;        // From one struct to the next.
};

// What it takes to call a kernel from the place in the user's file that it came from.
// Arguments and results are named as the variables are there.
struct COrigin {
  c_source::SourceLayout layout;
  std::set<std::string> addressable;  // The scalar arguments that a pointer may point to.
  std::set<std::string> not_null;     // The pointers that the kernel tests, and takes not to be null.
  // Beyond parameters of so many bits, unsigned or narrowed integers might wrap where the Program does not.
  std::optional<int> size_bits;
  std::map<std::string, StructMember> struct_members;
  // The sizes that are no arguments, as functions of the others. Op::Index numbers one of Kernel::parameters.
  std::map<std::string, ExprPtr> lengths;
  std::optional<Note> obstacle;  // Why no call from there can be right, and what would help.
};

struct CKernel {
  LoweredKernel lowered;
  COrigin origin;
};

// A Program if the kernel is static, and otherwise a tree. Throws UserError for what neither can hold, and
// for a fault that is certain.
CKernel read_c(const std::shared_ptr<const SourceFile>& file, const FrontendOptions& options = {});

}  // namespace kpnc
