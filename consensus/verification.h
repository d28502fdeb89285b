#pragma once

#include "consensus/producer_set.h"
#include "core/block.h"

namespace crosscheck::consensus {

/// That a producer signed it, and for a proposal, that it was that producer's turn.
Verdict verify_statement(std::string_view chain_id, const ProducerSet& producers, const Signed& message);

/// The precommits that a certificate stands for. Checks form only.
Result<std::vector<Signed>> precommits_of(const v1::Certificate& certificate);

/// That a quorum of `producers` made `block` final at `height`.
Verdict verify_certificate(std::string_view chain_id, const ProducerSet& producers, Height height, const Hash& block,
                           const v1::Certificate& certificate);

/// The end of a chain: all that the next header is checked against.
struct Tip {
  std::string chain_id;
  uint32_t block_interval_ms = 0;
  /// These three are the latest block's. At genesis: 0, zeros and the genesis time.
  Height height;
  Hash hash;
  int64_t time_ms = 0;
  Hash state_root;
  Hash receipts_root;
  /// Who signs the next block.
  ProducerSet producers;
  /// Who signed the latest, and who signs the one after the next.
  ProducerSet last_producers = producers;
  ProducerSet next_producers = producers;

  Height next_height() const { return height + 1; }
  int64_t earliest_next_time_ms() const { return time_ms + block_interval_ms; }
};

/// The next header, with every field that the tip and the parent's commit settle.
v1::Header next_header(const Tip& tip, const v1::Certificate& parent_commit);

/// Checks those fields, the parent's commit and the time, and says who built it. Its transactions, evidence and
/// beacon are left to the caller.
Result<ProducerIndex> verify_header(const Tip& tip, const v1::Header& header, const v1::Certificate& parent_commit);

}  // namespace crosscheck::consensus
