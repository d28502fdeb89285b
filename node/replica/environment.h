#pragma once

#include <functional>

#include "consensus/signer.h"
#include "node/replica/chain_store.h"
#include "p2p/network.h"

/// All that a replica needs from the outside world. A simulator can supply every part.
namespace crosscheck::node {

class Clock {
 public:
  virtual ~Clock() = default;

  /// For timeouts.
  virtual p2p::Time steady() const = 0;
  /// Since 1970, for the dates of blocks. It may jump.
  virtual int64_t wall_ms() const = 0;
};

/// Why transactions need checking, most urgent first.
enum class Origin : uint8_t { final_block, proposal, gossip, client };

/// Runs check_transaction() away from the replica's thread.
class SignaturePool {
 public:
  using Checked = std::vector<Result<SharedTransaction>>;
  using Done = std::function<void(Checked)>;

  virtual ~SignaturePool() = default;

  /// Calls `done` later, on the replica's thread, with a result for each transaction in order.
  virtual void check(std::vector<v1::Transaction> transactions, Origin origin, Done done) = 0;
};

/// Everything about a transaction that does not depend on the state: its encoding, its form and its signature.
Result<SharedTransaction> check_transaction(v1::Transaction wire, std::string_view chain_id);

/// Each part outlives the replica.
struct Environment {
  const Clock* clock = nullptr;
  ChainStore* store = nullptr;
  p2p::Network* network = nullptr;
  SignaturePool* signatures = nullptr;
  consensus::DurableFile* log = nullptr;
  /// None on a node that only follows.
  consensus::Signer* signer = nullptr;
  std::function<void(const SharedCommit&)> on_commit;
  /// Hears of transactions that were accepted, and have left the mempool other than in a block.
  std::function<void(const std::vector<TransactionId>&)> on_drop;
};

}  // namespace crosscheck::node
