#pragma once

#include "client/sending.h"

/// Everyday messages, and drafts that pack any number of them within a transaction's limits.
namespace crosscheck::client {

v1::Message send_message(const Address& recipient, Amount amount);
v1::Message bond_message(v1::Role role, Amount target);
v1::Message unbond_message(v1::Role role, Amount target);
v1::Message commit_stake_message(const SecretKey& key, std::string_view chain_id, uint64_t cycle, Amount amount);
v1::Message reveal_stake_message(v1::RevealStake opening);

/// `value` is 1, 0 or -1.
v1::Vote vote_on(const ItemId& a, const ItemId& b, int value);
v1::Message ballot_message(std::span<const v1::Vote> votes);

/// Blocks may reorder the drafts, so give each relation once.
std::vector<Draft> ballot_drafts(const SecretKey& key, std::span<const v1::Vote> votes);
/// `documents` come from encode_document.
std::vector<Draft> post_drafts(const SecretKey& key, std::span<const Bytes> documents);
std::vector<Draft> payment_drafts(const SecretKey& key, std::span<const Address> recipients, Amount each);

}  // namespace crosscheck::client
