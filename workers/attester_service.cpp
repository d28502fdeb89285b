#include "workers/attester_service.h"

#include "contracts/commitments.h"
#include "contracts/judge/traversal.h"
#include "contracts/stages.h"

namespace crosscheck::workers {

Signature salt_of(const Scene& scene) {
  return scene.key.sign(contracts::salt_digest(scene.chain_id, scene.number(), scene.draw().number()));
}

const v1::Seat* own_seat(const Scene& scene) {
  if (!contracts::is_examining(scene.cycle())) return nullptr;
  const v1::Seat* seat = contracts::find_seat(scene.draw(), scene.key.address().view());
  return seat != nullptr && !seat->dismissed() ? seat : nullptr;
}

v1::Message attestation(const Scene& scene) {
  v1::Message message;
  message.mutable_attest()->set_cycle(scene.number());
  message.mutable_attest()->set_draw(scene.draw().number());
  message.mutable_attest()->set_salt_hash(contracts::salt_hash(salt_of(scene)).str());
  return message;
}

void reveal_salt(const Scene& scene) {
  const v1::Seat* seat = own_seat(scene);
  if (scene.cycle().stage() != v1::STAGE_SALT || seat == nullptr || !seat->salt().empty()) return;
  v1::Message message;
  message.mutable_reveal_salt()->set_cycle(scene.number());
  message.mutable_reveal_salt()->set_draw(scene.draw().number());
  message.mutable_reveal_salt()->set_salt(salt_of(scene).str());
  scene.plan.send(std::move(message));
}

void AttesterService::prepare(const v1::Parameters& parameters, Plan& plan) {
  plan.keep_bonded(v1::ROLE_ATTESTER, Amount{parameters.seat_bond()});
}

Verdict AttesterService::attest(const Scene& scene) {
  // Factors may still be on their way, so "unavailable" waits until the answer must go.
  const bool must_answer = scene.blocks_left() <= std::max(2U, scene.parameters().attest_blocks() / 3);
  v1::Message message = attestation(scene);
  bool has_all = true;
  for (const uint32_t bid : scene.draw().bids()) {
    v1::Answer& answer = answers_[scene.number()][{scene.draw().number(), bid}];
    answer.set_bid(bid);
    if (answer.u_custody().empty()) {
      // A fault of our own is no reason to accuse a solver of withholding, so it passes up, and we stay silent.
      const auto workings = scene.workings(bid);
      CROSSCHECK_TRY(workings);
      if (*workings) {
        answer.set_u_custody((*workings)->custody_root(v1::TREE_U, salt_of(scene)).str());
        answer.set_v_custody((*workings)->custody_root(v1::TREE_V, salt_of(scene)).str());
      }
    }
    has_all = has_all && !answer.u_custody().empty();
    *message.mutable_attest()->add_answers() = answer;
  }
  if (has_all || (must_answer && !scene.plan.node_is_behind())) scene.plan.send(std::move(message));
  return {};
}

Verdict AttesterService::act(const Scene& scene) {
  // A draw is coming, and another cycle's committee may hold the whole bond.
  if (scene.cycle().stage() <= v1::STAGE_OPEN)
    scene.plan.reserve(v1::ROLE_ATTESTER, Amount{scene.parameters().seat_bond()});
  const v1::Seat* seat = own_seat(scene);
  if (seat == nullptr) return {};
  if (scene.cycle().stage() == v1::STAGE_ATTEST && seat->salt_hash().empty()) return attest(scene);
  reveal_salt(scene);
  return play_disputes(scene, [](const v1::Dispute& dispute) {
    return contracts::is_defenders_move(dispute) && contracts::is_custody(dispute.target());
  });
}

}  // namespace crosscheck::workers
