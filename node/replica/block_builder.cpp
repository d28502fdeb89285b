#include "node/replica/block_builder.h"

#include "node/replica/evidence.h"

namespace crosscheck::node {
namespace {

/// A mempool full of stale transactions must not make the proposal late.
constexpr size_t max_refusals_per_block = 4096;

/// Gives the ids of those that were refused.
std::vector<TransactionId> fill_block(Candidate& candidate, contracts::BlockExecution& execution,
                                      const Mempool& mempool, size_t room_bytes) {
  std::vector<TransactionId> refused;
  for (const SharedTransaction& transaction : mempool.in_order()) {
    if (transaction->size_bytes() > room_bytes || refused.size() == max_refusals_per_block) break;
    auto receipt = execution.apply(*transaction);
    if (!receipt) {
      refused.push_back(transaction->id());
      continue;
    }
    room_bytes -= transaction->size_bytes();
    candidate.block.transactions.push_back(transaction);
    candidate.receipts.push_back(std::move(*receipt));
  }
  return refused;
}

}  // namespace

Candidate build_block(const Chain& chain, Mempool& mempool, const SecretKey& producer, int64_t wall_ms) {
  const consensus::Tip& tip = chain.tip();
  const contracts::BeaconShare share = contracts::beacon_share(chain.state(), producer);
  const auto beacon = contracts::next_beacon(chain.state(), producer.address(), share);
  const auto builder = tip.producers.find(producer.address());
  if (!beacon || !builder) {
    throw std::runtime_error("the signing key does not open the beacon commitment that it bonded with");
  }

  Candidate candidate{.builder = *builder};
  contracts::BlockExecution execution(chain.state(), producer.address(), share);
  for (const TransactionId& id : fill_block(candidate, execution, mempool, chain.parameters().max_block_bytes())) {
    mempool.recheck(id, chain.admission());
  }
  candidate.outcome = execution.finish(chain.certificate());

  candidate.block.parent_commit = chain.certificate();
  v1::Header& header = candidate.block.header;
  header = consensus::next_header(tip, chain.certificate());
  header.set_time_ms(std::max(wall_ms, tip.earliest_next_time_ms()));
  header.set_builder(producer.address().str());
  header.set_evidence_root(evidence_root(candidate.block.transactions).str());
  header.set_transactions_root(transactions_root(candidate.block.transactions).str());
  header.set_beacon_secret(share.secret.str());
  header.set_next_beacon_commitment(share.next_commitment.str());
  header.set_beacon(beacon->str());
  candidate.hash = header_hash(header);
  return candidate;
}

}  // namespace crosscheck::node
