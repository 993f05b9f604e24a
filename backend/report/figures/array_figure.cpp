#include "backend/report/figures/array_figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backend/report/markup.hpp"

namespace kpnc {
namespace {

constexpr int64_t kPitch = 24, kSide = 14, kMargin = 40, kLineOfTheKey = 14;
constexpr int64_t kLeastWidth = 300;
constexpr std::string_view kColours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

class ArrayFigure {
 public:
  explicit ArrayFigure(const ProcessorArray& array)
      : array_(array), across_(array.mapping.axes[0].size > array.mapping.axes[1].size ? 0 : 1) {}

  std::string draw(const std::string& name) && {
    for (const Feed& feed : array_.feeds) draw_feed(feed);
    for (const Carry& carry : array_.carries) draw_carry(carry);
    for (const Drain& drain : array_.drains) draw_drain(drain);
    for (const Element& element : array_.elements) {
      text_ += fmt::format(
          R"(<rect class="element" x="{0}" y="{1}" width="{2}" height="{2}"><title>element {3}, {4}</title></rect>)",
          x_of(element.position) - kSide / 2, y_of(element.position) - kSide / 2, kSide, element.position[0],
          element.position[1]);
    }
    const Position ends = {array_.mapping.axes[0].size, array_.mapping.axes[1].size};
    int64_t y = y_of(ends);
    for (const std::string& meaning : key_) {
      text_ += fmt::format(R"(<path d="M4 {0}h16" stroke="{1}"/><text x="26" y="{0}" dy="4">{2}</text>)", y,
                           pen_for(meaning).colour, escape_markup(meaning));
      y += kLineOfTheKey;
    }
    if (!staying_.empty()) {
      text_ += fmt::format(R"(<text x="4" y="{}" dy="4">Each element keeps {}</text>)", y,
                           escape_markup(fmt::to_string(fmt::join(staying_, ", "))));
      y += kLineOfTheKey;
    }
    return fmt::format(R"(<svg class="array" viewBox="0 0 {0} {1}" width="{0}" role="img" aria-label="{2}">)"
                       R"(<text x="4" y="12">{2}</text>{3}</svg>)",
                       std::max(x_of(ends), kLeastWidth), y, escape_markup(name + ": " + shape_text(array_)),
                       text_);
  }

 private:
  int64_t x_of(const Position& position) const { return kMargin + kPitch * position[across_]; }
  int64_t y_of(const Position& position) const { return kMargin + kPitch * (position[1 - across_] + 1); }

  // Each kind of wire has a colour, and runs a little beside the others.
  struct Pen {
    std::string_view colour;
    int64_t shift;
  };

  Pen pen_for(const std::string& meaning) {
    const auto number = static_cast<size_t>(std::ranges::find(key_, meaning) - key_.begin());
    if (number == key_.size()) key_.push_back(meaning);
    return {kColours[number % std::size(kColours)], static_cast<int64_t>(number % 5) * 2 - 4};
  }

  void add_wires(const Pen& pen, const std::set<std::pair<Position, Position>>& wires) {
    std::string path;
    for (const auto& [from, to] : wires)
      path += fmt::format("M{} {}L{} {}", x_of(from), y_of(from), x_of(to), y_of(to));
    text_ += fmt::format(R"svg(<path d="{0}" stroke="{1}" transform="translate({2} {2})"/>)svg", path,
                         pen.colour, pen.shift);
  }

  // A bank that one element has to itself lies at that element's corner.
  void draw_banks(const std::string& meaning, const Banks& banks, const std::vector<Position>& users) {
    std::set<std::pair<Position, Position>> wires;
    const auto edge_of = [&](Position owner) {
      if (banks.is_shared[0] || banks.is_shared[1]) --owner[banks.is_shared[0] ? 0 : 1];
      return owner;
    };
    for (const Position& user : users) {
      Position before = user;
      const size_t axis = banks.is_shared[1] && user[1] > 0 ? 1 : 0;
      if (banks.is_shared[axis] && user[axis] > 0) --before[axis];
      wires.emplace(before == user ? edge_of(user) : before, user);
    }
    const Pen pen = pen_for(
        fmt::format("{} {} bank{}", meaning, banks.buffers.size(), banks.buffers.size() > 1 ? "s" : ""));
    add_wires(pen, wires);
    for (const auto& [owner, buffer] : banks.buffers) {
      const Position edge = edge_of(owner);
      const int64_t offset = edge == owner ? -kSide / 2 - 2 : pen.shift;
      text_ += fmt::format(R"(<circle cx="{}" cy="{}" r="4" fill="{}"/>)", x_of(edge) + offset,
                           y_of(edge) + offset, pen.colour);
    }
  }

  std::vector<Position> takers_of(size_t operand) const {
    std::vector<Position> takers;
    for (const Element& element : array_.elements) {
      if (element.takes[operand]) takers.push_back(element.position);
    }
    return takers;
  }

  void draw_feed(const Feed& feed) {
    draw_banks(array_.code.operands[feed.operand].name + " comes from", feed.banks, takers_of(feed.operand));
  }

  void draw_drain(const Drain& drain) {
    draw_banks(array_.code.results[drain.value].name + " goes to", drain.banks, drain.writers);
  }

  // The wires back from the far end, for the next tile, are left out.
  void draw_carry(const Carry& carry) {
    std::set<std::pair<Position, Position>> wires;
    for (const Position& taker : takers_of(carry.operand)) {
      const Position from = hop_back(array_.mapping, carry.distance, taker).from;
      if (from < taker) wires.emplace(from, taker);
    }
    const std::string& name = array_.code.operands[carry.operand].name;
    if (wires.empty()) {
      staying_.insert(name);
    } else {
      add_wires(pen_for(name + " passes between elements"), wires);
    }
  }

  const ProcessorArray& array_;
  const size_t across_;  // The longer axis.
  std::string text_;
  std::vector<std::string> key_;  // What each colour means.
  std::set<std::string> staying_;
};

}  // namespace

std::string draw_array(const ProcessorArray& array, const std::string& name) {
  return ArrayFigure(array).draw(name);
}

}  // namespace kpnc
