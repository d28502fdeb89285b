#pragma once

#include "contracts/state.h"
#include "core/block.h"
#include "crosscheck/v1/receipt.pb.h"

namespace crosscheck::node {

/// A final block with all that running it produced.
struct CommittedBlock {
  Block block;
  Hash hash;
  v1::Certificate certificate;
  /// One for each transaction, in order.
  std::vector<v1::Receipt> receipts;
  Hash receipts_root;
  /// What the chain did by itself at the end of the block.
  std::vector<v1::Event> events;
};

using SharedCommit = std::shared_ptr<const CommittedBlock>;

/// Where the replica keeps the chain. It holds the genesis state from the start. The replica calls it from one thread,
/// and is its only writer. A disk fault throws.
class ChainStore {
 public:
  virtual ~ChainStore() = default;

  /// The state after the latest block. The reference stays good, and follows each commit.
  virtual const contracts::StateReader& state() const = 0;
  virtual Hash state_root() const = 0;
  /// 0 at genesis.
  virtual Height height() const = 0;
  /// As it was committed with the latest block. Not asked at genesis.
  virtual Hash receipts_root() const = 0;
  /// Not asked at genesis.
  virtual v1::Header latest_header() const = 0;
  /// It holds every block from this one to the latest: 1, unless it was pruned or started from a snapshot.
  virtual Height first_height() const = 0;

  /// What Block::encode() gave.
  virtual std::optional<Bytes> encoded_block(Height height) const = 0;
  virtual std::optional<v1::Certificate> certificate(Height height) const = 0;
  /// Without reading the bodies. It has those of every block whose transactions have yet to expire.
  virtual std::vector<TransactionId> transaction_ids(Height height) const = 0;

  /// Adds the next block and its changes in one atomic write, which is on the disk when this returns. Gives the new
  /// state root.
  virtual Hash commit(const CommittedBlock& committed, const contracts::Changes& changes) = 0;
};

}  // namespace crosscheck::node
