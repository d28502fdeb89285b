#include "tests/support/local_node.h"

#include <algorithm>

#include "tests/support/mock_node.h"

namespace crosscheck::testing {

Verdict LocalNode::invoke(const char* /*path*/, const Message& request, Message& response) {
  return answer_among<v1::SubmitRequest, v1::PutFactorsRequest, v1::GetFactorsRequest, v1::GetChainRequest,
                      v1::GetAccountRequest, v1::GetRelationRequest, v1::GetParticipantRequest, v1::GetCycleRequest,
                      v1::GetRowsRequest>(*this, request, response);
}

Verdict LocalNode::admit(const v1::Transaction& wire, v1::Submission& submission) {
  auto transaction = Transaction::decode(wire);
  CROSSCHECK_TRY(transaction);
  CROSSCHECK_TRY(contracts::check_form(*transaction));
  if (!transaction->has_valid_signature(local_chain_id)) return reject(Code::bad_signature, "bad signature");
  if (const auto receipt = receipts_.find(transaction->id()); receipt != receipts_.end()) {
    *submission.mutable_receipt() = receipt->second;
    return reject(Code::replayed, "replayed");
  }
  if (std::ranges::count(pending_, transaction->id(), &Transaction::id) > 0) return {};
  CROSSCHECK_TRY(contracts::Admission(chain_->state()).dry_run(*transaction));
  pending_.push_back(std::move(*transaction));
  return {};
}

Result<v1::SubmitResponse> LocalNode::answer(const v1::SubmitRequest& request) {
  v1::SubmitResponse response;
  for (const v1::Transaction& wire : request.transactions()) {
    v1::Submission& submission = *response.add_submissions();
    if (const Verdict admitted = admit(wire, submission); !admitted) {
      *submission.mutable_refusal() = to_failure(admitted.error());
    }
  }
  return response;
}

void LocalNode::mine() {
  std::ranges::stable_sort(pending_, {}, [](const Transaction& pending) { return contracts::lane_of(pending.body()); });
  for (const Transaction& transaction : std::exchange(pending_, {})) {
    if (auto receipt = chain_->include(transaction)) receipts_[transaction.id()] = std::move(*receipt);
  }
  chain_->end_block();
}

Result<v1::PutFactorsResponse> LocalNode::answer(const v1::PutFactorsRequest& request) {
  const v1::FactorChunk& chunk = request.chunk();
  if (std::ranges::none_of(contracts::wanted_matrices(chain_->state()), [&](const scoring::MatrixRoot& root) {
        return scoring::check_chunk(root, chunk).has_value();
      })) {
    return reject(Code::bad_proof, "the chunk is of no wanted matrix");
  }
  chunks_[{chunk.root(), chunk.index()}] = chunk;
  return v1::PutFactorsResponse();
}

Result<v1::GetFactorsResponse> LocalNode::answer(const v1::GetFactorsRequest& request) {
  const auto chunk = chunks_.find({request.root(), request.index()});
  if (chunk == chunks_.end()) return reject(Code::not_found, "no such chunk");
  v1::GetFactorsResponse response;
  *response.mutable_chunk() = chunk->second;
  return response;
}

}  // namespace crosscheck::testing
