#pragma once

#include <map>

#include "client/sending.h"
#include "workers/budget.h"

namespace crosscheck::workers {

/// Sends what a plan asks for, without waiting for it. While a message is still wanted, the same signed bytes go again
/// every few blocks, so one that a node lost is not lost, and none pays twice.
class Outbox {
 public:
  Outbox(client::NodeApi& node, const SecretKey& key) : node_(&node), key_(&key) {}

  /// A sample's price comes out of `budget`. Refusals that an operator should hear of are added to `troubles`.
  Verdict send(const std::vector<v1::Message>& messages, const Budget& budget, std::vector<Error>& troubles);

 private:
  struct Letter {
    /// Nothing once it can no longer succeed.
    std::optional<v1::Transaction> transaction;
    Height due;
  };

  Verdict post(std::span<Letter* const> letters, Height height, std::vector<Error>& troubles);

  client::NodeApi* node_;
  const SecretKey* key_;
  /// By the bytes of the message.
  std::map<Bytes, Letter> letters_;
};

}  // namespace crosscheck::workers
