#pragma once

#include "contracts/call.h"

/// What the chain does by itself at given heights. A block does a bounded share, and any backlog waits its turn; so a
/// task may run late, and must check that it still applies. Each kind of task has a queue of its own, so that a flood
/// of one, such as withdrawals, delays no other, such as a dispute's clock.
namespace crosscheck::contracts {

/// `due` is after the current block.
void schedule(StateDraft& state, Height due, const v1::Task& task);

/// Removes and returns the tasks that this block is to do.
std::vector<v1::Task> take_due_tasks(Context& context, v1::Progress& progress);

}  // namespace crosscheck::contracts
