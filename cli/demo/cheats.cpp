#include "cli/demo/cheats.h"

#include "contracts/judge/traversal.h"
#include "contracts/scoring/rules.h"
#include "contracts/stages.h"
#include "solver/als.h"
#include "workers/attester_service.h"
#include "workers/moves.h"
#include "workers/solver_service.h"
#include "workers/validator_service.h"

namespace crosscheck::cli {
namespace {

using workers::Scene;
using workers::Workings;

/// Halves the error of every vote, and builds the rest of the tree truly, so that only a leaf can show the lie.
void understate_error(Workings& workings) {
  workings.errors =
      workers::ErrorTree(workings.matrix->rows(), [matrix = workings.matrix, factors = workings.factors](uint32_t row) {
        auto leaves = scoring::error_leaves(*matrix, *factors, row);
        for (auto& leaf : leaves) leaf.value().sums[scoring::fitted_error] /= 2;
        return leaves;
      });
}

void understate_norm(Workings& workings) {
  std::vector<SumNode> leaves;
  for (uint64_t row = 0; row < workings.u_tree.leaves(); ++row) {
    leaves.emplace_back(workings.u_tree.node({row, row + 1})).sums[0] /= 2;
  }
  workings.u_tree = SumTree::build(scoring::factor_tree(), std::move(leaves)).value();
}

/// Outbids the honest solvers with a lie, and defends it as far as it goes.
class CheatingSolver final : public workers::Service {
 public:
  explicit CheatingSolver(Cheat cheat) : cheat_(cheat) {}

  Verdict act(const Scene& scene) override {
    if (!lie_ && scene.cycle().stage() == v1::STAGE_BID) CROSSCHECK_TRY(make_lie(scene));
    if (!lie_ || scene.number() != cycle_ || scene.cycle().bidding() > 0) return {};
    workers::seal_bid(scene, lie_->solution().value());
    workers::open_bid(scene, lie_->solution().value());
    // A node takes no chunk that fails its root, so an understated norm cannot be published at all.
    if (cheat_ != Cheat::understated_error || !contracts::is_examining(scene.cycle())) return {};
    for (const v1::Dispute& dispute : scene.state.disputes()) {
      if (!contracts::awaits(dispute, scene.key.address())) continue;
      scene.plan.send(workers::next_move(cycle_, scene.draw(), dispute, *lie_).value());
    }
    const auto is_mine = [&](uint32_t bid) { return scene.is_me(scene.bid(bid).solver()); };
    if (published_ || std::ranges::none_of(scene.draw().bids(), is_mine)) return {};
    CROSSCHECK_TRY(scene.bench.publish(*lie_));
    published_ = true;
    return {};
  }

 private:
  Verdict make_lie(const Scene& scene) {
    const auto matrix = scene.bench.matrix(scene.cycle());
    CROSSCHECK_TRY(matrix);
    const auto solution = solver::AlternatingLeastSquares().solve(
        **matrix, {.seed = load<uint64_t>(scene.key.address().view()), .tolerance = 1e-2});
    CROSSCHECK_TRY(solution);
    auto factors = solver::to_fixed_point(**matrix, *solution);
    CROSSCHECK_TRY(factors);
    // Then these factors are no other bid's, even where the best ones are all zeros.
    factors->u.front() += 1 + static_cast<int>(cheat_);
    auto workings = Workings::of(*matrix, std::move(*factors));
    CROSSCHECK_TRY(workings);
    lie_ = std::move(*workings);
    cycle_ = scene.number();
    cheat_ == Cheat::understated_norm ? understate_norm(*lie_) : understate_error(*lie_);
    return {};
  }

  Cheat cheat_;
  uint64_t cycle_ = 0;
  std::optional<Workings> lie_;
  bool published_ = false;
};

/// Vouches for every bid without fetching any.
class LazyAttester final : public workers::Service {
 public:
  Verdict act(const Scene& scene) override {
    const v1::Seat* seat = workers::own_seat(scene);
    if (seat != nullptr && seat->salt_hash().empty()) {
      v1::Message message = workers::attestation(scene);
      for (const uint32_t bid : scene.draw().bids()) {
        v1::Answer& answer = *message.mutable_attest()->add_answers();
        answer.set_bid(bid);
        answer.set_u_custody(sha256("a guess at U").str());
        answer.set_v_custody(sha256("a guess at V").str());
      }
      scene.plan.send(std::move(message));
    }
    workers::reveal_salt(scene);
    return {};
  }
};

/// Challenges the first true bid that it sees, and plays the game out.
class FalseChallenger final : public workers::Service {
 public:
  Verdict act(const Scene& scene) override {
    if (scene.cycle().stage() != v1::STAGE_CHALLENGE) return {};
    for (const v1::Dispute& dispute : scene.state.disputes()) {
      if (!scene.is_me(dispute.challenger())) continue;
      if (contracts::awaits(dispute, scene.key.address())) {
        v1::Message pick;
        *pick.mutable_pick_node()->mutable_turn() = contracts::turn_of(scene.number(), dispute);
        scene.plan.send(std::move(pick));
      }
      return {};
    }
    for (const uint32_t bid : scene.cycle().examined()) {
      const auto workings = scene.workings(bid);
      CROSSCHECK_TRY(workings);
      if (*workings && (*workings)->errors.root() == contracts::root_of(scene.bid(bid).solution(), v1::TREE_ERROR)) {
        workers::challenge(scene, workers::target_of(bid, v1::TREE_ERROR));
        break;
      }
    }
    return {};
  }
};

/// A voter that claims a full grade, with no proof, the moment that the cycle settles.
class FalseClaimant final : public workers::Service {
 public:
  Verdict act(const Scene& scene) override {
    if (scene.cycle().stage() != v1::STAGE_SETTLED) return {};
    v1::Message message;
    message.mutable_claim_unproven()->set_cycle(scene.number());
    message.mutable_claim_unproven()->set_grade(scoring::full_grade);
    scene.plan.send(std::move(message));
    return {};
  }
};

}  // namespace

std::unique_ptr<workers::Service> cheating_service(Cheat cheat) {
  if (cheat == Cheat::lazy_attester) return std::make_unique<LazyAttester>();
  if (cheat == Cheat::false_challenge) return std::make_unique<FalseChallenger>();
  if (cheat == Cheat::false_claim) return std::make_unique<FalseClaimant>();
  return std::make_unique<CheatingSolver>(cheat);
}

v1::GenesisAccount cheat_account(Cheat cheat, const Address& address, const v1::Parameters& parameters) {
  v1::GenesisAccount account;
  account.set_address(address.str());
  account.set_balance((Amount::tokens(10) + Amount{parameters.challenge_bond()}).units);
  if (cheat == Cheat::lazy_attester) {
    account.set_attester_bond(parameters.seat_bond());
  } else if (cheat == Cheat::false_challenge) {
    account.set_validator_bond(parameters.challenge_bond());
  } else if (cheat != Cheat::false_claim) {
    account.set_solver_bond(parameters.bid_bond());
  }
  return account;
}

}  // namespace crosscheck::cli
