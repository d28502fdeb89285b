#pragma once

#include <chrono>
#include <stop_token>
#include <vector>

#include "client/node_api.h"
#include "core/transaction.h"

/// From messages to final transactions. Everything here is safe to call from several threads, with one key or many.
namespace crosscheck::client {

/// What signing needs to know of the chain.
struct Terms {
  std::string chain_id;
  v1::Parameters parameters;
  Height expiry;

  /// Leaves a tenth of the lifetime unused, so that a node a few blocks behind takes the transaction too.
  static Terms of(const v1::GetChainResponse& chain);

  /// With the least fee and a random nonce.
  v1::Transaction sign(const SecretKey& key, std::vector<v1::Message> messages) const;
};

/// One transaction, not yet signed.
struct Draft {
  /// Outlives the draft.
  const SecretKey* key = nullptr;
  std::vector<v1::Message> messages;
  /// Of the items that it posts.
  std::vector<Bytes> documents;
};

/// A transaction that is in a block and succeeded.
struct Final {
  TransactionId id;
  Height height;
  v1::Receipt receipt;
};

struct Patience {
  /// For one batch. Past it, or once stopped, what is not final gets Code::timed_out and may still become final.
  std::chrono::milliseconds limit = std::chrono::seconds(90);
  std::stop_token stop;
};

/// Submits signed transactions and waits until each is final, refused or expired. While the node is busy or away, it
/// sends the same bytes again, which the chain applies at most once. A failure in a block comes back as its error.
std::vector<Result<Final>> deliver(NodeApi& node, v1::SubmitRequest request, const Patience& patience = {});

/// Signs and delivers any number of drafts, a batch at a time, and answers for each in order. Blocks may order them
/// otherwise, so send what depends on another transaction in a later call.
std::vector<Result<Final>> send_each(NodeApi& node, std::span<const Draft> drafts, const Patience& patience = {});

/// The same, for a caller that needs them all: the last to become final, or the first error. `drafts` is not empty.
Result<Final> send_all(NodeApi& node, std::span<const Draft> drafts, const Patience& patience = {});

}  // namespace crosscheck::client
