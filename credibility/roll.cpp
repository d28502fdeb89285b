#include "credibility/roll.h"

namespace crosscheck::credibility {
namespace {

Hash presence_digest(const v1::ScorePresence& presence) {
  static const Hasher tag = Hasher::tagged("crosscheck/score-presence");
  return Hasher(tag).add_integer(presence.epoch()).add_sized(presence.account()).add_sized(presence.node_id()).finish();
}

}  // namespace

v1::ScorePresence offer_to_host(uint64_t epoch, const Contact& contact, const Notary& notary) {
  v1::ScorePresence presence;
  presence.set_epoch(epoch);
  presence.set_account(notary.account().value().str());
  presence.set_node_id(contact.str());
  presence.set_signature(notary.sign(presence_digest(presence)).str());
  return presence;
}

void Roll::begin(uint64_t epoch, std::function<bool(const Address&)> may_host) {
  epoch_ = epoch;
  may_host_ = std::move(may_host);
  present_.clear();
  for (const auto& [account, presence] : std::exchange(early_, {})) hear(presence);
}

bool Roll::hear(const v1::ScorePresence& presence) {
  const auto account = Address::parse(presence.account());
  const bool is_early = presence.epoch() == epoch_ + 1;
  if (presence.epoch() != epoch_ && !is_early) return false;
  if (!may_host_ || !account || presence.node_id().size() != Contact::size) return false;
  auto& offers = is_early ? early_ : present_;
  // An account that runs on two nodes gets the lesser id on every roll, whichever came first.
  const auto known = offers.find(*account);
  if (known == offers.end() ? offers.size() == max_hosts : known->second.node_id() <= presence.node_id()) {
    return false;
  }
  if (is_excluded(*account) || !may_host_(*account)) return false;
  if (!notary_->verify(presence.account(), presence_digest(presence), presence.signature())) return false;
  offers[*account] = presence;
  return !is_early;
}

bool Roll::hear(const v1::ScoreDisclosure& lie) {
  const auto accused =
      Address::parse(lie.has_report() ? lie.report().summary().host() : lie.workings().standing().steward());
  // Keys cost nothing, so only one with a stake is worth a place here.
  if (!accused || is_excluded(*accused) || !may_host_ || !may_host_(*accused)) return false;
  if (lie.ByteSizeLong() > max_lie_bytes || liar_in(lie, *notary_) != accused) return false;
  std::optional<v1::ScoreDisclosure>& proof = liars_[*accused];
  if (proof_bytes_ + lie.ByteSizeLong() <= max_proof_bytes) {
    proof_bytes_ += lie.ByteSizeLong();
    proof = lie;
  }
  return true;
}

void Roll::tell_all(Outbox& outbox, const Contact& to) const {
  for (const auto& [account, presence] : present_) outbox.add(to, v1::ScoreBatch::kPresencesFieldNumber, presence);
  for (const auto& [account, proof] : liars_) {
    if (proof) outbox.add(to, v1::ScoreBatch::kLiesFieldNumber, *proof);
  }
}

std::vector<HostCard> Roll::hosts() const {
  std::vector<HostCard> cards;
  for (const auto& [account, presence] : present_) {
    if (!is_excluded(account)) cards.push_back({account, Contact::of(presence.node_id())});
  }
  return cards;
}

}  // namespace crosscheck::credibility
