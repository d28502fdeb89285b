#include "contracts/tables.h"
#include "contracts/views.h"
#include "crosscheck/v1/proofs.pb.h"
#include "node/api/store_services.h"
#include "node/store/handovers.h"

namespace crosscheck::node {
namespace {

constexpr int max_proved_keys = 16;
constexpr size_t max_proved_key_bytes = 256;
constexpr size_t max_listed_handovers = 64;
constexpr int proof_attempts = 8;

/// Notes the keys that are read through it.
class WatchedState final : public contracts::StateReader {
 public:
  WatchedState(const StateReader& state, std::set<Bytes>& keys) : state_(&state), keys_(&keys) {}

  std::optional<Bytes> get(ByteView key) const override {
    keys_->emplace(key);
    return state_->get(key);
  }

 private:
  const StateReader* state_;
  std::set<Bytes>* keys_;
};

/// Nothing if a block came meanwhile: the tree proves only the latest state.
std::optional<v1::ProveResponse> prove_at_one_height(Store& store, const v1::ProveRequest& request) {
  const auto state = store.snapshot();
  std::set<Bytes> keys(request.keys().begin(), request.keys().end());
  // A query that fails is proved too, since "no such item" is an answer.
  if (request.has_account()) std::ignore = contracts::view(WatchedState(*state, keys), request.account());
  if (request.has_relation()) std::ignore = contracts::view(WatchedState(*state, keys), request.relation());
  v1::ProveResponse response;
  response.set_height(state->height().value);
  for (const Bytes& key : keys) {
    StateProof proved = store.prove(key);
    if (proved.height != state->height()) return std::nullopt;
    *response.add_proofs() = std::move(proved.proof);
  }
  return response;
}

Result<v1::ProveResponse> prove_records(Store& store, const v1::ProveRequest& request) {
  const auto is_key = [](const Bytes& key) { return !key.empty() && key.size() <= max_proved_key_bytes; };
  if (request.keys_size() > max_proved_keys || !std::ranges::all_of(request.keys(), is_key)) {
    return reject(Code::oversized, "give at most {} keys, each of 1 to {} bytes", max_proved_keys,
                  max_proved_key_bytes);
  }
  for (int attempt = 0; attempt < proof_attempts; ++attempt) {
    if (auto response = prove_at_one_height(store, request)) return std::move(*response);
  }
  return reject(Code::busy, "the state is changing too fast to prove, as when a node catches up; try again shortly");
}

/// Pruning keeps some headers below the first whole block.
Result<v1::SignedHeader> signed_header_at(const Store& store, Height height, v1::Producers producers) {
  auto summary = store.block_summary(height);
  auto certificate = store.certificate(height);
  if (!summary || !certificate) {
    CROSSCHECK_TRY(held_summary(store, height));
    return reject(Code::not_found, "block {} has no certificate; the first signed block is 1", height.value);
  }
  v1::SignedHeader signed_header;
  *signed_header.mutable_header() = std::move(*summary->mutable_header());
  *signed_header.mutable_certificate() = std::move(*certificate);
  *signed_header.mutable_producers() = std::move(producers);
  return signed_header;
}

Result<v1::GetHeaderResponse> get_header(Store& store, Height height) {
  // Checked first, so that the snapshot below is at this height or past it.
  if (height > store.height()) CROSSCHECK_TRY(held_summary(store, height));
  const auto state = store.snapshot();
  const auto later = handovers_after(store.database(), {height.value - 1}, 1);
  auto signed_header = signed_header_at(
      store, height, later.empty() ? contracts::tables::last_producers.get(*state) : later.front().producers);
  CROSSCHECK_TRY(signed_header);
  v1::GetHeaderResponse response;
  *response.mutable_signed_header() = std::move(*signed_header);
  return response;
}

Result<v1::ListHandoversResponse> list_handovers(Store& store, Height after) {
  v1::ListHandoversResponse response;
  for (Handover& handover : handovers_after(store.database(), after, max_listed_handovers)) {
    auto signed_header = signed_header_at(store, handover.height, std::move(handover.producers));
    CROSSCHECK_TRY(signed_header);
    *response.add_handovers() = std::move(*signed_header);
  }
  return response;
}

}  // namespace

void add_proofs_service(Routes& routes, Store& store) {
  routes.add<v1::ProveRequest>([&store](const v1::ProveRequest& request) { return prove_records(store, request); });
  routes.add<v1::GetHeaderRequest>(
      [&store](const v1::GetHeaderRequest& request) { return get_header(store, {request.height()}); });
  routes.add<v1::ListHandoversRequest>(
      [&store](const v1::ListHandoversRequest& request) { return list_handovers(store, {request.after_height()}); });
}

}  // namespace crosscheck::node
