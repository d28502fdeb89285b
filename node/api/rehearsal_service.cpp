#include "contracts/execution.h"
#include "contracts/fees.h"
#include "contracts/views.h"
#include "crosscheck/v1/rehearsal.pb.h"
#include "node/api/store_services.h"

namespace crosscheck::node {
namespace {

/// Fills in the least fee as soon as it is known.
Result<v1::Receipt> rehearse(const Store& store, const Snapshot& state, v1::Transaction wire,
                             v1::DryRunResponse& response) {
  const bool is_signed = !wire.signature().empty();
  if (!is_signed) wire.set_signature(Signature().str());
  const auto transaction = Transaction::decode(std::move(wire));
  CROSSCHECK_TRY(transaction);
  CROSSCHECK_TRY(contracts::check_form(*transaction));
  const v1::Chain chain = contracts::chain_of(state);
  response.set_minimum_fee(contracts::minimum_fee(chain.parameters(), transaction->body()).units);
  if (is_signed && !transaction->has_valid_signature(chain.chain_id())) {
    return reject(Code::bad_signature, "the signature is not the sender's, for the chain {}", chain.chain_id());
  }
  if (const auto first = store.receipt(transaction->id())) {
    return reject(Code::replayed, "this transaction is already in block {}", first->height.value);
  }
  // Only a block's end needs its builder.
  auto receipt = contracts::BlockExecution(state, {}, {}).apply(*transaction);
  if (!receipt || receipt->code() == v1::CODE_OK) return receipt;
  return std::unexpected(Error{static_cast<Code>(receipt->code()), receipt->detail()});
}

}  // namespace

void add_rehearsal_service(Routes& routes, Store& store) {
  const auto dry_run = [&store](const v1::DryRunRequest& request) -> Result<v1::DryRunResponse> {
    const auto state = store.snapshot();
    v1::DryRunResponse response;
    response.set_height(state->height().value);
    if (auto receipt = rehearse(store, *state, request.transaction(), response)) {
      *response.mutable_receipt() = std::move(*receipt);
    } else {
      *response.mutable_refusal() = to_failure(receipt.error());
    }
    return response;
  };
  // Room for the largest transaction in base64.
  routes.add<v1::DryRunRequest>(dry_run, 2 * max_transaction_bytes);
}

}  // namespace crosscheck::node
