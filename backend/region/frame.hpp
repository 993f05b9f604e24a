// The C functions of a tree of regions, and how they name and hand on its memories.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "backend/pthread/interface.hpp"
#include "model/region/memory_uses.hpp"
#include "model/region/region_plan.hpp"

namespace kpnc::pthread {

// Where a memory lives, unless it is private to a thread.
enum class Home : uint8_t {
  Local,    // A variable of the function that runs the tree: a scalar, or a short array.
  Growing,  // A local pointer into a kpnc_block, which may be resized.
  Heap,     // A kpnc_block that is allocated before the tree's function runs.
  Caller,   // A parameter of the interface.
  Table,    // A constant at file scope.
};

// What all the functions share. A memory has the same name in each of them.
struct RegionFile {
  RegionFile(const RegionPlan& plan, const Interface& interface);

  // The address of the memory's kpnc_block: "&blocks[2]", or the like in the state. It is assigned on first
  // use.
  std::string block_of(size_t memory);
  // The name of a table with the memory's initial elements. The table is printed on first use.
  const std::string& table_of(size_t number);
  // A kpnc_array literal that describes the memory.
  std::string description(size_t number, const Location& location) const;

  const RegionPlan& plan;
  const RegionTree& tree;
  const Interface& interface;
  c::Names scope;
  c::KernelPrinter printer;
  // C names: of the kpnc_call, and of the arrays of kpnc_block for the call, for its nests and for its
  // threads.
  const std::string call, blocks, scratch, private_blocks;
  const std::vector<MemoryUse> uses;
  std::vector<Home> homes;
  std::vector<std::string> names;
  // The names of the functions' states, as members of the kernel's state.
  std::vector<std::string> function_states;
  // Extents that are neither constants nor scalars. Each is worked out once, before the regions run.
  std::vector<std::pair<ExprPtr, std::string>> derived_extents;
  std::map<size_t, size_t> call_blocks, lasting_blocks;  // By memory.
  size_t scratch_count = 0;
  size_t private_count = 0;  // How many private blocks each thread has.
  c::Writer out;             // The finished functions.

 private:
  Home home_of(size_t number) const;
  std::string claim_name(size_t number);

  std::map<size_t, std::string> tables_;
};

// The number of elements, if that is a constant.
std::optional<int64_t> constant_length(const Memory& memory);

// A C function that is being printed. It records the names that it uses and does not own, which become its
// parameters.
class Frame {
 public:
  // The function owns the memories in `own`, and is given the others.
  Frame(RegionFile& file, std::set<size_t> own, std::string turn);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  const std::string& read(size_t memory);
  const std::string& write(size_t memory);
  std::string element(size_t memory, std::span<const c::Term> subscripts);
  // "N, 3"
  std::string extents(size_t memory);
  std::string need(const std::string& name, const std::string& type);
  // Records that the caller declares this name itself, so that it does not become a parameter of the caller
  // too.
  void provide(const std::string& name) { needs_.erase(name); }
  std::string call() { return need(file.call, "kpnc_call*"); }
  std::string state() { return need(file.interface.stepping->state, file.interface.stepping->type + "*"); }
  // A pointer to the block behind one of its own arrays.
  std::string block(size_t memory);
  // The statement that leaves the function once the call has failed.
  std::string stop();

  // Prints the shared subexpressions, and returns the text of each root. Without `uses_at_once`, the texts
  // stay valid after a store.
  std::vector<std::string> evaluate(std::span<const ExprPtr> roots, bool uses_at_once = true);

  // The C type of each name that the caller passes.
  std::map<std::string, std::string> parameters() const;
  // The argument list for calling `callee`. What the callee needs, this function now needs too.
  std::string pass_to(const Frame& callee);
  // Declares one of its own memories, with this value.
  void declare(c::Writer& out, size_t number, const std::string& value) const;
  // Prints the function into the file. `start` declares its own memories.
  void finish(const std::string& name, const c::Writer& start) const;

  RegionFile& file;
  const std::string turn;  // The C text of the `turn` argument of kpnc_fail_call.
  c::Writer body;
  std::set<size_t> counters;                // The counters of the open loops. The loops declare them.
  std::set<size_t> locals;                  // The function's own memories that it uses.
  std::map<size_t, size_t> private_blocks;  // In a parallel loop: by memory, the number of its private block.
  bool is_parallel = false;
  bool can_fail = false;

 private:
  std::string extent(size_t memory, size_t dimension);

  const std::set<size_t> own_;
  std::set<size_t> given_, read_;
  std::map<std::string, std::string> needs_;
  c::GraphSyntax syntax_;
};

}  // namespace kpnc::pthread
