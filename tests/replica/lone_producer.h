#pragma once

#include "node/replica/block_builder.h"
#include "tests/replica/test_chain.h"

namespace crosscheck::node {

inline v1::Certificate lone_certificate(const Candidate& candidate, consensus::Round round = 0) {
  const Height height = candidate.block.height();
  const consensus::Statement precommit{height, round, consensus::Step::precommit, candidate.hash};
  v1::Certificate certificate;
  certificate.set_height(height.value);
  certificate.set_round(round);
  certificate.set_block_hash(candidate.hash.str());
  certificate.add_precommits()->set_signature(producer_key(0).sign(precommit.digest(test_chain_id)).str());
  return certificate;
}

/// Builds, certifies and commits the next block of a chain from test_genesis(1).
inline SharedCommit commit_alone(Chain& chain, const std::vector<v1::Transaction>& transactions,
                                 consensus::Round round = 0) {
  Mempool mempool({});
  for (const v1::Transaction& wire : transactions) {
    if (const Verdict added = mempool.add(decoded(wire), chain.admission()); !added) {
      throw std::runtime_error(added.error().detail);
    }
  }
  Candidate candidate = build_block(chain, mempool, producer_key(0), 0);
  const v1::Certificate certificate = lone_certificate(candidate, round);
  return chain.commit(std::move(candidate), certificate);
}

}  // namespace crosscheck::node
