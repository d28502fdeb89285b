#pragma once

#include "workers/workings.h"

namespace crosscheck::workers {

/// The next move of an open dispute, for whichever side has it, by someone who believes `workings`. `draw` is the
/// dispute's. Nothing if there is no such move: a challenger agrees with every node shown.
std::optional<v1::Message> next_move(uint64_t cycle, const v1::Draw& draw, const v1::Dispute& dispute,
                                     const Workings& workings);

}  // namespace crosscheck::workers
