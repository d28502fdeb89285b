#pragma once

#include "contracts/scoring/chunks.h"
#include "contracts/state.h"
#include "crosscheck/v1/query.pb.h"

/// Reading the state from outside the contracts. Each view does bounded work.
namespace crosscheck::contracts {

Height height_of(const StateReader& state);
/// The chain id and the parameters.
v1::Chain chain_of(const StateReader& state);
/// Who signs the next block.
v1::Producers producers_of(const StateReader& state);
std::optional<v1::Item> find_item(const StateReader& state, const ItemId& item);

/// The matrices that nodes hold and pass on: those of the bids under examination, and of winners until their cycles
/// are cleared. A root may appear twice with different shapes; a chunk is good if it fits either.
std::vector<scoring::MatrixRoot> wanted_matrices(const StateReader& state);

Result<v1::GetChainResponse> view(const StateReader& state, const v1::GetChainRequest& request);
Result<v1::GetAccountResponse> view(const StateReader& state, const v1::GetAccountRequest& request);
Result<v1::GetRelationResponse> view(const StateReader& state, const v1::GetRelationRequest& request);
Result<v1::GetParticipantResponse> view(const StateReader& state, const v1::GetParticipantRequest& request);
Result<v1::GetCycleResponse> view(const StateReader& state, const v1::GetCycleRequest& request);
Result<v1::GetRowsResponse> view(const StateReader& state, const v1::GetRowsRequest& request);

}  // namespace crosscheck::contracts
