#include "transform/fix/word_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/support/activity.hpp"
#include "transform/fix/accuracy.hpp"

namespace kpnc::fix {
namespace {

constexpr double kMostWork = 1.5e9;  // In interpreter operations: roughly ten seconds.
constexpr double kFewestTrials = 24;
constexpr int kShortestWord = 3;
constexpr int kFairWord = 12;  // The shortest word for Examples::is_barely_tried, if the goal has no SNR.
constexpr double kDecibelsOfBit = 6.02;
constexpr int kPlacesKeptExact = 8;
constexpr int kLongestTriedWord = 56;
constexpr int kSpareBits = 4;  // With so many extra bits, a row adds almost nothing to the error.
constexpr int kTrialsOfRow = 5;

// Finds the shortest word length that does for all rows, then balances the rows against each other, then
// shortens each bit by bit. A row that only copies another has that one's fraction length, and is not
// searched.
class WordSearch {
 public:
  WordSearch(const Survey& survey, const Examples& examples, const Goal& goal)
      : survey_(survey), examples_(examples), goal_(goal), lengths_(survey, examples) {
    for (size_t row = 0; row < survey.rows.size(); ++row) add_limits(row);
    most_trials_ = static_cast<int64_t>(
        std::max(kMostWork / work_of_trial(survey, examples, types_of(uniform(16))), kFewestTrials));
  }

  FoundTypes run() && {
    const std::optional<int> word = shortest_uniform_word();
    if (!word) {
      const auto best = std::ranges::max_element(found_.by_word_length, {}, [&](const auto& it) {
        return goal_.snr ? it.second.snr : -it.second.max_error;
      });
      found_.types = types_of(uniform(best->first));
      return std::move(found_);
    }
    Fractions fractions = uniform(*word);
    if (trials_left() > (kTrialsOfRow + 2) * std::ssize(moved_)) fractions = balanced(*word);
    shorten(fractions);
    found_.meets_goal = true;
    found_.types = with_proofs(fractions);
    return std::move(found_);
  }

 private:
  int64_t trials_left() const { return most_trials_ - std::ssize(tried_); }

  void add_limits(size_t number) {
    const Row& row = survey_.rows[number];
    const Observations& seen = examples_.seen[number];
    const int whole_bits = lengths_.of_row(number);
    // The data say nothing about a row that they never reach, or that only held zeros.
    const bool is_known = seen.count > 0 && seen.magnitude() > 0;
    // Rows that keep all their places. They are mostly sizes, subscripts and the checks on them.
    const bool is_exact = row.is_whole || (is_known && !row.follows_data && !row.is_constant &&
                                           seen.places <= kPlacesKeptExact);
    const bool is_on_grid = is_exact || ((row.is_constant || row.is_argument) && seen.magnitude() > 0);
    const int most =
        row.is_whole ? 0 : std::min(is_on_grid ? seen.places : INT32_MAX, kLongestStoredFraction);
    most_.push_back(std::clamp(kLongestTriedWord - whole_bits, -kLongestStoredFraction, most));
    const int fair_word = goal_.snr ? static_cast<int>(*goal_.snr / kDecibelsOfBit) + 3 : kFairWord;
    const int shortest = examples_.is_barely_tried[number] ? fair_word : kShortestWord;
    least_.push_back(is_exact ? most_.back()
                              : std::clamp(shortest - whole_bits, -kLongestStoredFraction, most_.back()));
    if (row.original == number && !is_exact && is_known) moved_.push_back(number);
  }

  int fraction_at(size_t row, int word) const {
    return std::clamp(word - lengths_.of_row(row), least_[row], most_[row]);
  }

  Fractions uniform(int word) const {
    Fractions fractions;
    for (size_t row = 0; row < survey_.rows.size(); ++row) fractions.push_back(fraction_at(row, word));
    return fractions;
  }

  Fractions with_copies(Fractions fractions) const {
    for (size_t row = 0; row < fractions.size(); ++row) {
      const Row& it = survey_.rows[row];
      // A copy may also be given constants, which can have more places than an exact original.
      const bool is_finer =
          fractions[it.original] == most_[it.original] && examples_.seen[row].places > most_[it.original];
      if (it.original != row && !is_finer) fractions[row] = fractions[it.original];
    }
    return fractions;
  }

  Types types_of(const Fractions& fractions) const { return lengths_.measured_types(with_copies(fractions)); }

  const Accuracy& accuracy_at(const Fractions& fractions) {
    const auto [known, is_new] = tried_.try_emplace(fractions);
    if (is_new) known->second = accuracy_of(survey_, examples_, types_of(fractions), goal_);
    const int64_t expected = std::min(most_trials_, 20 + (kTrialsOfRow + 3) * std::ssize(moved_));
    activity_.set_share_done(
        std::min(static_cast<double>(tried_.size()) / static_cast<double>(expected), 0.99));
    return known->second;
  }

  bool is_good(const Fractions& fractions) { return meets(accuracy_at(fractions), goal_); }

  bool is_good_word(int word) {
    return meets(found_.by_word_length[word] = accuracy_at(uniform(word)), goal_);
  }

  std::optional<int> shortest_uniform_word() {
    const int step = most_trials_ > 4 * kLongestTriedWord ? 4 : 8;
    int word = step;
    for (; !is_good_word(word); word += step) {
      if (word >= kLongestTriedWord) return std::nullopt;
    }
    for (int less = step / 2; less > 0; less /= 2)
      word -= word - less >= kShortestWord && is_good_word(word - less) ? less : 0;
    // These trials only fill in the plot of accuracy against word length.
    for (int more = 4; step == 4 && more <= std::min(word + 2 * kSpareBits, kLongestTriedWord); more += 2)
      is_good_word(more);
    return word;
  }

  // Finds the length that each row needs while all others are long, then lengthens all alike until the goal
  // is met. Each row then has about the same share of the error, which minimises the sum of the lengths.
  Fractions balanced(int word) {
    const Fractions roomy = uniform(word + kSpareBits);
    Fractions needed = uniform(word);
    for (const size_t row : moved_) {
      Fractions trial = roomy;
      int enough = needed[row];
      for (int least = least_[row]; least < enough;) {
        trial[row] = least + (enough - least) / 2;
        if (is_good(trial)) {
          enough = trial[row];
        } else {
          least = trial[row] + 1;
        }
      }
      needed[row] = enough;
    }
    const auto total = [](const Fractions& fractions) {
      return std::accumulate(fractions.begin(), fractions.end(), 0);
    };
    for (int more = 0; more <= kSpareBits && total(needed) < total(uniform(word)); ++more) {
      if (is_good(needed)) return needed;
      lengthen(needed);
    }
    return uniform(word);
  }

  void lengthen(Fractions& fractions) const {
    for (const size_t row : moved_) fractions[row] = std::min(fractions[row] + 1, most_[row]);
  }

  // Takes one bit from each row in turn, the longest first, for as long as the goal is still met.
  void shorten(Fractions& fractions) {
    std::vector<size_t> open = moved_;
    std::ranges::stable_sort(open, std::greater(),
                             [&](size_t row) { return lengths_.of_row(row) + fractions[row]; });
    while (!open.empty()) {
      for (const size_t row : std::exchange(open, {})) {
        if (fractions[row] <= least_[row]) continue;
        found_.is_cut_short = trials_left() <= 0;
        if (found_.is_cut_short) return;
        --fractions[row];
        if (is_good(fractions)) {
          open.push_back(row);
        } else {
          ++fractions[row];
        }
      }
    }
  }

  // Switches to proved integer lengths. Those can change the last bit of an elementary function, so the goal
  // is checked again.
  Types with_proofs(const Fractions& fractions) const {
    Fractions longer = fractions;
    try {
      for (int more = 0; more < 2; ++more, lengthen(longer)) {
        Types types = lengths_.proved_types(with_copies(longer));
        if (meets(accuracy_of(survey_, examples_, types, goal_), goal_)) return types;
      }
    } catch (const WordTooLong&) {
      // The proved words are too long, so the measured ones stay.
    }
    return types_of(fractions);
  }

  const Survey& survey_;
  const Examples& examples_;
  const Goal& goal_;
  const IntegerLengths lengths_;
  Activity activity_{"trying word lengths"};
  Fractions least_;
  Fractions most_;  // By row: the fraction length beyond which more bits are useless.
  // The rows whose lengths are searched.
  std::vector<size_t> moved_;
  std::map<Fractions, Accuracy> tried_;
  int64_t most_trials_ = 0;
  FoundTypes found_;
};

}  // namespace

FoundTypes search_words(const Survey& survey, const Examples& examples, const Goal& goal) {
  return WordSearch(survey, examples, goal).run();
}

}  // namespace kpnc::fix
