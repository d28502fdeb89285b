#pragma once

#include "node/index/index.h"

/// The Reader's methods, apart from any port. reader.proto says what each gives.
namespace crosscheck::node::index {

Result<v1::ListStoriesResponse> answer(Index& index, const v1::ListStoriesRequest& request);
Result<v1::GetStoryResponse> answer(Index& index, const v1::GetStoryRequest& request);
Result<v1::GetPairResponse> answer(Index& index, const v1::GetPairRequest& request);
Result<v1::SearchStoriesResponse> answer(Index& index, const v1::SearchStoriesRequest& request);
Result<v1::FindLinkResponse> answer(Index& index, const v1::FindLinkRequest& request);

Result<v1::GetGraphResponse> answer(Index& index, const v1::GetGraphRequest& request);

Result<v1::ListOpenPairsResponse> answer(Index& index, const v1::ListOpenPairsRequest& request);
Result<v1::GetVoterResponse> answer(Index& index, const v1::GetVoterRequest& request);
Result<v1::GetViewpointMapResponse> answer(Index& index, const v1::GetViewpointMapRequest& request);

Result<v1::GetIndexStatusResponse> answer(Index& index, const v1::GetIndexStatusRequest& request);
/// As things stand, without waiting.
Result<v1::WaitForChangeResponse> answer(Index& index, const v1::WaitForChangeRequest& request);
Result<v1::ListActivityResponse> answer(Index& index, const v1::ListActivityRequest& request);
Result<v1::ListRecentBlocksResponse> answer(Index& index, const v1::ListRecentBlocksRequest& request);
Result<v1::GetActivityResponse> answer(Index& index, const v1::GetActivityRequest& request);

}  // namespace crosscheck::node::index
