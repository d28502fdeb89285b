#include "node/sponsor/opening_keeper.h"

#include "contracts/commitments.h"
#include "contracts/stake_means.h"
#include "contracts/tables.h"
#include "contracts/views.h"
#include "core/address.h"
#include "node/sponsor/sponsor_key.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

/// So that the reveal stage's first block is not kept waiting for all the signatures.
constexpr size_t reveals_per_pass = 2000;
constexpr uint64_t longest_reveal_pause_blocks = 256;

Bytes opening_key(const v1::RevealStake& opening) {
  Bytes name;
  append_big_endian(name, opening.cycle());
  return blob_key(Blob::opening, name + opening.account());
}

bool is_sealed_by(const contracts::StateReader& state, std::string_view chain_id, const v1::RevealStake& opening) {
  const auto participant = contracts::tables::participants.get(state, opening.cycle(), Address::of(opening.account()));
  return !participant.revealed() && participant.commitment() == contracts::stake_commitment(chain_id, opening).view();
}

/// It stays the same for many blocks, and so does a reveal's id: one that is sent again, even after a restart, pays
/// once.
Height reveal_expiry(Height height, const v1::Parameters& parameters) {
  const uint64_t window = std::max(1U, parameters.transaction_lifetime() / 3);
  return {(height.value / window + 2) * window};
}

}  // namespace

OpeningKeeper::OpeningKeeper(const SecretKey& key, Store& store, Submitter& submitter, size_t capacity)
    : key_(key), store_(&store), submitter_(&submitter), capacity_(capacity) {
  for (const auto& [name, record] : store.database().scan(Table::blobs, blob_key(Blob::opening), "", SIZE_MAX)) {
    v1::RevealStake opening;
    const auto account = opening.ParseFromString(record) ? Address::parse(opening.account()) : std::nullopt;
    if (!account) throw DiskFault("the store's record of a stake's opening is damaged");
    held_[opening.cycle()][*account] = {opening};
  }
}

Verdict OpeningKeeper::check_room_for(const contracts::StateReader& state, const v1::Parameters& parameters) const {
  size_t count = 1;
  for (const auto& [cycle, openings] : held_) count += openings.size();
  if (count > capacity_) return reject(Code::busy, "this node holds its limit of {} openings", capacity_);
  // A reveal is under 100 bytes.
  const Amount fee = Amount{parameters.base_fee()} + Amount{parameters.unit_fee()};
  if (contracts::tables::accounts.get(state, key_.address()).balance() / count < fee.units) {
    return reject(Code::unfunded, "this node cannot pay for reveals until its sponsor {} is funded",
                  to_text(key_.address()));
  }
  return {};
}

Verdict OpeningKeeper::check_room(const contracts::StateReader& state) {
  const std::scoped_lock lock(mutex_);
  return check_room_for(state, contracts::chain_of(state).parameters());
}

std::vector<uint64_t> OpeningKeeper::cycles_held_for(const Address& account) {
  const std::scoped_lock lock(mutex_);
  const auto state = store_->snapshot();
  std::vector<uint64_t> cycles;
  for (const auto& [cycle, openings] : held_) {
    const auto held = openings.find(account);
    // The account may have committed anew since, and told this node nothing.
    if (held != openings.end() && is_sealed_by(*state, contracts::chain_of(*state).chain_id(), held->second.opening)) {
      cycles.push_back(cycle);
    }
  }
  return cycles;
}

Result<v1::HoldOpeningResponse> OpeningKeeper::hold(const v1::RevealStake& offered) {
  v1::RevealStake opening = offered;
  opening.DiscardUnknownFields();
  const auto account = Address::parse(opening.account());
  if (!account || opening.secret().size() != Hash::size) {
    return reject(Code::malformed, "an opening's account and secret have 32 bytes each");
  }
  CROSSCHECK_TRY(contracts::check_stake_amount({opening.amount()}));

  const std::scoped_lock lock(mutex_);
  const auto state = store_->snapshot();
  const v1::Chain chain = contracts::chain_of(*state);
  const auto participant = contracts::tables::participants.get(*state, opening.cycle(), *account);
  if (participant.commitment().empty()) {
    return reject(Code::not_found, "the account has no commitment in cycle {}: wait until it is final",
                  opening.cycle());
  }
  if (participant.revealed()) return reject(Code::already_done, "this stake is revealed already");
  if (!is_sealed_by(*state, chain.chain_id(), opening)) {
    return reject(Code::wrong_secret, "this amount and secret are not the ones that were committed");
  }
  const v1::Cycle cycle = contracts::tables::cycles.get(*state, opening.cycle());
  if (cycle.stage() > v1::STAGE_REVEAL) {
    return reject(Code::too_late, "the reveal stage of cycle {} is over", opening.cycle());
  }
  // Otherwise accounts with next to nothing could take all the room.
  CROSSCHECK_TRY(contracts::check_stake_means(contracts::tables::accounts.get(*state, *account), {opening.amount()}));

  std::map<Address, Held>& openings = held_[opening.cycle()];
  const auto earlier = openings.find(*account);
  if (earlier == openings.end()) CROSSCHECK_TRY(check_room_for(*state, chain.parameters()));
  if (earlier == openings.end() || !is_sealed_by(*state, chain.chain_id(), earlier->second.opening)) {
    Database::Batch batch(store_->database());
    batch.put(Table::blobs, opening_key(opening), opening.SerializeAsString());
    store_->database().write_durably(batch);
    openings[*account] = {opening};
  }

  const uint32_t reveal_blocks = cycle.parameters().reveal_blocks();
  v1::HoldOpeningResponse response;
  response.set_reveal_until(cycle.deadline() + (cycle.stage() == v1::STAGE_VOTING ? reveal_blocks : 0));
  response.set_reveal_from(response.reveal_until() - reveal_blocks + 1);
  return response;
}

void OpeningKeeper::reveal_due() {
  const std::scoped_lock lock(mutex_);
  if (held_.empty() || submitter_->status().catching_up) return;
  const auto state = store_->snapshot();
  const v1::Chain chain = contracts::chain_of(*state);
  std::vector<v1::Transaction> reveals;
  Database::Batch forgotten(store_->database());
  for (auto& [cycle, openings] : held_) {
    const v1::Stage stage = contracts::tables::cycles.get(*state, cycle).stage();
    if (stage <= v1::STAGE_VOTING) continue;
    for (auto next = openings.begin(); next != openings.end() && reveals.size() < reveals_per_pass;) {
      const auto place = next++;
      Held& held = place->second;
      if (stage == v1::STAGE_REVEAL && held.next_attempt > state->height()) continue;
      if (stage != v1::STAGE_REVEAL || !is_sealed_by(*state, chain.chain_id(), held.opening)) {
        forgotten.erase(Table::blobs, opening_key(held.opening));
        openings.erase(place);
        continue;
      }
      // An account that has spent its tokens is refused each time, so it is tried less and less often.
      held.next_attempt = state->height() + held.pause_blocks;
      held.pause_blocks = std::min(held.pause_blocks * 2, longest_reveal_pause_blocks);
      v1::Message message;
      *message.mutable_reveal_stake() = held.opening;
      reveals.push_back(
          sign_as_sponsor(key_, chain, std::move(message), reveal_expiry(state->height(), chain.parameters())));
    }
  }
  std::erase_if(held_, [](const auto& entry) { return entry.second.empty(); });
  store_->database().write(forgotten);
  if (!reveals.empty()) submitter_->submit(std::move(reveals), [](const std::vector<SubmitResult>& /*results*/) {});
}

}  // namespace crosscheck::node
