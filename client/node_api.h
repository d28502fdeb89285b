#pragma once

#include "core/error.h"
#include "crosscheck/v1/api.pb.h"

namespace crosscheck::client {

/// A node's public API, as in api.proto. Safe to call from several threads. Code::unavailable means that the node
/// could not be reached.
class NodeApi {
 public:
  virtual ~NodeApi() = default;

  virtual Result<v1::GetStatusResponse> call(const v1::GetStatusRequest& request) = 0;
  virtual Result<v1::GetBlockResponse> call(const v1::GetBlockRequest& request) = 0;
  virtual Result<v1::SubmitResponse> call(const v1::SubmitRequest& request) = 0;
  virtual Result<v1::GetReceiptResponse> call(const v1::GetReceiptRequest& request) = 0;
  virtual Result<v1::GetItemResponse> call(const v1::GetItemRequest& request) = 0;
  virtual Result<v1::GetChainResponse> call(const v1::GetChainRequest& request) = 0;
  virtual Result<v1::GetAccountResponse> call(const v1::GetAccountRequest& request) = 0;
  virtual Result<v1::GetRelationResponse> call(const v1::GetRelationRequest& request) = 0;
  virtual Result<v1::GetParticipantResponse> call(const v1::GetParticipantRequest& request) = 0;
  virtual Result<v1::GetCycleResponse> call(const v1::GetCycleRequest& request) = 0;
  virtual Result<v1::GetRowsResponse> call(const v1::GetRowsRequest& request) = 0;
  virtual Result<v1::PutFactorsResponse> call(const v1::PutFactorsRequest& request) = 0;
  virtual Result<v1::GetFactorsResponse> call(const v1::GetFactorsRequest& request) = 0;
};

}  // namespace crosscheck::client
