// C's variables and allocated blocks as memories, and checked access to them through pointers.
// Each member of a struct has memories of its own, so an array of structs is a struct of arrays. A stored
// pointer is a tag, which tells the object, and an offset. The objects that it may point into become known
// during the walk, so the kernel is walked again until nothing new is learnt.
#pragma once

#include <deque>
#include <map>
#include <utility>

#include "frontend/c/regions/region_edits.hpp"
#include "frontend/c/regions/state/code.hpp"
#include "frontend/c/regions/state/pointer.hpp"
#include "frontend/c/syntax/syntax.hpp"

namespace kpnc::c_source {

// A variable, a block from malloc, or a member of either.
struct Object {
  enum class Sizing : uint8_t {
    Fixed,    // Its extents are functions of the sizes.
    Guessed,  // Likewise, and the first is as large as the accesses need.
    Varying,  // Its extents are scalars, and its memories are flat.
  };

  bool is_void() const { return element.rank == 0 && !element.element && element.record == nullptr; }

  std::string name;
  Location location;
  CType element;                 // A number, a struct or a pointer. A block is void until it is cast.
  std::vector<ExprPtr> extents;  // Its own, which follow those of the struct that it is a member of.
  Sizing sizing = Sizing::Fixed;
  Memory::Lifetime lifetime = Memory::Lifetime::Call;
  bool is_callers = false;
  bool is_split = false;  // An extent such as n * m is two extents, n and m, of its memories.
  bool is_block = false;  // From malloc or calloc.
  bool is_read_only = false;

  std::optional<size_t> parent;
  const Field* field = nullptr;
  std::vector<std::optional<size_t>> members;  // The object of each field, if that is supported.
  std::optional<size_t> memory;                // Its numbers, or the offsets of its pointers.

  // For an object that holds pointers: the memory of their tags, and what is known of them all.
  std::optional<size_t> tags;
  std::vector<ExprPtr> rows;
  std::set<size_t> targets;
  bool may_be_null = false;
  bool may_have_offset = false;
  bool has_been_read = false;

  // For a malloc in a loop: the scalar that counts its blocks not yet freed. They share one memory.
  std::optional<size_t> blocks_in_use;
};

// The number, struct or pointer that the type is, or is an array of.
CType element_of(CType type);
// The number of bytes that C gives one element.
int64_t bytes_of(const CType& element);
// Whether the types are the same, apart from the sign of an integer.
bool is_compatible(const CType& a, const CType& b);

class Objects {
 public:
  // Gives the first extent of a guessed object whose accesses have no constant bound.
  using OwnLength = std::function<ExprPtr(const Object&)>;

  Objects(Code& code, OwnLength own_length) : code_(code), own_length_(std::move(own_length)) {}

  // objects.cpp
  size_t add(Object object);
  Object& operator[](size_t object) { return objects_[object]; }
  size_t count() const { return objects_.size(); }
  size_t root_of(size_t object) const;
  // Those of the enclosing arrays of structs come first.
  std::vector<ExprPtr> extents_of(size_t number) const;
  std::string name_of(size_t number) const;
  // The object, or its members, that hold numbers or pointers.
  std::vector<size_t> leaves_of(size_t object) const;
  Pointer whole(size_t object) const { return Pointer::to(object, objects_[object].extents); }
  // Adds a Discard or a Reserve of each of the object's memories. That gives a Varying one its present size.
  void renew(size_t object, Region::Kind kind, const Location& location);
  // Checks that a pointer of this type may point there, and gives a block its type.
  void view_as(const Pointer& pointer, const CType& type, const Location& location);
  // The same address, as a pointer to arrays of these extents.
  Pointer in_rows(const Pointer& pointer, std::vector<ExprPtr> rows) const;
  // Whether the last walk learnt something, such as a new target of a pointer, too late to use it.
  bool needs_another_walk() { return std::exchange(needs_another_walk_, false); }
  // Sets the names, extents and lifetimes of the memories.
  void describe_memories(const Memories& written);

  // object_access.cpp
  Pointer member(Pointer place, const Record& record, size_t field, const Location& location);
  ExprPtr load(const Pointer& place, const Type& type, const Location& location);
  Pointer load_pointer(const Pointer& place, const Location& location);
  void store(const Pointer& place, const ExprPtr& value, const Location& location);
  void store(const Pointer& place, const Pointer& value, const Location& location);
  // Within the action, stores give the first contents of static memory, and must be constant.
  void preset(const Code::Action& action);
  // These two take one number, pointer or struct.
  void copy(const Pointer& to, const Pointer& from, const CType& type, const Location& location);
  void fill(const Pointer& to, const ExprPtr& byte, const CType& type, const Location& location);
  void fill_all(const Pointer& array, const ExprPtr& byte, const CType& element, const Location& location);

 private:
  void add_parts(size_t number);
  std::string element_text(size_t number) const;
  void guess_length(size_t object, const Pointer& place);
  void check_not_null(const Pointer& place, const Location& location);
  // The subscripts in the object's memories, after the checks that they lie inside.
  std::vector<ExprPtr> checked(size_t object, const Pointer& place, const Location& location);
  ExprPtr read(const Pointer& place, std::optional<size_t> Object::*part, const Type& type,
               const Location& location);
  void write(const Pointer& place,
             const std::vector<std::pair<std::optional<size_t> Object::*, ExprPtr>>& parts,
             const Location& location);
  void check_is_own(size_t pointers, const Location& location) const;

  Code& code_;
  OwnLength own_length_;
  std::deque<Object> objects_;
  bool needs_another_walk_ = false;
  bool is_presetting_ = false;
};

}  // namespace kpnc::c_source
