// The array of the Program that holds each C variable, and the element of it that a pointer refers to.
//
// a[i * m + j] is not affine while m is symbolic. So the Program's array gets rows of m elements, and the
// access becomes a[i][j].
#pragma once

#include <deque>

#include "frontend/c/nests/state/decisions.hpp"
#include "frontend/c/nests/state/iterations.hpp"
#include "frontend/c/nests/state/values.hpp"

namespace kpnc::c_source {

struct VariableStorage {
  const Declaration* variable;
  size_t array;
  std::vector<isl::pw_aff> rows;     // The array's extents after the first.
  std::optional<Polynomial> length;  // The number of elements, if the declaration gives it.
  bool is_flat = false;              // Its rows come from its subscripts, and not from its declaration.
  bool is_allocated = false;         // By a malloc or calloc in the kernel.
  bool is_open = false;              // Its first extent is unknown until all its accesses have been seen.
};

// Storages are known by number. A declaration gets a new one each time that the walk passes it.
class Storages {
 public:
  Storages(ProgramBuilder& builder, ActiveIterations& iterations, Decisions& decisions)
      : builder_(builder), iterations_(iterations), decisions_(decisions) {}

  const VariableStorage& operator[](size_t storage) const { return storages_[storage]; }
  const std::deque<VariableStorage>& all() const { return storages_; }
  size_t number_of(const Declaration* variable) const { return numbers_.at(variable); }

  size_t add_scalar(const Declaration& variable);
  // `first` is the first extent, if that is known, and `extents` are the others.
  size_t add_array(const Declaration& variable, std::optional<Polynomial> first,
                   std::vector<Polynomial> extents);
  // Makes up a scalar variable.
  const Declaration& add_temporary(const std::string& name, const Type& type, const Location& location);
  void mark_allocated(size_t storage) { storages_[storage].is_allocated = true; }

  Place place_of(const Declaration& variable, const Location& location) const;
  // Throws Retry if the access shows that a flat array needs other rows, and NotStatic if no rows will do.
  Place place_of(const AffinePointer& pointer, const Node& access);

 private:
  std::vector<isl::pw_aff> delinearised(const VariableStorage& storage, const Polynomial& offset,
                                        const Node& access);
  [[noreturn]] void learn_rows(const VariableStorage& storage, const Polynomial& offset, const Node& access);
  void check_open_bounds(const VariableStorage& storage, const std::vector<isl::pw_aff>& subscripts,
                         const Location& location);

  ProgramBuilder& builder_;
  ActiveIterations& iterations_;
  Decisions& decisions_;
  std::deque<VariableStorage> storages_;
  std::deque<Declaration> temporaries_;
  std::map<const Declaration*, size_t> numbers_;  // The latest storage of each variable.
};

}  // namespace kpnc::c_source
