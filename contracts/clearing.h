#pragma once

#include "contracts/call.h"

namespace crosscheck::contracts {

/// One block's share of erasing all but the summary of an ended cycle, which begins once every row is paid and the
/// claim wait and history_blocks are over. True when nothing is left. The caller saves the cycle.
bool clear_some(Context& context, v1::Cycle& cycle);

}  // namespace crosscheck::contracts
