// The pictures on the page of `kpnc fix`, as SVG.
#pragma once

#include "model/fix/type_choice.hpp"

namespace kpnc {

// How often each bit was the leading one, against the bits that the word has.
std::string draw_bits(const fix::ChosenType& variable);
// The result in both arithmetics, and below it their difference.
std::string draw_result(const fix::ComparedResult& result);
// The measure that the goal names, against the length of all words.
std::string draw_word_lengths(const fix::TypeChoice& choice);

}  // namespace kpnc
