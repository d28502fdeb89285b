#pragma once

#include "contracts/state.h"
#include "crosscheck/v1/block.pb.h"
#include "crosscheck/v1/state.pb.h"
#include "node/store/database.h"

/// The state forgets who signed old blocks. These records keep it, for light clients, and are never pruned.
namespace crosscheck::node {

/// The last block that one set of producers signed before another took over.
struct Handover {
  Height height;
  v1::Producers producers;
};

/// Adds a record if `header` is such a block's. `parent` is the state before it.
void record_handover(Database::Batch& batch, const v1::Header& header, const contracts::StateReader& parent);
void record_handover(Database::Batch& batch, const Handover& handover);
/// Oldest first.
std::vector<Handover> handovers_after(const Database& database, Height height, size_t limit);

}  // namespace crosscheck::node
