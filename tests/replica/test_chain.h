#pragma once

#include "crosscheck/v1/genesis.pb.h"
#include "node/replica/chain_store.h"

namespace crosscheck::node {

inline constexpr std::string_view test_chain_id = "test-chain";
inline constexpr int64_t test_genesis_ms = 1'700'000'000'000;
inline constexpr uint64_t test_fee = 1000;

SecretKey producer_key(size_t number);
/// Users 0 to 9 start with one token each.
SecretKey user_key(size_t number);

/// Blocks of 100 ms, and transactions that live for 200 of them.
v1::Genesis test_genesis(size_t producers);

struct Terms {
  size_t user = 0;
  uint64_t nonce = 0;
  uint64_t fee = test_fee;
  uint64_t expiry = 200;
};

v1::Transaction sign_message(const v1::Message& message, const Terms& terms);
/// Sends `units` to user 9.
v1::Transaction sign_payment(const Terms& terms, uint64_t units = 1);
SharedTransaction decoded(v1::Transaction wire);

class MemoryStore final : public ChainStore {
 public:
  explicit MemoryStore(const v1::Genesis& genesis);

  const contracts::StateReader& state() const override { return state_; }
  /// A hash of every change so far.
  Hash state_root() const override { return root_; }
  Height height() const override { return {blocks.size()}; }
  Hash receipts_root() const override { return blocks.back().receipts_root; }
  v1::Header latest_header() const override { return blocks.back().block.header; }
  Height first_height() const override { return first_served; }
  std::optional<Bytes> encoded_block(Height height) const override;
  std::optional<v1::Certificate> certificate(Height height) const override;
  std::vector<TransactionId> transaction_ids(Height height) const override;
  Hash commit(const CommittedBlock& committed, const contracts::Changes& changes) override;

  std::vector<CommittedBlock> blocks;
  /// It gives out no earlier block, as if it had pruned them.
  Height first_served{1};

 private:
  const CommittedBlock* find(Height height) const;
  void apply(const contracts::Changes& changes);

  contracts::MemoryState state_;
  Hash root_;
};

}  // namespace crosscheck::node
