#pragma once

#include "contracts/call.h"

namespace crosscheck::contracts {

/// Opens the next cycle for voting, from the next block.
void begin_cycle(Context& context, v1::Progress& progress);

/// What the chain does by itself after a block's transactions: due tasks, stages that end, and clearing.
void advance_cycles(Context& context, v1::Progress& progress);

}  // namespace crosscheck::contracts
