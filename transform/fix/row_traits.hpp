// Static analysis that sets Row::is_whole, Row::follows_data and Row::original.
#pragma once

#include "transform/fix/survey.hpp"

namespace kpnc::fix {

void find_row_traits(Survey& survey);

}  // namespace kpnc::fix
