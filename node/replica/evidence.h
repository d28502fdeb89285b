#pragma once

#include <map>

#include "consensus/tally.h"
#include "node/replica/chain.h"

/// Evidence travels as a free transaction, so it is gossiped, checked and put in blocks like any other.
namespace crosscheck::node {

/// Reports an equivocation at the chain's next height.
v1::Transaction evidence_transaction(const Chain& chain, const consensus::Equivocation& equivocation);

/// Evidence that this node has seen and no block has taken. An offender can fill the mempool's one slot for its key
/// with evidence of its own that is about to lapse, so the evidence is kept here and offered again after every block.
class Docket {
 public:
  /// Keeps the transaction's evidence, if it has any that holds: for each key, that of the latest height.
  void note(const Chain& chain, const Transaction& transaction);
  /// Forgets what no longer holds, and signs the rest afresh.
  std::vector<SharedTransaction> renew(const Chain& chain);

 private:
  /// By key, so there is at most one for each producer.
  std::map<Bytes, v1::Evidence> open_;
};

/// The root of a tree of only those transactions that are evidence.
Hash evidence_root(std::span<const SharedTransaction> transactions);

}  // namespace crosscheck::node
