// isl counts each allocation and each pivot as an operation, and stops when their budget is spent.
#pragma once

#include <isl/ctx.h>

namespace kpnc {

// Counts one operation. False if the budget is spent, or the context has been aborted.
bool count_isl_operation(isl_ctx* context);

}  // namespace kpnc
