#pragma once

#include "client/sending.h"
#include "workers/budget.h"
#include "workers/plan.h"

namespace crosscheck::workers {

/// Sends what a plan asks for, without waiting for it. While a message is still wanted, the same signed bytes go again
/// every few blocks, so one that a node lost is not lost, and none pays twice.
class Outbox {
 public:
  Outbox(client::NodeApi& node, const SecretKey& key, Budget budget)
      : node_(&node), key_(&key), budget_(std::move(budget)) {}

  /// Returns what went wrong that an operator should hear of.
  std::vector<Error> send(const v1::GetChainResponse& chain, const std::vector<Intent>& intents);

 private:
  struct Letter {
    Intent intent;
    /// Nothing until it is signed and paid for out of the budget.
    std::optional<v1::Transaction> transaction;
    Height due;
  };

  Verdict post(std::span<Letter* const> letters, std::vector<Error>& troubles);

  client::NodeApi* node_;
  const SecretKey* key_;
  Budget budget_;
  /// By the bytes of the message.
  std::map<Bytes, Letter> letters_;
};

}  // namespace crosscheck::workers
