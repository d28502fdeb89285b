#include "client/drafts.h"

#include "contracts/admission.h"
#include "contracts/commitments.h"
#include "core/item.h"

namespace crosscheck::client {
namespace {

/// At most half a mebibyte of documents.
constexpr size_t posts_per_draft = 64;

template <class Part, class Fill>
std::vector<Draft> pack_drafts(const SecretKey& key, std::span<const Part> parts, size_t per_draft, Fill fill) {
  std::vector<Draft> drafts;
  for (size_t first = 0; first < parts.size(); first += per_draft) {
    fill(drafts.emplace_back(Draft{&key}), parts.subspan(first, std::min(per_draft, parts.size() - first)));
  }
  return drafts;
}

}  // namespace

v1::Message send_message(const Address& recipient, Amount amount) {
  v1::Message message;
  message.mutable_send()->set_recipient(recipient.str());
  message.mutable_send()->set_amount(amount.units);
  return message;
}

v1::Message bond_message(v1::Role role, Amount target) {
  v1::Message message;
  message.mutable_bond()->set_role(role);
  message.mutable_bond()->set_target(target.units);
  return message;
}

v1::Message unbond_message(v1::Role role, Amount target) {
  v1::Message message;
  message.mutable_unbond()->set_role(role);
  message.mutable_unbond()->set_target(target.units);
  return message;
}

v1::Message commit_stake_message(const SecretKey& key, std::string_view chain_id, uint64_t cycle, Amount amount) {
  v1::Message message;
  message.mutable_commit_stake()->set_cycle(cycle);
  message.mutable_commit_stake()->set_commitment(
      contracts::stake_commitment(chain_id, contracts::stake_opening(key, chain_id, cycle, amount)).str());
  return message;
}

v1::Message reveal_stake_message(v1::RevealStake opening) {
  v1::Message message;
  *message.mutable_reveal_stake() = std::move(opening);
  return message;
}

v1::Vote vote_on(const ItemId& a, const ItemId& b, int value) {
  v1::Vote vote;
  vote.set_item_a(a.str());
  vote.set_item_b(b.str());
  vote.set_value(value);
  return vote;
}

v1::Message ballot_message(std::span<const v1::Vote> votes) {
  v1::Message message;
  message.mutable_ballot()->mutable_votes()->Add(votes.begin(), votes.end());
  return message;
}

std::vector<Draft> ballot_drafts(const SecretKey& key, std::span<const v1::Vote> votes) {
  return pack_drafts(key, votes, contracts::max_ballot_votes,
                     [](Draft& draft, std::span<const v1::Vote> share) { draft.messages = {ballot_message(share)}; });
}

std::vector<Draft> post_drafts(const SecretKey& key, std::span<const Bytes> documents) {
  return pack_drafts(key, documents, posts_per_draft, [](Draft& draft, std::span<const Bytes> share) {
    for (const Bytes& document : share) {
      draft.messages.emplace_back().mutable_post_item()->set_item(item_id(document).str());
      draft.documents.push_back(document);
    }
  });
}

std::vector<Draft> payment_drafts(const SecretKey& key, std::span<const Address> recipients, Amount each) {
  return pack_drafts(key, recipients, contracts::max_messages, [&](Draft& draft, std::span<const Address> share) {
    for (const Address& recipient : share) draft.messages.push_back(send_message(recipient, each));
  });
}

}  // namespace crosscheck::client
