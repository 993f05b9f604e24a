#include "analysis/channels/witness.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "model/support/wide_int.hpp"

namespace kpnc {
namespace {

using Point = std::vector<int64_t>;
using Reads = std::map<Point, Point>;  // Reading firing -> writing firing

struct Round {
  // How far above its lower bound each parameter is set, so that loops have several iterations.
  int64_t parameter_offset;
  int values_at_each_end;
};
constexpr std::array<Round, 2> kRounds = {{{4, 2}, {17, 4}}};
constexpr int kMostMissesInARow = 64;  // Strides leave gaps between the values of a loop.
constexpr int kMostSteps = 20000;

struct Bounds {
  WideInt low = INT64_MIN;
  WideInt high = INT64_MAX;
};

// One convex piece of a mapping as nested loops over its variables: the parameters, the reader's coordinates,
// the writer's, and the existential ones. The bounds of each come from Fourier-Motzkin elimination of the
// later ones.
class PieceLoops {
 public:
  explicit PieceLoops(const isl::basic_set& piece) {
    const auto parameters = static_cast<unsigned>(isl_basic_set_dim(piece.get(), isl_dim_param));
    isl::basic_set rest = own(isl_basic_set_move_dims(isl_basic_set_flatten(isl_basic_set_lift(piece.copy())),
                                                      isl_dim_set, 0, isl_dim_param, 0, parameters));
    rows_.resize(rest.tuple_dim());
    for (size_t variable = rows_.size(); variable-- > 0;) {
      rows_[variable] = constraint_rows(rest, ConstraintKind::Inequality);
      for (IntegerRow row : constraint_rows(rest, ConstraintKind::Equality)) {
        rows_[variable].push_back(row);
        for (int64_t& entry : row) entry = -entry;
        rows_[variable].push_back(row);
      }
      rest = own(isl_basic_set_remove_dims(rest.release(), isl_dim_set, static_cast<unsigned>(variable), 1));
    }
  }

  size_t variables() const { return rows_.size(); }

  // The bounds of the next variable, given the values of those before it.
  Bounds bounds(const Point& outer) const {
    Bounds range;
    for (const IntegerRow& row : rows_[outer.size()]) {
      WideInt rest = row.back();
      for (size_t at = 0; at < outer.size(); ++at) rest += WideInt{row[at]} * outer[at];
      const WideInt factor = row[outer.size()];
      if (factor > 0) range.low = std::max(range.low, -floor_quotient(rest, factor));
      if (factor < 0) range.high = std::min(range.high, floor_quotient(rest, -factor));
      if (factor == 0 && rest < 0) return {1, 0};
    }
    return range;
  }

 private:
  std::vector<IntegerMatrix> rows_;
};

// Collects reads of one piece.
class Walk {
 public:
  Walk(const PieceLoops& loops, size_t first_reader, size_t first_writer, size_t end_of_writer, int width,
       Reads& reads)
      : loops_(loops),
        first_reader_(first_reader),
        first_writer_(first_writer),
        end_of_writer_(end_of_writer),
        width_(width),
        reads_(reads) {}

  // Fixes the first variables at `start`, and samples the rest.
  void from(const Point& start) {
    point_.clear();
    for (const int64_t value : start) {
      const Bounds range = loops_.bounds(point_);
      if (value < range.low || value > range.high) return;
      point_.push_back(value);
    }
    descend();
  }

 private:
  bool descend() {
    if (point_.size() == loops_.variables()) {
      const auto at = [&](size_t variable) { return point_.begin() + static_cast<ptrdiff_t>(variable); };
      reads_[Point(at(first_reader_), at(first_writer_))] = Point(at(first_writer_), at(end_of_writer_));
      return true;
    }
    Bounds range = loops_.bounds(point_);
    // The reader's coordinates decide the remaining variables, so one value of each is enough.
    if (point_.size() >= first_writer_) return take(range, range.low, 1, 1);
    const bool has_any = take(range, range.low, 1, width_);
    return take(range, range.high, -1, width_) || has_any;
  }

  // Tries values from one end of the range inwards, until `wanted` of them have led to a point.
  bool take(const Bounds& range, WideInt& end, int step, int wanted) {
    int found = 0;
    for (int misses = 0; found < wanted && misses < kMostMissesInARow && range.low <= range.high;
         end += step) {
      if (++steps_ > kMostSteps) break;
      point_.push_back(static_cast<int64_t>(end));
      const bool is_hit = descend();
      point_.pop_back();
      found += is_hit ? 1 : 0;
      misses = is_hit ? 0 : misses + 1;
    }
    return found > 0;
  }

  const PieceLoops& loops_;
  size_t first_reader_, first_writer_, end_of_writer_;
  int width_;
  Reads& reads_;
  Point point_;
  int steps_ = 0;
};

Point roomy_parameters(const PieceLoops& loops, size_t count, int64_t offset) {
  Point values;
  while (values.size() < count) {
    const Bounds range = loops.bounds(values);
    const WideInt least = range.low == INT64_MIN ? 0 : range.low;
    values.push_back(static_cast<int64_t>(std::min(least + offset, range.high)));
  }
  return values;
}

void look_for_pairs(const Reads& reads, const ParameterValues& parameters, Witnesses& found) {
  Reads first_read_of;
  for (const auto& [read, token] : reads) {
    const auto newer = first_read_of.upper_bound(token);
    if (!found.crossing && newer != first_read_of.end())
      found.crossing = {parameters, newer->second, read, newer->first, token};
    const auto [same, is_new] = first_read_of.emplace(token, read);
    if (!found.sharing && !is_new) found.sharing = {parameters, same->second, read, token, token};
  }
}

}  // namespace

Witnesses find_witnesses(const isl::map& mapping, const WitnessQuestion& question) {
  const isl::set pairs = flat_pairs(mapping);
  const std::vector<std::string> names = parameter_names(pairs);
  std::vector<PieceLoops> pieces;
  for (const isl::basic_set& piece : basic_sets(pairs)) pieces.emplace_back(piece);
  const size_t first_writer = names.size() + mapping.domain_tuple_dim();

  Witnesses found;
  for (const Round& round : kRounds) {
    for (const PieceLoops& leader : pieces) {
      const Point sizes = roomy_parameters(leader, names.size(), round.parameter_offset);
      Reads reads;
      for (const PieceLoops& piece : pieces) {
        Walk walk(piece, names.size(), first_writer, names.size() + rank_of(pairs), round.values_at_each_end,
                  reads);
        walk.from(sizes);
        if (!question.wants_sharing) continue;
        for (const auto& [read, token] : Reads(reads)) {
          for (const IntegerRow& direction : question.directions) {
            Point next = sizes;
            for (size_t at = 0; at < read.size(); ++at) next.push_back(read[at] + direction[at]);
            walk.from(next);
          }
        }
      }
      ParameterValues parameters;
      for (size_t at = 0; at < names.size(); ++at) parameters[names[at]] = sizes[at];
      look_for_pairs(reads, parameters, found);
      if ((found.crossing || !question.wants_crossing) && (found.sharing || !question.wants_sharing))
        return found;
      if (names.empty()) break;
    }
  }
  return found;
}

}  // namespace kpnc
