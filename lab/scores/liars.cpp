#include "lab/scores/liars.h"

namespace crosscheck::lab {
namespace {

void forge_report(v1::ScoreReport& report, const credibility::Notary& notary) {
  if (report.backing().empty()) return;
  v1::ScoreSummary& summary = *report.mutable_summary();
  Bytes halved;
  append_little_endian(halved, load<int64_t>(summary.node()) / 2);
  summary.mutable_node()->replace(0, halved.size(), halved);
  summary.set_count(summary.count() + 1);
  summary.set_signature(notary.sign(credibility::digest_of(summary)).str());
}

}  // namespace

void make_forger(TreeNetwork::Peer& peer) {
  peer.accuses = false;
  peer.on_send = [&peer](const credibility::Contact& to, v1::ScoreBatch& batch) {
    if (to == peer.contact) return;
    for (v1::ScoreDelivery& delivery : *batch.mutable_deliveries()) {
      if (delivery.has_report()) forge_report(*delivery.mutable_report(), peer.notary);
    }
    for (v1::ScoreOutcome& outcome : *batch.mutable_outcomes()) forge_report(*outcome.mutable_root(), peer.notary);
    for (v1::ScoreAnswer& answer : *batch.mutable_answers()) {
      if (answer.has_report()) forge_report(*answer.mutable_report(), peer.notary);
    }
  };
}

void make_dropper(TreeNetwork::Peer& peer) {
  peer.accuses = false;
  peer.on_receive = [&peer](const credibility::Contact& from, v1::ScoreBatch& batch) {
    if (((from.bytes[0] ^ peer.contact.bytes[0]) & 1U) == 0) return;
    v1::ScoreBatch receipts;
    for (const v1::ScoreDelivery& delivery : batch.deliveries()) {
      if (delivery.wants_receipt()) *receipts.add_receipts() = delivery.sender();
    }
    batch.clear_deliveries();
    if (receipts.receipts_size() > 0) peer.sent.push_back({from, receipts.SerializeAsString()});
  };
}

}  // namespace crosscheck::lab
