#include "client/queries.h"

namespace crosscheck::client {

Result<v1::GetAccountResponse> account_of(NodeApi& node, const Address& address) {
  v1::GetAccountRequest request;
  request.set_address(address.str());
  return node.call(request);
}

Result<v1::Participant> participant_of(NodeApi& node, uint64_t cycle, const Address& address) {
  v1::GetParticipantRequest request;
  request.set_cycle(cycle);
  request.set_address(address.str());
  const auto answer = node.call(request);
  if (!answer && answer.error().code == Code::not_found) return v1::Participant();
  CROSSCHECK_TRY(answer);
  return answer->participant();
}

Result<v1::GetStatusResponse> wait_for_height(NodeApi& node, Height height, std::chrono::milliseconds stall_limit) {
  auto status = node.call(v1::GetStatusRequest());
  while (status && status->height() < height.value) {
    v1::GetStatusRequest request;
    request.set_min_height(status->height() + 1);
    request.set_wait_ms(static_cast<uint32_t>(stall_limit.count()));
    status = node.call(request);
    if (status && status->height() < request.min_height()) {
      return reject(Code::timed_out, "the node is stuck at block {}: check its log and its peers", status->height());
    }
  }
  return status;
}

}  // namespace crosscheck::client
