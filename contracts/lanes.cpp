#include "contracts/admission.h"

namespace crosscheck::contracts {
namespace {

void add_turn(Hasher& slot, const v1::Turn& turn) {
  slot.add_integer(turn.cycle()).add_integer(turn.dispute()).add_integer(turn.step());
}

}  // namespace

Lane lane_of(const v1::Message& message) {
  switch (message.kind_case()) {
    case v1::Message::kOpenBid:
    case v1::Message::kAttest:
    case v1::Message::kRevealSalt:
    case v1::Message::kOpenNode:
    case v1::Message::kPickNode:
    case v1::Message::kShowLeaf:
    case v1::Message::kEvidence:
      return Lane::move;
    case v1::Message::kRevealStake:
    case v1::Message::kSealBid:
    case v1::Message::kReportSalt:
    case v1::Message::kChallenge:
    case v1::Message::kSample:
    case v1::Message::kClaimUnproven:
      return Lane::deadline;
    case v1::Message::kClaim:
      return Lane::claim;
    default:
      return Lane::ordinary;
  }
}

Lane lane_of(const v1::TransactionBody& body) {
  return body.messages_size() == 1 ? lane_of(body.messages(0)) : Lane::ordinary;
}

std::optional<Hash> slot_of(const Transaction& transaction) {
  if (lane_of(transaction.body()) == Lane::ordinary) return std::nullopt;
  static const Hasher tag = Hasher::tagged("crosscheck/slot");
  const v1::Message& message = transaction.body().messages(0);
  const Address& sender = transaction.sender();
  Hasher slot(tag);
  slot.add_integer(static_cast<uint32_t>(message.kind_case()));
  switch (message.kind_case()) {
    case v1::Message::kOpenBid:
      slot.add_integer(message.open_bid().cycle()).add_integer(message.open_bid().bid());
      break;
    case v1::Message::kAttest:
      slot.add(sender).add_integer(message.attest().cycle()).add_integer(message.attest().draw());
      break;
    case v1::Message::kOpenNode:
      add_turn(slot, message.open_node().turn());
      break;
    case v1::Message::kPickNode:
      add_turn(slot, message.pick_node().turn());
      break;
    case v1::Message::kShowLeaf:
      add_turn(slot, message.show_leaf().turn());
      break;
    case v1::Message::kRevealStake:
      slot.add(message.reveal_stake().account()).add_integer(message.reveal_stake().cycle());
      break;
    case v1::Message::kReportSalt:
      slot.add_integer(message.report_salt().cycle()).add(message.report_salt().attester());
      break;
    case v1::Message::kSample:
      slot.add(sender).add_integer(message.sample().cycle()).add_integer(message.sample().row());
      slot.add(message.sample().target().SerializeAsString());
      break;
    case v1::Message::kClaim:
      slot.add_integer(message.claim().cycle()).add_integer(message.claim().row());
      break;
    case v1::Message::kClaimUnproven:
      slot.add(sender).add_integer(message.claim_unproven().cycle());
      break;
    case v1::Message::kEvidence:
      slot.add(message.evidence().key());
      break;
    default:
      // Only one form of these can succeed, so the message itself names the slot.
      slot.add(sender).add(message.SerializeAsString());
  }
  return slot.finish();
}

}  // namespace crosscheck::contracts
