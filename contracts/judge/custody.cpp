#include "contracts/judge/custody.h"

#include <algorithm>

#include "contracts/commitments.h"
#include "contracts/judge/committee.h"

namespace crosscheck::contracts {
namespace {

Verdict check_salt(const Call& call, const Hearing& hearing, const v1::Seat& seat, const Signature& salt) {
  if (!verify(attester_of(seat).account, salt_digest(call.chain_id, hearing.cycle.number(), hearing.draw.number()),
              salt)) {
    return reject(Code::wrong_secret, "this is not the attester's signature over this draw");
  }
  return {};
}

}  // namespace

Verdict apply(const v1::Attest& attest, Call& call) {
  auto hearing = Hearing::in_stage(call, attest.cycle(), attest.draw(), v1::STAGE_ATTEST);
  CROSSCHECK_TRY(hearing);
  const auto found = hearing->seat_of(call.sender.view());
  CROSSCHECK_TRY(found);
  v1::Seat& seat = **found;
  if (!seat.salt_hash().empty()) return reject(Code::already_done, "this attester has answered already");
  if (!std::ranges::equal(attest.answers(), hearing->draw.bids(), {}, &v1::Answer::bid)) {
    return reject(Code::malformed, "an attester answers once for each bid of the draw, in its order");
  }
  seat.set_salt_hash(attest.salt_hash());
  *seat.mutable_answers() = attest.answers();
  hearing->save(call);
  return {};
}

Verdict apply(const v1::RevealSalt& reveal, Call& call) {
  auto hearing = Hearing::in_stage(call, reveal.cycle(), reveal.draw(), v1::STAGE_SALT);
  CROSSCHECK_TRY(hearing);
  const auto found = hearing->seat_of(call.sender.view());
  CROSSCHECK_TRY(found);
  v1::Seat& seat = **found;
  const Signature salt = Signature::of(reveal.salt());
  if (!seat.salt().empty()) return reject(Code::already_done, "this salt is revealed already");
  if (seat.salt_hash() != salt_hash(salt).view()) {
    return reject(Code::wrong_secret, "this is not the salt that the attester answered with");
  }
  CROSSCHECK_TRY(check_salt(call, *hearing, seat, salt));
  seat.set_salt(reveal.salt());
  hearing->save(call);
  return {};
}

Verdict apply(const v1::ReportSalt& report, Call& call) {
  auto hearing = Hearing::in_stage(call, report.cycle(), report.draw(), v1::STAGE_ATTEST);
  CROSSCHECK_TRY(hearing);
  const auto seat = hearing->seat_of(report.attester());
  CROSSCHECK_TRY(seat);
  CROSSCHECK_TRY(check_salt(call, *hearing, **seat, Signature::of(report.salt())));
  dismiss(call, hearing->cycle, **seat, v1::REASON_LEAKED_SALT, Party{call.sender, v1::ROLE_VALIDATOR});
  hearing->save(call);
  return {};
}

}  // namespace crosscheck::contracts
