#pragma once

#include "contracts/stages.h"
#include "contracts/tables.h"
#include "core/amount.h"

namespace crosscheck::contracts {

/// The block being run, and the draft that takes its changes.
struct Context {
  StateDraft& state;
  std::string_view chain_id;
  /// The chain's. A cycle keeps a copy of its own.
  const v1::Parameters& parameters;
  Height height;
  uint64_t voting_cycle;
  std::vector<v1::Event> events;
};

/// One transaction being run. If a message is refused, the draft is dropped, so no contract undoes its own work.
struct Call : Context {
  Address sender;
  /// The least fee that this transaction could have paid.
  Amount minimum_fee;
  /// Fees that its messages have taken from the sender's balance.
  Amount surcharge;
};

/// The cycle, if it is in `stage` and that stage's deadline has not passed.
Result<v1::Cycle> cycle_in_stage(const Context& context, uint64_t number, v1::Stage stage);

inline void save(Context& context, const v1::Cycle& cycle) { tables::cycles.put(context.state, cycle.number(), cycle); }

/// Starts a stage with the next block.
void begin_stage(const Context& context, v1::Cycle& cycle, v1::Stage stage);

}  // namespace crosscheck::contracts
