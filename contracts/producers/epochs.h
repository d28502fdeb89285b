#pragma once

#include "contracts/call.h"
#include "crosscheck/v1/block.pb.h"

/// Which producers sign which heights. A header binds its own set and the next, so what a block decides takes effect
/// two blocks later.
namespace crosscheck::contracts {

/// The genesis roster signs it.
void begin_first_epoch(StateDraft& state, const v1::Parameters& parameters);

/// Ends a block: notes who was present, moves the sets on, and chooses the next epoch's when that is due.
void advance_producers(Context& context, const Address& builder, const v1::Certificate& parent_commit);

}  // namespace crosscheck::contracts
