#include "backend/hls/section.hpp"

#include <algorithm>
#include <utility>

#include "backend/hls/widths.hpp"

namespace kpnc::hls {
namespace {

// A longer array is a RAM.
constexpr int64_t kLongestInRegisters = 32;

bool is_loop(const Region& region) {
  return region.kind == Region::Kind::For || region.kind == Region::Kind::Repeat;
}

class SectionPrinter {
 public:
  SectionPrinter(c::Writer& out, const MachineNames& names, Shell& shell, size_t section, size_t failures)
      : out_(out),
        names_(names),
        machine_(names.machine),
        shell_(shell),
        number_(section),
        section_(machine_.sections[section]),
        failures_(failures),
        scope_(names.scope),
        places_(machine_.tree.memories.size()) {
    syntax_.variables.resize(places_.size());
    syntax_.element = [this](size_t memory, std::span<const c::Term> offset) {
      if (machine_.registers.contains(memory))
        return shell_.element(*memory_at(memory).array, offset[0].text);
      return as_value(memory, fmt::format("{}[{}]", places_[memory], offset[0].text));
    };
    syntax_.on_failure = [](const std::string& number) { return "kpnc_fail(" + number + ");"; };
    for_each_region(section_.frame, [this](const Region& region) { note_uses(region); });
  }

  RegionCall print() {
    RegionCall call = call_of();
    out_.quote_source(section_.location);
    out_.open("{}", call.head());
    if (!holds_loop(section_.frame)) print_pipeline(nullptr);
    if (can_fail_) shell_.print_start_of_checks(out_);
    for (const size_t memory : used_) declare(memory);
    print(section_.frame);
    if (can_fail_) shell_.print_end_of_checks(out_);
    out_.close();
    out_.blank();
    return call;
  }

 private:
  const Memory& memory_at(size_t memory) const { return machine_.tree.memories[memory]; }

  bool counts_elements(const Region& loop) const {
    return section_.array && std::ranges::count(section_.array->position_counters, loop.memory) > 0;
  }

  // Loops over the processing elements of a systolic array do not count, since they are unrolled.
  bool holds_loop(const Regions& regions) const {
    bool found = false;
    for_each_region(regions, [&](const Region& region) {
      found = found || (is_loop(region) && !counts_elements(region));
    });
    return found;
  }

  void note_uses(const Region& region) {
    can_fail_ = can_fail_ || region.kind == Region::Kind::Fail;
    if (region.kind == Region::Kind::For) counters_.insert(region.memory);
    if (region.kind == Region::Kind::For) used_.insert(region.memory);
    for (const Store& store : region.stores) {
      used_.insert(store.memory);
      written_.insert(store.memory);
    }
    for (const ExprPtr& node : in_evaluation_order(roots_of(region))) {
      if (node->op == Op::Variable || node->op == Op::Load) used_.insert(node->slot);
      if (node->op == Op::Call && names_.functions.can_fail(node->slot)) can_fail_ = true;
    }
  }

  RegionCall call_of() {
    RegionCall call{names_.sections[number_]};
    for (const auto end : {&Link::consumer, &Link::producer}) {
      for (size_t at = 0; at < machine_.links.size(); ++at) {
        const Link& link = machine_.links[at];
        if (link.*end == number_ && MachineNames::is_stream(link))
          call.add_stream(names_.tokens[at], names_.links[at]);
      }
    }
    std::set<size_t> registers;
    for (const size_t memory : used_) {
      if (machine_.registers.contains(memory)) registers.insert(*memory_at(memory).array);
      if (names_.buffer_of(memory) == nullptr) continue;
      const std::string& name = names_.shared.at(memory);
      call.add((written_.contains(memory) ? "" : "const ") + names_.declaration(memory, name), name);
    }
    shell_.pass_registers(call, registers);
    if (can_fail_) shell_.pass_errors(call);
    return call;
  }

  std::string as_value(size_t memory, const std::string& place) const {
    return names_.is_narrow(memory) ? fmt::format("{}({})", c::type_name(memory_at(memory).type), place)
                                    : place;
  }

  void declare(size_t number) {
    const Memory& memory = memory_at(number);
    // Vitis turns the banks of a ping-pong buffer itself, so the counters of banks stay at zero.
    if (machine_.registers.contains(number) || section_.turn_counters.contains(number)) {
      syntax_.variables[number] =
          section_.turn_counters.contains(number) ? "0" : shell_.element(*memory.array, "0");
      return;
    }
    const bool is_shared = names_.shared.contains(number);
    const std::string& name = places_[number] =
        is_shared ? names_.shared.at(number) : scope_.claim(memory.name.empty() ? "part" : memory.name);
    syntax_.variables[number] = as_value(number, name);
    if (is_shared || (counters_.contains(number) && !written_.contains(number))) return;
    const std::string declaration = names_.declaration(number, name);
    if (memory.lifetime != Memory::Lifetime::Call) {
      out_.line("KPNC_UNUSED static {}{};", declaration, names_.initialiser(number));
      out_.line("#pragma HLS reset variable={}", name);
    } else if (memory.is_scalar()) {
      out_.line("KPNC_UNUSED {} = {};", declaration, c::literal(memory.type));
    } else {
      out_.line("KPNC_UNUSED KPNC_MEMORY {};", declaration);
    }
    if (memory.is_scalar()) return;
    if (length_of(memory) <= kLongestInRegisters) {
      out_.line("#pragma HLS array_partition variable={} type=complete", name);
    } else if (section_.array && section_.array->partitions.contains(number)) {
      out_.line("#pragma HLS array_partition variable={} type=block factor={}", name,
                section_.array->partitions.at(number));
      rams_.push_back(number);
    } else {
      rams_.push_back(number);
    }
  }

  // The initiation interval is as long as a pragma or --rate allows, so that Vitis may share operators.
  void print_pipeline(const Region* loop) {
    int64_t interval = machine_.cycles && section_.counts.firings
                           ? std::max<int64_t>(*machine_.cycles / *section_.counts.firings, 1)
                           : 1;
    for (const LoopHint& hint : machine_.tree.kernel.loop_hints) {
      if (loop != nullptr && hint.wish == LoopHint::Wish::Pipeline && hint.loop.line == loop->location.line)
        interval = std::max<int64_t>(hint.number, 1);
    }
    out_.line("#pragma HLS pipeline II={} style=flp", interval);
    for (const size_t ram : rams_) {
      const auto distance = section_.counts.distances.find(ram);
      if (distance != section_.counts.distances.end() && distance->second < section_.counts.firings)
        print_dependence(out_, places_[ram], distance->second);
    }
  }

  std::vector<std::string> evaluate(const Region& region) {
    syntax_.uses_roots_at_once = region.stores.size() < 2;
    return names_.functions.print_graph(out_, scope_, roots_of(region), syntax_);
  }

  bool hands_over_bank(const Region& region) const {
    if (region.kind != Region::Kind::Give) return false;
    const Link::Purpose purpose = machine_.links[region.memory].purpose;
    return purpose == Link::Purpose::FullBank || purpose == Link::Purpose::FreeBank;
  }

  // Whether the region only takes or gives on a link that HLS does not need.
  bool is_signal(const Region& region) const {
    if (region.kind == Region::Kind::If)
      return region.otherwise.empty() && region.body.size() == 1 && is_signal(region.body[0]);
    return (region.kind == Region::Kind::Take || region.kind == Region::Kind::Give) &&
           !MachineNames::is_stream(machine_.links[region.memory]);
  }

  void print(const Regions& regions) {
    for (const Region& region : regions) {
      const bool turns_bank =
          !region.stores.empty() && section_.turn_counters.contains(region.stores[0].memory);
      ensure(!hands_over_bank(region) || &regions == &section_.frame, "a bank changes hands once in a frame");
      if (!turns_bank && !is_signal(region)) print(region);
    }
  }

  void print(const Region& region) {
    if (region.location.line != std::exchange(last_line_, region.location.line))
      out_.quote_source(region.location);
    switch (region.kind) {
      case Region::Kind::Assign: assign(region); break;
      case Region::Kind::Take: take(region); break;
      case Region::Kind::Give: give(region); break;
      case Region::Kind::If:
        out_.open("if ({})", evaluate(region)[0]);
        print(region.body);
        if (!region.otherwise.empty()) out_.otherwise();
        print(region.otherwise);
        out_.close();
        break;
      case Region::Kind::For: count(region); break;
      case Region::Kind::Repeat:
        out_.open("for (;;)");
        print_loop_body(region);
        break;
      case Region::Kind::Block:
        out_.open("");
        print(region.body);
        out_.close();
        break;
      case Region::Kind::Leave: return leave(*region.label);
      case Region::Kind::Fail: out_.line("kpnc_fail({});", ++failures_); break;
      case Region::Kind::Warn: break;
      default: throw InternalError("a section neither gives room nor calls routines");
    }
    // Unrolling may have copied a label.
    if (const auto label = region.label ? labels_.extract(*region.label) : decltype(labels_)::node_type())
      out_.line("{}:;", label.mapped());
  }

  void assign(const Region& region) {
    const std::vector<std::string> texts = evaluate(region);
    auto next = texts.begin() + std::ssize(region.values);
    for (const Store& store : region.stores) {
      const std::string place = places_[store.memory] + (store.subscripts.empty() ? "" : "[" + *next++ + "]");
      const std::string& value = *next++;
      if (place != value) out_.line("{} = {};", place, value);
    }
  }

  void take(const Region& region) {
    const Link& link = machine_.links[region.memory];
    if (link.lanes == 0) return out_.line("{}.read();", names_.links[region.memory]);
    const std::string token = scope_.numbered("token");
    out_.line("KPNC_UNUSED const auto {} = {}.read();", token, names_.links[region.memory]);
    const bool is_narrow = link.producer && names_.storage.channels[region.memory].width;
    syntax_.operands.clear();
    for (size_t lane = 0; lane < link.lanes; ++lane) {
      const std::string element = link.lanes == 1 ? token : fmt::format("{}.lane[{}]", token, lane);
      syntax_.operands.push_back(is_narrow ? fmt::format("{}({})", c::type_name(link.type), element)
                                           : element);
    }
    assign(region);
  }

  void give(const Region& region) {
    const std::vector<std::string> lanes = evaluate(region);
    const std::string& stream = names_.links[region.memory];
    if (lanes.size() < 2) return out_.line("{}.write({});", stream, lanes.empty() ? "true" : lanes[0]);
    const std::string token = scope_.numbered("token");
    out_.line("{} {};", names_.tokens[region.memory], token);
    for (size_t lane = 0; lane < lanes.size(); ++lane)
      out_.line("{}.lane[{}] = {};", token, lane, lanes[lane]);
    out_.line("{}.write({});", stream, token);
  }

  void count(const Region& loop) {
    const std::vector<std::string> bounds = evaluate(loop);
    const std::string& counter = places_[loop.memory];
    if (loop.values[0]->op == Op::Constant && loop.values[1]->op == Op::Constant) {
      const WideInt first = loop.values[0]->value.as_int(), last = loop.values[1]->value.as_int();
      const Range range = hull(Range{std::min<WideInt>(first, -1), std::max<WideInt>(first, 0)},
                               {last + loop.step, last + loop.step});
      open_narrow_loop(out_, scope_, counter, std::min(range.bits(), 64), bounds[0], bounds[1], loop.step);
    } else {
      out_.open("for (int64_t {0} = {1}, {2} = {3}; {0} {4} {2}; {0} += {5})", counter, bounds[0],
                scope_.numbered("last"), bounds[1], loop.step > 0 ? "<=" : ">=", loop.step);
    }
    print_loop_body(loop);
  }

  void print_loop_body(const Region& loop) {
    if (counts_elements(loop)) {
      out_.line("#pragma HLS unroll");
    } else if (!holds_loop(loop.body)) {
      print_pipeline(&loop);
    }
    const std::optional<size_t> outer = std::exchange(innermost_label_, loop.label);
    print(loop.body);
    innermost_label_ = outer;
    out_.close();
  }

  void leave(size_t label) {
    if (label == innermost_label_) return out_.line("break;");
    if (!labels_.contains(label)) labels_[label] = scope_.numbered("after");
    out_.line("goto {};", labels_[label]);
  }

  c::Writer& out_;
  const MachineNames& names_;
  const Machine& machine_;
  Shell& shell_;
  const size_t number_;
  const Section& section_;
  size_t failures_;
  c::Names scope_;
  c::GraphSyntax syntax_;
  std::vector<std::string> places_;  // By memory.
  std::set<size_t> used_, written_, counters_;
  std::vector<size_t> rams_;
  bool can_fail_ = false;
  std::map<size_t, std::string> labels_;   // Those that a goto has named, and that are still to come.
  std::optional<size_t> innermost_label_;  // Of the C loop that a `break` would end.
  int last_line_ = 0;
};

}  // namespace

RegionCall print_section(c::Writer& out, const MachineNames& names, Shell& shell, size_t section,
                         size_t failures) {
  return SectionPrinter(out, names, shell, section, failures).print();
}

}  // namespace kpnc::hls
