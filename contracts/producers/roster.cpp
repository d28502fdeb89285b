#include "contracts/producers/roster.h"

#include <algorithm>
#include <utility>

#include "contracts/beacon.h"
#include "contracts/bonds.h"

namespace crosscheck::contracts {
namespace {

Hash consent_digest(std::string_view chain_id, const Address& account, const Hash& commitment) {
  static const Hasher tag = Hasher::tagged("crosscheck/producer-consent");
  return Hasher(tag).add_sized(chain_id).add(account).add(commitment).finish();
}

/// The first block that takes no evidence from `height` or before.
Height past_evidence(const Context& context, uint64_t height) {
  return Height{height} + context.parameters.evidence_blocks() + 1;
}

/// One bond answers for one key, so an account takes a new key only once the old one can no longer be punished.
Verdict check_key_is_retired(const Call& call, const Address& key) {
  const v1::ProducerKey record = tables::producer_keys.get(call.state, key);
  if (record.status() == v1::PRODUCER_STATUS_LISTED) {
    return reject(Code::not_allowed, "this account produces with the key {}: unbond first, or use another account",
                  key.hex());
  }
  if (const Height free = past_evidence(call, record.chosen_until()); record.chosen_until() > 0 && call.height < free) {
    return reject(Code::not_allowed,
                  "this account answers for the key {} until height {}: wait, or use another account", key.hex(),
                  free.value);
  }
  return {};
}

void tie_account_to_key(StateDraft& state, const Address& account, const Address& key) {
  v1::Account owner = tables::accounts.get(state, account);
  owner.set_producer_key(key.str());
  tables::accounts.put(state, account, owner);
}

/// A key that was off the roster may have served on with its old power, so that bond waits for the evidence as well.
void hold_leaving_bond(Call& call, uint64_t chosen_until) {
  v1::Account account = tables::accounts.get(call.state, call.sender);
  if (account.producer().leaving() == 0) return;
  const Height due = std::max(Height{account.producer().release_height()}, past_evidence(call, chosen_until));
  account.mutable_producer()->set_release_height(due.value);
  tables::accounts.put(call.state, call.sender, account);
}

}  // namespace

v1::Message bond_producer_message(const SecretKey& signing_key, std::string_view chain_id, const Address& account,
                                  Amount target) {
  const Hash commitment = first_beacon_commitment(signing_key, chain_id);
  v1::Message message;
  v1::BondProducer& bond = *message.mutable_bond_producer();
  bond.set_target(target.units);
  bond.set_key(signing_key.address().str());
  bond.set_beacon_commitment(commitment.str());
  bond.set_consent(signing_key.sign(consent_digest(chain_id, account, commitment)).str());
  return message;
}

Verdict apply(const v1::BondProducer& bond, Call& call) {
  const Address key = Address::of(bond.key());
  const Hash commitment = Hash::of(bond.beacon_commitment());
  const v1::Account account = tables::accounts.get(call.state, call.sender);
  const Amount held{account.producer().amount()};
  const Amount target = std::max(held, Amount{bond.target()});
  const auto known = tables::producer_keys.find(call.state, key);
  if (known && known->account() != call.sender.view()) {
    return reject(Code::not_allowed, "the signing key belongs to another account");
  }
  if (known && known->status() == v1::PRODUCER_STATUS_BANNED) {
    return reject(Code::not_allowed, "the signing key signed twice, and is banned for good");
  }
  if (known && known->status() == v1::PRODUCER_STATUS_LISTED && held == target) {
    return reject(Code::already_done, "the producer bond is {} already", held.text());
  }
  if (const auto old = Address::parse(account.producer_key()); old && *old != key) {
    CROSSCHECK_TRY(check_key_is_retired(call, *old));
  }
  if (const Amount least{call.parameters.producer_bond()}; target < least) {
    return reject(Code::bond_too_low, "a producer's bond is at least {}", least.text());
  }
  CROSSCHECK_TRY(raise_deposit(call.state, call.sender, v1::ROLE_PRODUCER, target));
  if (!verify(key, consent_digest(call.chain_id, call.sender, commitment), Signature::of(bond.consent()))) {
    return reject(Code::bad_signature, "the signing key has not agreed to produce for this account on this chain");
  }
  if (known) {
    // Its beacon link carries on, since the first secret may be public by now.
    tie_account_to_key(call.state, call.sender, key);
    if (known->status() != v1::PRODUCER_STATUS_LISTED) hold_leaving_bond(call, known->chosen_until());
  } else {
    register_producer_key(call.state, key, call.sender, commitment);
  }
  return list_producer(call.state, call.parameters, call.height, key, target);
}

void register_producer_key(StateDraft& state, const Address& key, const Address& account, const Hash& commitment) {
  v1::ProducerKey record;
  record.set_account(account.str());
  tables::producer_keys.put(state, key, record);
  v1::BeaconLink link;
  link.set_commitment(commitment.str());
  tables::beacon_links.put(state, key, link);
  tie_account_to_key(state, account, key);
}

Verdict list_producer(StateDraft& state, const v1::Parameters& parameters, Height height, const Address& key,
                      Amount bond) {
  v1::ProducerKey record = tables::producer_keys.get(state, key);
  v1::Producers roster = tables::roster.get(state);
  auto& listed = *roster.mutable_producers();
  if (record.status() == v1::PRODUCER_STATUS_LISTED) {
    std::ranges::find(listed, key.view(), &v1::Producer::key)->set_power(bond.units);
    tables::roster.put(state, roster);
    return {};
  }
  if (std::cmp_greater_equal(listed.size(), parameters.max_producers())) {
    const auto smallest = std::ranges::min_element(listed, {}, &v1::Producer::power);
    if (bond.units <= smallest->power()) {
      return reject(Code::bond_too_low, "every producer's place is taken: bond more than {} to take one",
                    Amount{smallest->power()}.text());
    }
    unlist_producer(state, Address::of(smallest->key()), v1::PRODUCER_STATUS_LEFT);
    listed.erase(smallest);
  }
  v1::Producer& entry = *listed.Add();
  entry.set_key(key.str());
  entry.set_account(record.account());
  entry.set_power(bond.units);
  std::ranges::sort(listed, {}, &v1::Producer::key);
  tables::roster.put(state, roster);
  record.set_status(v1::PRODUCER_STATUS_LISTED);
  record.set_seen_height(height.value);
  tables::producer_keys.put(state, key, record);
  return {};
}

void unlist_producer(StateDraft& state, const Address& key, v1::ProducerStatus status) {
  v1::ProducerKey record = tables::producer_keys.get(state, key);
  if (record.status() == v1::PRODUCER_STATUS_LISTED) {
    v1::Producers roster = tables::roster.get(state);
    roster.mutable_producers()->erase(std::ranges::find(roster.producers(), key.view(), &v1::Producer::key));
    tables::roster.put(state, roster);
  }
  record.set_status(status);
  tables::producer_keys.put(state, key, record);
}

Result<Height> lower_producer_bond(Call& call, const Address& key, Amount target) {
  const v1::ProducerKey record = tables::producer_keys.get(call.state, key);
  if (record.status() == v1::PRODUCER_STATUS_LISTED) {
    if (target >= Amount{call.parameters.producer_bond()}) {
      CROSSCHECK_TRY(list_producer(call.state, call.parameters, call.height, key, target));
    } else if (tables::roster.get(call.state).producers_size() == 1) {
      return reject(Code::not_allowed, "the last producer cannot leave until another has bonded");
    } else {
      unlist_producer(call.state, key, v1::PRODUCER_STATUS_LEFT);
    }
  }
  return past_evidence(call, std::max(call.height.value, record.chosen_until()));
}

std::optional<Height> postponed_release(const Context& context, const Address& key) {
  const v1::ProducerKey record = tables::producer_keys.get(context.state, key);
  const Height free = past_evidence(context, record.chosen_until());
  if (record.status() == v1::PRODUCER_STATUS_LISTED || free <= context.height) return std::nullopt;
  return free;
}

}  // namespace crosscheck::contracts
