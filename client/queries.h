#pragma once

#include <chrono>

#include "client/node_api.h"
#include "core/ids.h"

/// Everyday questions to a node, in one call each.
namespace crosscheck::client {

Result<v1::GetAccountResponse> account_of(NodeApi& node, const Address& address);
/// Empty if the account has no part in that cycle.
Result<v1::Participant> participant_of(NodeApi& node, uint64_t cycle, const Address& address);
/// The node's status once it has `height`. Code::timed_out if it gains no block for as long as `stall_limit`.
Result<v1::GetStatusResponse> wait_for_height(NodeApi& node, Height height,
                                              std::chrono::milliseconds stall_limit = std::chrono::seconds(60));

}  // namespace crosscheck::client
