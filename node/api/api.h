#pragma once

#include "contracts/views.h"
#include "node/api/waiting_room.h"

namespace crosscheck::node {

/// The methods of the Node service, apart from any port. None of them signs. Safe on any thread.
class Api {
 public:
  static constexpr int max_submitted = 10'000;
  static constexpr size_t max_open_calls = 16'384;

  Api(Store& store, Submitter& submitter, Exchange& exchange, const TaskQueue::OnException& on_exception);

  /// `request` and `response` are of one method's types. It returns at once, and calls `done` once, on any thread.
  void serve(const Call::Message& request, Call::Message& response, Call::Done done);
  /// Answers the open calls, and all later ones, with Code::unavailable.
  void stop();

 private:
  /// What open calls may hold. Those that wait have their own, so that they cannot crowd out the rest.
  struct Budget {
    std::atomic<size_t> calls = 0;
    std::atomic<size_t> bytes = 0;
  };
  using Handler = std::function<void(OpenCall)>;

  template <class Request>
  void route(Handler handler);
  /// For a method that answers from its request without waiting.
  template <class Request, class Response>
  void route(Result<Response> (Api::*method)(const Request&));

  template <class Request>
  auto view(const Request& request) -> decltype(contracts::view(std::declval<Snapshot>(), request));
  Result<v1::GetBlockResponse> get_block(const v1::GetBlockRequest& request);
  Result<v1::GetReceiptResponse> get_receipt(const v1::GetReceiptRequest& request);
  Result<v1::GetItemResponse> get_item(const v1::GetItemRequest& request);
  Result<v1::PutFactorsResponse> put_factors(const v1::PutFactorsRequest& request);
  Result<v1::GetFactorsResponse> get_factors(const v1::GetFactorsRequest& request);
  void submit(OpenCall call);
  Result<std::map<size_t, Posting>> take_documents(const v1::SubmitRequest& request);

  Store* store_;
  Exchange* exchange_;
  /// By the type of the request.
  std::map<const google::protobuf::Descriptor*, Handler> handlers_;
  Budget waiting_budget_;
  Budget prompt_budget_;
  WaitingRoom waiting_room_;
  TaskQueue workers_;
};

}  // namespace crosscheck::node
