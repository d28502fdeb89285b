#pragma once

#include "contracts/call.h"
#include "core/keys.h"

/// The roster: the signing keys that the next producer set will be chosen from, with their bonds.
namespace crosscheck::contracts {

/// The message with which `account` bonds for a signing key, that key's consent included.
v1::Message bond_producer_message(const SecretKey& signing_key, std::string_view chain_id, const Address& account,
                                  Amount target);

Verdict apply(const v1::BondProducer& bond, Call& call);

/// Ties a key that has never bonded to the account.
void register_producer_key(StateDraft& state, const Address& key, const Address& account, const Hash& commitment);
/// Puts a registered key on the roster, or changes its bond there. If the roster is full, the smallest bond makes way.
Verdict list_producer(StateDraft& state, const v1::Parameters& parameters, Height height, const Address& key,
                      Amount bond);
/// Takes the key off the roster, if it is there, and records why.
void unlist_producer(StateDraft& state, const Address& key, v1::ProducerStatus status);

/// The bond behind `key` falls to `target`. Says when the difference may return to its owner.
Result<Height> lower_producer_bond(Call& call, const Address& key, Amount target);
/// A later height, if a key that is off the roster has had to serve on or the evidence window has grown.
std::optional<Height> postponed_release(const Context& context, const Address& key);

}  // namespace crosscheck::contracts
