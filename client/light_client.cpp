#include "client/light_client.h"

#include "consensus/verification.h"
#include "contracts/genesis.h"
#include "contracts/tables.h"
#include "contracts/views.h"
#include "core/ics23.h"

namespace crosscheck::client {
namespace {

constexpr uint32_t next_block_wait_ms = 30'000;

std::unexpected<Error> caught_lying(std::string_view how) {
  return reject(Code::bad_proof, "the node's answer is not proved: {}; try another node", how);
}

/// A node's refusal proves nothing, so it must not read as one that was proved, such as "not found".
template <class Request>
Result<ResponseTo<Request>> ask_for_proof(NodeApi& node, const Request& request) {
  auto response = node.call(request);
  if (response) return response;
  const Error& error = response.error();
  if (error.code == Code::unavailable || error.code == Code::timed_out || error.code == Code::busy) return response;
  return caught_lying(fmt::format("it gives no proof, and says {:?}", error.detail.substr(0, 200)));
}

Result<v1::SignedHeader> fetch_header(NodeApi& node, Height height) {
  v1::GetHeaderRequest request;
  request.set_height(height.value);
  auto response = ask_for_proof(node, request);
  CROSSCHECK_TRY(response);
  if (response->signed_header().header().height() != height.value) return caught_lying("it sent another block");
  return std::move(*response->mutable_signed_header());
}

void move_trust_to(const v1::Header& header, v1::Trust& trust) {
  trust.set_height(header.height());
  trust.set_time_ms(header.time_ms());
  trust.set_next_producers_hash(header.next_producers_hash());
}

/// Accepts a later header that the trusted producers made final.
Verdict accept_header(const v1::SignedHeader& signed_header, v1::Trust& trust) {
  const v1::Header& header = signed_header.header();
  if (header.chain_id() != trust.chain_id()) {
    return caught_lying(fmt::format("it is not on the chain {}, which this home trusts", trust.chain_id()));
  }
  if (header.height() <= trust.height() || header.time_ms() <= trust.time_ms()) {
    return caught_lying(
        fmt::format("its block {} does not come after the trusted block {}", header.height(), trust.height()));
  }
  const auto producers = consensus::ProducerSet::from(signed_header.producers());
  if (!producers || producers->hash().view() != trust.next_producers_hash() ||
      header.producers_hash() != trust.next_producers_hash()) {
    return caught_lying(fmt::format("it shows no handover from the producers after block {} to those of its block {}",
                                    trust.height(), header.height()));
  }
  const Verdict final = consensus::verify_certificate(trust.chain_id(), *producers, {header.height()},
                                                      header_hash(header), signed_header.certificate());
  if (!final) return caught_lying(fmt::format("for block {}, {}", header.height(), final.error().detail));
  if (header.protocol_version() != protocol_version) {
    return reject(Code::unavailable, "the chain has moved to protocol version {}: upgrade this program",
                  header.protocol_version());
  }
  move_trust_to(header, trust);
  return {};
}

}  // namespace

/// The records that proofs have shown present or absent. Reading any other throws.
class LightClient::ProvedState final : public contracts::StateReader {
 public:
  struct Unproved : std::exception {};

  Verdict add(const ics23::Proof& proof, const Hash& root) {
    const Bytes& key = proof.has_exist() ? proof.exist().key() : proof.nonexist().key();
    const auto value = proof.has_exist() ? std::optional(proof.exist().value()) : std::nullopt;
    if (!(value ? ics23::verify_presence(proof, root, key, *value) : ics23::verify_absence(proof, root, key))) {
      return caught_lying("a proof does not lead to the state root that the producers signed");
    }
    records_[key] = value;
    return {};
  }

  bool knows(const Bytes& key) const { return records_.contains(key); }

  std::optional<Bytes> get(ByteView key) const override {
    const auto record = records_.find(key);
    if (record == records_.end()) throw Unproved();
    return record->second;
  }

 private:
  std::map<Bytes, std::optional<Bytes>, std::less<>> records_;
};

std::chrono::milliseconds trusting_period(const v1::Parameters& parameters) {
  return std::chrono::milliseconds(uint64_t{parameters.evidence_blocks()} * parameters.block_interval_ms() / 3 * 2);
}

Result<v1::Trust> trust_in_genesis(const v1::Genesis& genesis) {
  const auto changes = contracts::genesis_state(genesis);
  CROSSCHECK_TRY(changes);
  contracts::MemoryState state;
  state.apply(*changes);
  const auto producers = consensus::ProducerSet::from(contracts::producers_of(state));
  CROSSCHECK_TRY(producers);
  v1::Trust trust;
  trust.set_chain_id(genesis.chain_id());
  trust.set_time_ms(genesis.time_ms());
  trust.set_next_producers_hash(producers->hash().str());
  trust.set_period_ms(trusting_period(genesis.parameters()).count());
  return trust;
}

Result<v1::Trust> trust_in_block(NodeApi& node, Height height, const Hash& hash, std::chrono::milliseconds period) {
  const auto fetched = fetch_header(node, height);
  CROSSCHECK_TRY(fetched);
  if (header_hash(fetched->header()) != hash) {
    return caught_lying(fmt::format("its block {} has another hash than the trusted one", height.value));
  }
  v1::Trust trust;
  trust.set_chain_id(fetched->header().chain_id());
  trust.set_period_ms(period.count());
  move_trust_to(fetched->header(), trust);
  return trust;
}

LightClient::LightClient(NodeApi& node, v1::Trust trust, std::chrono::seconds max_age, Clock clock)
    : node_(&node), trust_(std::move(trust)), max_age_(max_age), clock_(std::move(clock)) {}

Result<v1::GetAccountResponse> LightClient::call(const v1::GetAccountRequest& request) {
  v1::ProveRequest question;
  *question.mutable_account() = request;
  return answer(request, std::move(question));
}

Result<v1::GetRelationResponse> LightClient::call(const v1::GetRelationRequest& request) {
  v1::ProveRequest question;
  *question.mutable_relation() = request;
  return answer(request, std::move(question));
}

/// The answer is worked out here, by the node's own code, from proved records alone.
template <class Request>
Result<ResponseTo<Request>> LightClient::answer(const Request& request, v1::ProveRequest question) {
  question.add_keys(contracts::tables::chain.key());
  const auto state = proved_state(question);
  CROSSCHECK_TRY(state);
  try {
    return contracts::view(*state, request);
  } catch (const ProvedState::Unproved&) {
    return caught_lying("it left out a record that the answer depends on");
  }
}

Result<LightClient::ProvedState> LightClient::proved_state(const v1::ProveRequest& question) {
  CROSSCHECK_TRY(check_trust_holds());
  CROSSCHECK_TRY(await_height({trust_.height()}));
  const auto proofs = ask_for_proof(*node_, question);
  CROSSCHECK_TRY(proofs);
  const Height binding = Height{proofs->height()} + 1;
  CROSSCHECK_TRY(await_height(binding));
  v1::Trust later = trust_;
  const auto header = follow_to(binding, later);
  CROSSCHECK_TRY(header);

  ProvedState state;
  const auto root = Hash::parse(header->state_root());
  if (!root) return caught_lying("its header has no state root");
  for (const ics23::Proof& proof : proofs->proofs()) CROSSCHECK_TRY(state.add(proof, *root));
  if (!state.knows(contracts::tables::chain.key())) return caught_lying("it left out the chain's parameters");
  const v1::Parameters parameters = contracts::chain_of(state).parameters();
  CROSSCHECK_TRY(check_current(*header, parameters));

  // The period may have been a guess, or governance may have shortened it; and a slow node may have outlasted it.
  later.set_period_ms(trusting_period(parameters).count());
  trust_.set_period_ms(std::min(trust_.period_ms(), later.period_ms()));
  CROSSCHECK_TRY(check_trust_holds());
  trust_ = std::move(later);
  return state;
}

Verdict LightClient::await_height(Height height) {
  v1::GetStatusRequest request;
  request.set_min_height(height.value);
  request.set_wait_ms(next_block_wait_ms);
  const auto status = ask_for_proof(*node_, request);
  CROSSCHECK_TRY(status);
  if (status->height() >= height.value) return {};
  return reject(Code::timed_out,
                "the node stays at block {}, and a proof needs block {}: it is behind, or the chain has stopped",
                status->height(), height.value);
}

Result<v1::Header> LightClient::follow_to(Height height, v1::Trust& trust) {
  const auto target = fetch_header(*node_, height);
  CROSSCHECK_TRY(target);
  // Each round moves the trust on or ends the search, so a node cannot keep it going.
  for (bool moved = true; moved && target->header().producers_hash() != trust.next_producers_hash();) {
    v1::ListHandoversRequest request;
    request.set_after_height(trust.height());
    const auto page = ask_for_proof(*node_, request);
    CROSSCHECK_TRY(page);
    moved = false;
    for (const v1::SignedHeader& handover : page->handovers()) {
      if (handover.header().height() >= height.value) break;
      CROSSCHECK_TRY(accept_header(handover, trust));
      moved = true;
    }
  }
  CROSSCHECK_TRY(accept_header(*target, trust));
  return target->header();
}

Verdict LightClient::check_trust_holds() const {
  if (trust_.time_ms() > now_ms() - trust_.period_ms()) return {};
  return reject(Code::expired,
                "the trusted block {} is too old for its producers to be believed: get a recent block from someone you "
                "trust (`crosscheck block HEIGHT`), and give it as --trust HEIGHT:HASH",
                trust_.height());
}

Verdict LightClient::check_current(const v1::Header& header, const v1::Parameters& parameters) const {
  const int64_t most_ms = std::chrono::milliseconds(max_age_).count() + parameters.block_interval_ms();
  const int64_t age_ms = now_ms() - header.time_ms();
  if (std::abs(age_ms) <= most_ms) return {};
  return reject(Code::expired,
                "the node's state is dated {} s {} this machine's clock, so it may not be current: try another node, "
                "set the clock, or raise --max-age",
                std::abs(age_ms) / 1000, age_ms > 0 ? "behind" : "ahead of");
}

int64_t LightClient::now_ms() const { return clock_().time_since_epoch() / std::chrono::milliseconds(1); }

}  // namespace crosscheck::client
