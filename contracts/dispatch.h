#pragma once

#include "contracts/call.h"
#include "core/transaction.h"

namespace crosscheck::contracts {

/// Calls `visitor` with whichever message this is, or with the Message itself if it is empty.
template <class Visitor>
auto visit_message(const v1::Message& message, const Visitor& visitor) {
  switch (message.kind_case()) {
      // clang-format off
    case v1::Message::kSend:          return visitor(message.send());
    case v1::Message::kPostItem:      return visitor(message.post_item());
    case v1::Message::kBallot:        return visitor(message.ballot());
    case v1::Message::kCommitStake:   return visitor(message.commit_stake());
    case v1::Message::kRevealStake:   return visitor(message.reveal_stake());
    case v1::Message::kBond:          return visitor(message.bond());
    case v1::Message::kUnbond:        return visitor(message.unbond());
    case v1::Message::kSealBid:       return visitor(message.seal_bid());
    case v1::Message::kOpenBid:       return visitor(message.open_bid());
    case v1::Message::kAttest:        return visitor(message.attest());
    case v1::Message::kRevealSalt:    return visitor(message.reveal_salt());
    case v1::Message::kReportSalt:    return visitor(message.report_salt());
    case v1::Message::kChallenge:     return visitor(message.challenge());
    case v1::Message::kSample:        return visitor(message.sample());
    case v1::Message::kOpenNode:      return visitor(message.open_node());
    case v1::Message::kPickNode:      return visitor(message.pick_node());
    case v1::Message::kShowLeaf:      return visitor(message.show_leaf());
    case v1::Message::kClaim:         return visitor(message.claim());
    case v1::Message::kClaimUnproven: return visitor(message.claim_unproven());
    case v1::Message::kBondProducer:  return visitor(message.bond_producer());
    case v1::Message::kEvidence:      return visitor(message.evidence());
    case v1::Message::kGovern:        return visitor(message.govern());
    case v1::Message::KIND_NOT_SET:   break;
      // clang-format on
  }
  return visitor(message);
}

/// Runs a transaction's messages in order, and stops at the first that is refused.
Verdict run_messages(const Transaction& transaction, Call& call);

}  // namespace crosscheck::contracts
