#pragma once

#include "consensus/verification.h"
#include "contracts/execution.h"
#include "node/replica/chain_store.h"
#include "node/replica/replay_window.h"

namespace crosscheck::node {

/// A valid next block, with the result of running it.
struct Candidate {
  Block block;
  Hash hash;
  consensus::ProducerIndex builder = 0;
  std::vector<v1::Receipt> receipts;
  contracts::BlockOutcome outcome;
};

/// The end of the stored chain, and what the next block is judged by.
class Chain {
 public:
  /// Its work grows with the transaction lifetime, never with the chain's length.
  Chain(ChainStore& store, int64_t genesis_time_ms);

  /// The reference follows each commit, and its producers stay as they are between two.
  const consensus::Tip& tip() const { return tip_; }
  const v1::Parameters& parameters() const { return parameters_; }
  const contracts::StateReader& state() const { return store_->state(); }
  const contracts::Admission& admission() const { return admission_; }
  /// The latest block's; empty at genesis.
  const v1::Certificate& certificate() const { return certificate_; }
  /// Set once the upgrade height is committed: why this program takes no more blocks.
  const std::optional<Error>& halt() const { return halt_; }
  bool has_included(const TransactionId& id) const { return window_.contains(id); }

  /// Runs a block whose transactions passed check_transaction() and match its header's root.
  Result<Candidate> execute(Block block) const;
  SharedCommit commit(Candidate candidate, v1::Certificate certificate);

 private:
  Verdict check_contents(const Block& block) const;

  ChainStore* store_;
  v1::Parameters parameters_;
  consensus::Tip tip_;
  v1::Certificate certificate_;
  contracts::Admission admission_;
  std::optional<Error> halt_;
  ReplayWindow window_;
};

}  // namespace crosscheck::node
