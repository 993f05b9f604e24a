// Word-length optimisation: searches for the shortest fraction lengths that meet a goal, by simulating one
// set of types after another.
#pragma once

#include "transform/fix/integer_lengths.hpp"

namespace kpnc::fix {

struct FoundTypes {
  Types types;  // The most accurate ones, if none meet the goal.
  bool meets_goal = false;
  bool is_cut_short = false;  // The trials ran out while words could still be shortened.
  std::map<int, Accuracy> by_word_length;
};

// The search is limited by a count of operations, and not by time, so the same input always gives the same
// types.
FoundTypes search_words(const Survey& survey, const Examples& examples, const Goal& goal);

}  // namespace kpnc::fix
