// Measures the error of a kernel in given fixed-point types, against its results in floating point.
#pragma once

#include "transform/fix/examples.hpp"

namespace kpnc::fix {

bool meets(const Accuracy& accuracy, const Goal& goal);
Accuracy worst_of(const std::vector<ComparedResult>& results);

// Runs the user's own data. Throws UserError if the kernel fails in these types.
std::vector<ComparedResult> compared_results(const Survey& survey, const Examples& examples,
                                             const Types& types);

// The accuracy of the worst result: on the user's data, and on all variants together. The variants are
// skipped if the user's data already miss the goal. Types that make the kernel fail, or whose words are too
// long, give the default Accuracy.
Accuracy accuracy_of(const Survey& survey, const Examples& examples, const Types& types, const Goal& goal);

// Roughly how many interpreter operations one call of accuracy_of takes.
double work_of_trial(const Survey& survey, const Examples& examples, const Types& types);

}  // namespace kpnc::fix
