#include "workers/solver_service.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "contracts/commitments.h"
#include "contracts/judge/traversal.h"
#include "contracts/stages.h"
#include "solver/lower_bound.h"

namespace crosscheck::workers {
namespace {

const v1::Bid* bid_in_this_bidding(const Scene& scene, const Hash& seal) {
  const auto bid = std::ranges::find_if(scene.state.bids(), [&](const v1::Bid& other) {
    return scene.is_me(other.solver()) && other.bidding() == scene.cycle().bidding() && other.seal() == seal.view();
  });
  return bid == scene.state.bids().end() ? nullptr : &*bid;
}

/// One bid a bidding; and none after a lost bond, since whatever lost it would lose the next.
bool may_bid(const Scene& scene) {
  return std::ranges::none_of(scene.state.bids(), [&](const v1::Bid& bid) {
    return scene.is_me(bid.solver()) &&
           (bid.bidding() == scene.cycle().bidding() || bid.status() == v1::BID_STATUS_DISPROVED || bid.denials() > 1);
  });
}

/// The rest of the stage is for the trees, the disk and the seal's way into a block.
std::chrono::milliseconds time_to_solve(const Scene& scene) {
  return std::chrono::milliseconds(scene.blocks_left() * scene.parameters().block_interval_ms() * 3 / 5);
}

Result<Workings> work_out(uint64_t cycle, const std::shared_ptr<solver::Algorithm>& algorithm,
                          const std::shared_ptr<const scoring::Matrix>& matrix, const solver::Options& options) {
  const auto solution = algorithm->solve(*matrix, options);
  CROSSCHECK_TRY(solution);
  auto factors = solver::to_fixed_point(*matrix, *solution);
  CROSSCHECK_TRY(factors);
  auto workings = Workings::of(matrix, std::move(*factors));
  CROSSCHECK_TRY(workings);
  if (const auto rsbe = workings->rsbe()) {
    spdlog::info("services: solved cycle {} with an RSBE of {:.2f}; no solution is below {:.2f}", cycle,
                 scoring::rsbe_as_number(*rsbe), solver::rsbe_lower_bound(*matrix, *workings->factors, options));
  }
  return workings;
}

}  // namespace

void seal_bid(const Scene& scene, const v1::Solution& solution) {
  const Hash seal = contracts::bid_seal(scene.chain_id, scene.number(), scene.key.address(), solution);
  if (scene.cycle().stage() != v1::STAGE_BID || bid_in_this_bidding(scene, seal) != nullptr ||
      !scene.plan.reserve(v1::ROLE_SOLVER, Amount{scene.parameters().bid_bond()})) {
    return;
  }
  v1::Message message;
  message.mutable_seal_bid()->set_cycle(scene.number());
  message.mutable_seal_bid()->set_bidding(scene.cycle().bidding());
  message.mutable_seal_bid()->set_seal(seal.str());
  scene.plan.send(std::move(message));
}

void open_bid(const Scene& scene, const v1::Solution& solution) {
  const v1::Bid* bid =
      bid_in_this_bidding(scene, contracts::bid_seal(scene.chain_id, scene.number(), scene.key.address(), solution));
  if (scene.cycle().stage() != v1::STAGE_OPEN || bid == nullptr || bid->status() != v1::BID_STATUS_SEALED) return;
  v1::Message message;
  message.mutable_open_bid()->set_cycle(scene.number());
  message.mutable_open_bid()->set_bid(bid->number());
  *message.mutable_open_bid()->mutable_solution() = solution;
  scene.plan.send(std::move(message));
}

Verdict SolverService::solve(const Scene& scene) {
  Progress& progress = progress_[scene.number()];
  if (progress.solving.valid()) {
    if (progress.solving.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return {};
    progress.retry_height = scene.state.height() + scene.parameters().bid_blocks() / 8;
    auto workings = progress.solving.get();
    CROSSCHECK_TRY(workings);
    return scene.bench.keep_own_solution(scene.cycle(), std::make_shared<const Workings>(std::move(*workings)));
  }
  if (scene.state.height() < progress.retry_height) return {};
  solver::Options options;
  options.deadline = std::chrono::steady_clock::now() + time_to_solve(scene);
  options.seed = load<uint64_t>(scene.key.address().view());
  options.stop = stop_.get_token();
  const auto matrix = scene.bench.matrix(scene.cycle());
  CROSSCHECK_TRY(matrix);
  progress.solving = std::async(std::launch::async, work_out, scene.number(), algorithm_, *matrix, options);
  return {};
}

Verdict SolverService::bid(const Scene& scene) {
  if (scene.plan.node_is_behind() || !may_bid(scene)) return {};
  if (!scene.bench.own_solution(scene.number())) CROSSCHECK_TRY(solve(scene));
  if (const auto solution = scene.bench.own_solution(scene.number())) {
    // A file may have been damaged since it was written, and a bid that cannot be shown loses its bond.
    const auto workings = scene.bench.workings(scene.cycle(), *solution);
    CROSSCHECK_TRY(workings);
    if (!*workings || (*workings)->errors.root() != contracts::root_of(*solution, v1::TREE_ERROR)) {
      scene.bench.drop_own_solution(scene.number());
      return solve(scene);
    }
    seal_bid(scene, *solution);
  } else {
    scene.plan.reserve(v1::ROLE_SOLVER, Amount{scene.parameters().bid_bond()});
  }
  return {};
}

Verdict SolverService::publish(const Scene& scene) {
  std::optional<uint32_t>& published_in_draw = progress_[scene.number()].published_in_draw;
  if (published_in_draw == scene.draw().number()) return {};
  for (const uint32_t number : scene.draw().bids()) {
    if (!scene.is_me(scene.bid(number).solver())) continue;
    const auto workings = scene.workings(number);
    CROSSCHECK_TRY(workings);
    if (!*workings)
      return reject(Code::not_found, "the factors of bid {} in cycle {} are lost", number, scene.number());
    CROSSCHECK_TRY(scene.bench.publish(**workings));
  }
  published_in_draw = scene.draw().number();
  return {};
}

Verdict SolverService::act(const Scene& scene) {
  if (scene.cycle().stage() == v1::STAGE_BID) return bid(scene);
  if (scene.cycle().stage() == v1::STAGE_OPEN) {
    if (const auto solution = scene.bench.own_solution(scene.number())) open_bid(scene, *solution);
  }
  if (!contracts::is_examining(scene.cycle())) return {};
  const Verdict defended = play_disputes(scene, [](const v1::Dispute& dispute) {
    return contracts::is_defenders_move(dispute) && !contracts::is_custody(dispute.target());
  });
  CROSSCHECK_TRY(publish(scene));
  return defended;
}

void SolverService::wait_until_idle() {
  for (const auto& [cycle, progress] : progress_) {
    if (progress.solving.valid()) progress.solving.wait();
  }
}

}  // namespace crosscheck::workers
