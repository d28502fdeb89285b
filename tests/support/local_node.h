#pragma once

#include <set>

#include "client/node_api.h"
#include "tests/support/local_chain.h"

namespace crosscheck::testing {

/// A node's API over a LocalChain: signatures, replays, dry runs and checked chunks, with no network. For one thread.
class LocalNode : public client::NodeApi {
 public:
  explicit LocalNode(LocalChain& chain) : chain_(&chain) {}

  /// Makes a block of what was submitted.
  void mine();
  /// As a node does that restarts.
  void drop_mempool() { pending_.clear(); }
  void drop_factors() { chunks_.clear(); }

  Verdict invoke(const char* path, const Message& request, Message& response) override;

  Result<v1::SubmitResponse> answer(const v1::SubmitRequest& request);
  Result<v1::PutFactorsResponse> answer(const v1::PutFactorsRequest& request);
  Result<v1::GetFactorsResponse> answer(const v1::GetFactorsRequest& request);
  template <class Request>
  Result<ResponseTo<Request>> answer(const Request& request) {
    return contracts::view(chain_->state(), request);
  }

 private:
  Verdict admit(const v1::Transaction& wire, v1::Submission& submission);

  LocalChain* chain_;
  std::vector<Transaction> pending_;
  std::map<TransactionId, v1::Receipt> receipts_;
  std::map<std::pair<Bytes, uint32_t>, v1::FactorChunk> chunks_;
};

}  // namespace crosscheck::testing
