#pragma once

#include "credibility/outbox.h"
#include "credibility/report.h"
#include "credibility/schedule.h"

namespace crosscheck::credibility {

/// What the parts of one host share.
struct Post {
  Notary* notary = nullptr;
  Schedule schedule;
  /// Null until the first roll call has ended.
  std::shared_ptr<const Epoch> epoch;
  uint32_t pass = 0;
  Outbox outbox;
  /// Proofs that have not been handed out yet.
  std::vector<v1::ScoreDisclosure> lies;
  /// Hosts that left an audit unanswered, and the last epoch in which their word is not taken here.
  std::map<Bytes, uint64_t> shunned_until;

  /// Its results stay at the roots, for readers, since no later pass needs them.
  bool is_last_pass() const { return pass + 1 == passes; }
  bool is_now(const v1::ScorePlace& place) const { return place.epoch() == epoch->number && place.pass() == pass; }
  v1::ScorePlace wire(const Place& place) const { return to_wire(place, epoch->number, pass); }
  bool is_among(const HostCards& hosts) const {
    const auto account = notary->account();
    return account && includes(hosts, account->view());
  }

  /// The entries of a report that is sound and by the right hosts of `of`. A lie is kept as proof.
  std::optional<std::vector<Entry>> open(const v1::ScoreReport& report, const Epoch& of) {
    if (!is_entitled(report.summary(), of)) return std::nullopt;
    OpenedReport opened = open_report(report, *notary);
    if (opened.finding == Finding::lie) *lies.emplace_back().mutable_report() = report;
    const auto has_right = [&](const Entry& entry) { return is_entitled(entry.proof, of); };
    if (opened.finding != Finding::sound || !std::ranges::all_of(opened.entries, has_right)) return std::nullopt;
    return std::move(opened.entries);
  }
};

}  // namespace crosscheck::credibility
