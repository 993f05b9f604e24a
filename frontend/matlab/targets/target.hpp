// Where lowered code goes: into the static Program, into the body of a function that is one firing there, or
// into a tree of regions.
#pragma once

#include <functional>

#include "frontend/matlab/syntax/syntax.hpp"
#include "frontend/matlab/values/tensor.hpp"
#include "model/scalar/function.hpp"

namespace kpnc::matlab {

// The name of storage for a part of an expression.
constexpr const char* kUnnamed = "part";
// The variable's name for messages. Empty for storage that the front end made up.
std::string shown_name(const std::string& name);
// A name for generated code. A hidden flag gets the keyword that it stands for, such as "continue".
std::string readable_name(const std::string& name);

struct Layout {
  Class kind;
  // If it is growable, these are only upper bounds. In a Program they are all Index::kUnbounded.
  Shape shape;
  bool is_growable = false;
};

bool is_same_layout(const Layout& a, const Layout& b);

// Where a value is kept. Each Part of its class has a number: that of an array of a Program, of a variable of
// a Function, or of a memory of a RegionTree.
struct Storage {
  // `add` allocates one part, and returns its number.
  static Storage of(const Layout& layout, const std::function<size_t(const Part&)>& add);

  bool includes(size_t part) const;
  // In the order of Scalar::parts.
  std::vector<size_t> parts() const;
  // The element whose parts `read` gives.
  Scalar element(const std::function<ExprPtr(size_t part, const Type&)>& read) const;

  Layout layout;
  size_t real = 0;
  size_t imaginary = 0;
  std::vector<size_t> extents;  // In a DynamicTarget: the scalars that hold a growable shape.
  std::vector<size_t> upper;
  bool is_argument = false;  // The caller fills it, so the bits above the word of a fi may be anything.
};

struct Write {
  // Each part of the storage, and its value.
  std::vector<std::pair<size_t, ExprPtr>> parts() const;

  Storage storage;
  Subscripts subscripts;
  Scalar value;
};

// A condition's failure in the user's words. Each "{}" in the cause stands for one of `shown`.
struct Complaint {
  std::string cause;
  std::vector<Index> shown;
  std::string way_out;
};

// `command` is null for a loop that the front end adds, as over the elements of an array.
struct LoopHeader {
  std::string counter;
  Progression range;
  const Command* command = nullptr;
  bool is_ordered = true;
};

// The program is not static here. A caller may try again, with the function as one firing or with regions.
class NotStatic : public UserError {
 public:
  using UserError::UserError;
};

class Target {
 public:
  using Action = std::function<void()>;
  // The subscripts to write and the value, for a point of a region.
  using Filler = std::function<std::pair<Subscripts, Scalar>(const Subscripts&)>;

  virtual ~Target() = default;

  virtual bool is_program() const = 0;
  virtual bool has_regions() const { return false; }
  // Throws NotStatic, with this cause, if the kernel may as well be a tree of regions.
  virtual void prefer_regions(const std::string&) {}
  // Returns an action that undoes everything emitted after this call.
  virtual Action checkpoint() = 0;

  // The bound that a growable layout needs for the extent.
  virtual Index room_for(const Index& extent) const = 0;
  virtual Layout layout_for(const Class& kind, const Shape& shape) = 0;
  virtual Storage allocate(const std::string& name, const Layout& layout) = 0;
  // Storage with room for the shape, whose elements are written before they are read.
  virtual Storage allocate_temporary(const std::string& name, const Class& kind, const Shape& shape);
  // Gives growable storage room for the shape, and keeps its elements.
  virtual void reserve(const Storage&, const Shape&) {}
  // The same value, but a table of constants may now be read from a constant memory.
  virtual Tensor tabulated(const Tensor& value) { return value; }
  virtual Scalar load(const Storage& storage, const Subscripts& subscripts) = 0;
  // One statement, which reads before it writes. The calls run even if their results are not used.
  virtual void store(const std::vector<Write>& writes, const std::vector<ExprPtr>& calls = {}) = 0;
  // Records the new shape of growable storage. Returns that shape in terms that later assignments to other
  // variables cannot change.
  virtual Shape record_shape(const Storage& storage, const Shape& shape) = 0;

  // These leave out code that is never reached.
  virtual void loop(const LoopHeader& header, const std::function<void(const Index&)>& body) = 0;
  virtual void branch(const Condition& condition, const Action& then, const Action& otherwise = {}) = 0;
  // Runs `compute`, whose values are used only if the condition holds, as for the b of a && b. Its checks and
  // calls apply only there.
  virtual void where(const Condition& condition, const Action& compute) = 0;
  // The guard for a call that is made here: true if this code is really reached.
  virtual ExprPtr guard() = 0;

  // A static condition rules out the sizes at which it fails, or refuses the kernel if it fails at all of
  // them. Any other is checked at run time.
  virtual void require(const Condition& condition, const Complaint& complaint) = 0;
  // As error(message).
  virtual void raise(const std::string& message) = 0;
  // Returns the value, and reacts with the message at run time if `is_wrong`.
  virtual ExprPtr checked(const ExprPtr& value, const ExprPtr& is_wrong, const std::string& message,
                          Reaction reaction) = 0;

  // `what` is the role of the value in a message: "the subscript".
  virtual Index to_index(const Scalar& value, const std::string& what) = 0;
  virtual Index to_subscript(const Scalar& value) { return to_index(value, "the subscript"); }
  // For a value that has to be static and is not. Throws Restart if a new decision may help, else NotStatic.
  [[noreturn]] virtual void not_static(const ExprPtr& value, const std::string& what) = 0;
  // Throws Restart if a new decision may make the value static, and otherwise returns.
  virtual void try_to_make_static(const ExprPtr& value) = 0;

  void require(const Condition& condition, const std::string& cause) { require(condition, Complaint{cause}); }
  // As require, for an interpretation of the source that holds at most sizes, such as "this matrix is not a
  // vector". If that fails, unrolling is tried before the kernel is refused.
  void assume(const Condition& condition, const Complaint& complaint);
  RunTimeCheck run_time_check();
  Scalar choose(const Condition& condition, const std::function<Scalar()>& then,
                const std::function<Scalar()>& otherwise);
  Scalar to_scalar(const Tensor& value, const std::string& what);
  double to_constant(const Tensor& value, const std::string& what);

  Tensor view(const Storage& storage, const Shape& shape);
  void for_each(const Shape& shape, const std::function<void(const Subscripts&)>& body);
  // Writes an element for each point of the region, as if all values were computed first.
  void fill(const Storage& storage, const Shape& region, const Effort& effort, const Filler& filler);
  // Writes the whole value. Returns its shape, as record_shape does.
  Shape write_all(const Storage& storage, const Tensor& value);
  // A copy that later writes do not change.
  Tensor snapshot(const Tensor& value, const std::string& name);
  // A snapshot if reading the elements many times would repeat work.
  Tensor cheapened(const Tensor& value);

  Location here;
  std::string
      // The built-in function that the user's code called last. Messages give its name, not that of a helper.
      library_function;
  // A trial is an attempt at a loop whose guesses may be wrong (lowering/loops/loop_state.cpp). Nothing is
  // checked in it, and what it emits is undone.
  bool is_trial = false;
  bool is_for_hardware = false;  // These three are as in FrontendOptions.
  bool has_rate = false;
  bool keeps_sums_as_loops = false;

 protected:
  // Whether the value reads what another iteration of the innermost `loops` loops writes.
  virtual bool overlaps(const Write& write, size_t loops) = 0;
  // Runs `write`, which gives the storage all the elements of the shape.
  virtual void overwrite(const Storage&, const Shape&, const Action& write) { write(); }
  Step reacting_step(const std::string& message, Reaction reaction) const;
  // Gives the graph's nodes the present location, unless they have one.
  std::vector<ExprPtr> located(const std::vector<ExprPtr>& roots) const;
};

// Whether the number is computed from elements of the storage. Only a DynamicTarget has such numbers.
bool depends_on_elements(const ExprPtr& number, const Storage& storage);

// Replaces each "{}" by the next text.
std::string filled_in(std::string pattern, const std::vector<std::string>& texts);

}  // namespace kpnc::matlab
