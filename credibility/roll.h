#pragma once

#include "credibility/outbox.h"
#include "credibility/report.h"

namespace crosscheck::credibility {

v1::ScorePresence offer_to_host(uint64_t epoch, const Contact& contact, const Notary& notary);

/// Who offers to host in an epoch, and who has been proved a liar. Every node hears all of both, which is what lets it
/// check that a report comes from the right host.
class Roll {
 public:
  static constexpr size_t max_hosts = 20'000;
  /// For one proof, which must fit into a letter beside others, and for all that are kept.
  static constexpr size_t max_lie_bytes = 2 * max_backing_bytes;
  static constexpr size_t max_proof_bytes = size_t{4} << 20U;

  /// The notary outlives it.
  explicit Roll(Notary& notary) : notary_(&notary) {}

  /// `may_host` says whether an account has anything at stake when the epoch starts.
  void begin(uint64_t epoch, std::function<bool(const Address&)> may_host);

  // Both say whether it is news, which the caller then passes on to its peers.
  bool hear(const v1::ScorePresence& presence);
  bool hear(const v1::ScoreDisclosure& lie);

  /// What a peer that has just connected may lack.
  void tell_all(Outbox& outbox, const Contact& to) const;
  std::vector<HostCard> hosts() const;
  bool is_excluded(const Address& account) const { return liars_.contains(account); }

 private:
  Notary* notary_;
  uint64_t epoch_ = 0;
  std::function<bool(const Address&)> may_host_;
  std::map<Address, v1::ScorePresence> present_;
  /// For the next epoch, from peers that are some blocks ahead. Without them this node would think itself alone.
  std::map<Address, v1::ScorePresence> early_;
  /// A proof stands for good. Past max_proof_bytes a liar is still excluded, but its proof is not kept for new peers.
  std::map<Address, std::optional<v1::ScoreDisclosure>> liars_;
  size_t proof_bytes_ = 0;
};

}  // namespace crosscheck::credibility
