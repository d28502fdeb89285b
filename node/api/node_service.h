#pragma once

#include "node/api/routes.h"
#include "node/api/waiting_room.h"

namespace crosscheck::node {

/// The methods of the Node service. None of them signs. Safe on any thread.
class NodeService {
 public:
  static constexpr int max_submitted = 10'000;

  NodeService(Routes& routes, Store& store, Submitter& submitter, Exchange& exchange,
              const TaskQueue::OnException& on_exception);

 private:
  template <class Request>
  void add_view(Routes& routes);

  Result<v1::GetBlockResponse> get_block(const v1::GetBlockRequest& request);
  Result<v1::GetReceiptResponse> get_receipt(const v1::GetReceiptRequest& request);
  Result<v1::GetItemResponse> get_item(const v1::GetItemRequest& request);
  Result<v1::PutFactorsResponse> put_factors(const v1::PutFactorsRequest& request);
  Result<v1::GetFactorsResponse> get_factors(const v1::GetFactorsRequest& request);
  void submit(OpenCall call);
  Result<std::map<size_t, Posting>> take_documents(const v1::SubmitRequest& request);

  Store* store_;
  Exchange* exchange_;
  WaitingRoom waiting_room_;
};

}  // namespace crosscheck::node
