#pragma once

#include "contracts/admission.h"
#include "contracts/beacon.h"
#include "crosscheck/v1/block.pb.h"
#include "crosscheck/v1/receipt.pb.h"

namespace crosscheck::contracts {

struct BlockOutcome {
  Changes changes;
  /// What the chain did by itself at the end of the block.
  std::vector<v1::Event> events;
};

/// Runs the block after `parent` without changing it. Signatures, replays and the block's size are the caller's.
class BlockExecution {
 public:
  /// `builder` is the signing key; next_beacon() has accepted it with `share`.
  BlockExecution(const StateReader& parent, const Address& builder, const BeaconShare& share);

  /// Runs a transaction that passed check_form. One whose messages fail pays its fee and gets a receipt that says why.
  /// An error means that no block may hold it here, and that nothing has changed.
  Result<v1::Receipt> apply(const Transaction& transaction);

  /// Pays the builder, moves the cycles and the producer sets on, and audits the supply. Call it once. The caller has
  /// verified `parent_commit`, which says who was present.
  BlockOutcome finish(const v1::Certificate& parent_commit = {});

 private:
  const StateReader* parent_;
  StateDraft draft_;
  Admission admission_;
  Address builder_;
  BeaconShare share_;
  Amount fees_;
};

/// A receipt's leaf in the header's receipt root.
Hash receipt_leaf_hash(const v1::Receipt& receipt);

}  // namespace crosscheck::contracts
