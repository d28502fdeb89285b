#pragma once

#include "crosscheck/v1/peer.pb.h"
#include "node/replica/mempool.h"

namespace crosscheck::node {

/// A message that holds the block's outline.
v1::PeerMessage outline_message(const Block& block);

/// A block being put together from checked transactions. They are matched by leaf, since one id can carry several
/// valid signatures and the block names one.
class Assembly {
 public:
  /// Takes what it can from the mempool. An error means that the outline does not match its own header.
  static Result<Assembly> start(const v1::BlockOutline& outline, const Mempool& mempool);

  bool lacks(const Hash& leaf) const { return missing_.contains(leaf); }
  void offer(const Hash& leaf, const SharedTransaction& transaction);

  /// Leaves and their places in the block, in no order.
  const boost::unordered_flat_map<Hash, uint32_t>& missing() const { return missing_; }
  /// Of the transactions that it has so far.
  size_t size_bytes() const { return size_bytes_; }
  /// Once nothing is missing.
  Block finish() { return std::move(block_); }

 private:
  Assembly() = default;

  Block block_;
  boost::unordered_flat_map<Hash, uint32_t> missing_;
  size_t size_bytes_ = 0;
};

}  // namespace crosscheck::node
