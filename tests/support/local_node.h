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

  Result<v1::SubmitResponse> call(const v1::SubmitRequest& request) override;
  Result<v1::PutFactorsResponse> call(const v1::PutFactorsRequest& request) override;
  Result<v1::GetFactorsResponse> call(const v1::GetFactorsRequest& request) override;

  Result<v1::GetChainResponse> call(const v1::GetChainRequest& request) override { return view(request); }
  Result<v1::GetAccountResponse> call(const v1::GetAccountRequest& request) override { return view(request); }
  Result<v1::GetRelationResponse> call(const v1::GetRelationRequest& request) override { return view(request); }
  Result<v1::GetParticipantResponse> call(const v1::GetParticipantRequest& request) override { return view(request); }
  Result<v1::GetCycleResponse> call(const v1::GetCycleRequest& request) override { return view(request); }
  Result<v1::GetRowsResponse> call(const v1::GetRowsRequest& request) override { return view(request); }

  Result<v1::GetStatusResponse> call(const v1::GetStatusRequest& /*request*/) override { return no_history(); }
  Result<v1::GetBlockResponse> call(const v1::GetBlockRequest& /*request*/) override { return no_history(); }
  Result<v1::GetReceiptResponse> call(const v1::GetReceiptRequest& /*request*/) override { return no_history(); }
  Result<v1::GetItemResponse> call(const v1::GetItemRequest& /*request*/) override { return no_history(); }

 private:
  template <class Request>
  auto view(const Request& request) const -> decltype(contracts::view(contracts::MemoryState(), request)) {
    return contracts::view(chain_->state(), request);
  }
  static std::unexpected<Error> no_history() { return reject(Code::not_found, "a local node keeps only the state"); }
  Verdict admit(const v1::Transaction& wire, v1::Submission& submission);

  LocalChain* chain_;
  std::vector<Transaction> pending_;
  std::map<TransactionId, v1::Receipt> receipts_;
  std::map<std::pair<Bytes, uint32_t>, v1::FactorChunk> chunks_;
};

}  // namespace crosscheck::testing
