// What can be checked of a transaction without the state. The contracts rely on these checks having passed.

#include <algorithm>

#include "contracts/accounts.h"
#include "contracts/admission.h"
#include "contracts/commitments.h"
#include "contracts/dispatch.h"
#include "contracts/genesis.h"
#include "contracts/judge/traversal.h"
#include "core/block.h"
#include "core/statement_digest.h"

namespace crosscheck::contracts {
namespace {

Verdict require(bool holds, std::string_view rule) {
  if (!holds) return reject(Code::malformed, "the transaction is malformed: {}", rule);
  return {};
}

bool is_id(ByteView bytes) { return bytes.size() == Hash::size; }

Verdict check_role(v1::Role role) { return require(std::ranges::count(roles, role) == 1, "it names no known role"); }
Verdict check_salt_size(ByteView salt) { return require(salt.size() == Signature::size, "a salt has 64 bytes"); }

Verdict check_target(const v1::Target& target) {
  const bool is_matrix = target.tree() == v1::TREE_U || target.tree() == v1::TREE_V;
  if (!is_custody(target)) return require(is_matrix || target.tree() == v1::TREE_ERROR, "it names no known tree");
  return require(is_matrix && is_id(target.attester()), "custody is of U or V, by an attester's 32-byte address");
}

Verdict form_of(const v1::Message& /*empty*/) { return require(false, "a message is empty"); }

Verdict form_of(const v1::Send& send) {
  CROSSCHECK_TRY(require(send.amount() > 0, "the amount to send is 0"));
  return require(is_id(send.recipient()) && is_public_key(Address::of(send.recipient())),
                 "the recipient is not a public key, so the tokens would be lost");
}

Verdict form_of(const v1::PostItem& post) { return require(is_id(post.item()), "an item's id has 32 bytes"); }

Verdict form_of(const v1::Ballot& ballot) {
  if (ballot.votes_size() > max_ballot_votes) {
    return reject(Code::oversized, "the ballot is oversized: {} votes, and the limit is {}", ballot.votes_size(),
                  max_ballot_votes);
  }
  for (const v1::Vote& vote : ballot.votes()) {
    CROSSCHECK_TRY(require(is_id(vote.item_a()) && is_id(vote.item_b()), "an item's id has 32 bytes"));
    CROSSCHECK_TRY(require(vote.item_a() != vote.item_b(), "a vote relates two different items"));
    CROSSCHECK_TRY(require(vote.value() >= -1 && vote.value() <= 1, "a vote is 1, 0 or -1"));
  }
  return require(ballot.votes_size() > 0, "a ballot has no votes");
}

Verdict form_of(const v1::CommitStake& commit) {
  return require(is_id(commit.commitment()), "a commitment has 32 bytes");
}

Verdict form_of(const v1::RevealStake& reveal) {
  CROSSCHECK_TRY(require(is_id(reveal.account()) && is_id(reveal.secret()), "an account and a secret have 32 bytes"));
  return check_stake_amount(Amount{reveal.amount()});
}

Verdict form_of(const v1::Bond& bond) { return check_role(bond.role()); }
Verdict form_of(const v1::Unbond& unbond) { return check_role(unbond.role()); }
Verdict form_of(const v1::SealBid& seal) { return require(is_id(seal.seal()), "a seal has 32 bytes"); }

Verdict form_of(const v1::OpenBid& open) {
  return require(is_well_formed(open.solution()), "a solution has a rank of 1 to 16, and roots of 40, 40 and 64 bytes");
}

Verdict form_of(const v1::Attest& attest) {
  for (const v1::Answer& answer : attest.answers()) {
    CROSSCHECK_TRY(require((answer.u_custody().empty() && answer.v_custody().empty()) ||
                               (is_id(answer.u_custody()) && is_id(answer.v_custody())),
                           "an answer has two 32-byte custody roots, or none"));
  }
  return require(is_id(attest.salt_hash()), "a salt's hash has 32 bytes");
}

Verdict form_of(const v1::RevealSalt& reveal) { return check_salt_size(reveal.salt()); }
Verdict form_of(const v1::ReportSalt& report) { return check_salt_size(report.salt()); }
Verdict form_of(const v1::Challenge& challenge) { return check_target(challenge.target()); }

Verdict form_of(const v1::Sample& sample) {
  CROSSCHECK_TRY(require(is_custody(sample.target()), "a sample names an attester"));
  return check_target(sample.target());
}

/// What a move must hold depends on where its game stands.
template <class Move>
  requires requires(Move move) { move.turn(); }
Verdict form_of(const Move& move) {
  return require(move.has_turn(), "a move names its turn");
}

Verdict form_of(const v1::Claim& claim) {
  return require(scoring::error_tree().decode(claim.node()).has_value(), "a node of the error tree has 64 bytes");
}

Verdict form_of(const v1::ClaimUnproven& claim) {
  return require(claim.grade() <= scoring::full_grade, "a grade is at most 1,000,000");
}

Verdict form_of(const v1::BondProducer& bond) {
  return require(is_id(bond.key()) && is_id(bond.beacon_commitment()) && bond.consent().size() == Signature::size,
                 "a signing key and a beacon commitment have 32 bytes, and the key's consent has 64");
}

Verdict form_of(const v1::Evidence& evidence) {
  for (const v1::SignedStatement* statement : {&evidence.first(), &evidence.second()}) {
    CROSSCHECK_TRY(require(statement->height() > 0 && statement->step() < statement_steps &&
                               (statement->block_hash().empty() || is_id(statement->block_hash())) &&
                               statement->signature().size() == Signature::size,
                           "evidence holds two signed proposals, prevotes or precommits"));
  }
  return require(is_id(evidence.key()), "a signing key has 32 bytes");
}

Verdict form_of(const v1::Govern& govern) {
  const v1::Motion& motion = govern.motion();
  if (motion.has_parameters()) return check_parameters(motion.parameters());
  if (!motion.has_upgrade()) return require(!govern.has_motion(), "a motion is empty");
  const uint32_t version = motion.upgrade().protocol_version();
  return require(motion.upgrade().height() == 0 ? version == 0 : version > protocol_version,
                 "an upgrade names a height and a later protocol version, or neither");
}

}  // namespace

Verdict check_form(const Transaction& transaction) {
  const auto& messages = transaction.body().messages();
  if (messages.size() > max_messages) {
    return reject(Code::oversized, "the transaction is oversized: {} messages, and the limit is {}", messages.size(),
                  max_messages);
  }
  for (const v1::Message& message : messages) {
    CROSSCHECK_TRY(visit_message(message, [](const auto& kind) { return form_of(kind); }));
    CROSSCHECK_TRY(require(lane_of(message) == Lane::ordinary || messages.size() == 1,
                           "a free or priority message travels alone"));
    CROSSCHECK_TRY(require(!is_free(lane_of(message)) || transaction.fee() == Amount{}, "a free message has no fee"));
  }
  // Each may rewrite the attester pool, the roster or the motions, which is more work than its few bytes pay for.
  const auto is_about_a_bond = [](const v1::Message& message) {
    return message.has_bond() || message.has_unbond() || message.has_bond_producer() || message.has_govern();
  };
  CROSSCHECK_TRY(require(std::ranges::count_if(messages, is_about_a_bond) <= std::ssize(roles),
                         "it changes more than five bonds and motions"));
  return require(!messages.empty(), "it has no messages");
}

}  // namespace crosscheck::contracts
