#include "workers/worker.h"

#include <spdlog/spdlog.h>

#include "contracts/accounts.h"
#include "core/address.h"
#include "core/waiting.h"
#include "workers/attester_service.h"
#include "workers/claim_service.h"
#include "workers/solver_service.h"
#include "workers/validator_service.h"

namespace crosscheck::workers {
namespace {

using Clock = std::chrono::steady_clock;

/// Says each thing at most once a minute.
class TroubleLog {
 public:
  void note(const Error& trouble) {
    const auto now = Clock::now();
    std::erase_if(said_, [&](const auto& entry) { return now - entry.second > std::chrono::minutes(1); });
    if (said_.emplace(trouble.detail, now).second) spdlog::warn("services: {}", trouble.detail);
  }

 private:
  std::map<std::string, Clock::time_point> said_;
};

/// A disk fault, or a matrix too large for memory, must cost neither the moves in other cycles nor the node that these
/// services may run in.
void attempt(const std::function<Verdict()>& work, std::vector<Error>& troubles) {
  try {
    if (const Verdict verdict = work(); !verdict) troubles.push_back(verdict.error());
  } catch (const std::exception& fault) {
    troubles.push_back({Code::file_error, fault.what()});
  }
}

/// An account's bonds and how much of each is at risk, in one line.
std::string describe_exposure(const v1::Account& account) {
  std::vector<std::string> bonds;
  for (const v1::Role role : service_roles) {
    const v1::Deposit& deposit = contracts::deposit_of(account, role);
    if (deposit.amount() == 0) continue;
    bonds.push_back(fmt::format("{} bond {}, of which {} at risk", words(role), Amount{deposit.amount()}.text(),
                                Amount{deposit.at_risk()}.text()));
  }
  return bonds.empty() ? "no bonds" : fmt::format("{}", fmt::join(bonds, "; "));
}

}  // namespace

Services services_for(const Roles& roles) {
  Services services;
  if (roles.solver) services.push_back(std::make_unique<SolverService>(roles.solver));
  if (roles.attester) services.push_back(std::make_unique<AttesterService>());
  if (roles.validator || roles.attester) services.push_back(std::make_unique<ValidatorService>());
  services.push_back(std::make_unique<ClaimService>(roles.claim_delay_blocks));
  return services;
}

Worker::Worker(client::NodeApi& node, const SecretKey& key, std::filesystem::path folder, Amount budget,
               Services services)
    : node_(&node), key_(key), folder_(std::move(folder)), budget_(budget), services_(std::move(services)) {}

Verdict Worker::open_desk(const v1::GetChainResponse& chain) {
  if (!desk_) {
    const std::filesystem::path folder =
        folder_ / fmt::format("{}-{}", sha256(chain.chain_id()).hex().substr(0, 8), to_text(key_.address()));
    desk_.emplace(Desk{chain.chain_id(), Workbench(*node_, folder), Budget(folder, budget_), Outbox(*node_, key_)});
  }
  if (desk_->chain_id != chain.chain_id()) {
    return reject(Code::not_allowed, "the node has moved from chain {} to another: restart the services to follow it",
                  desk_->chain_id);
  }
  return {};
}

void Worker::forget_finished_cycles(const v1::GetChainResponse& chain) {
  std::set<uint64_t> live;
  for (const v1::Cycle& cycle : chain.cycles()) live.insert(cycle.number());
  for (const uint64_t cycle : live_cycles_) {
    if (live.contains(cycle)) continue;
    for (const auto& service : services_) service->forget(cycle);
  }
  desk_->bench.keep_only(live, chain.voting_cycle());
  live_cycles_ = std::move(live);
}

Verdict Worker::take_step(bool node_is_behind, std::vector<Error>& troubles) {
  const auto chain = node_->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  CROSSCHECK_TRY(open_desk(*chain));
  forget_finished_cycles(*chain);

  // The account is read before the cycles, so that a bid that lands in between causes no needless top-up.
  v1::GetAccountRequest own;
  own.set_address(key_.address().str());
  auto account = node_->call(own);
  CROSSCHECK_TRY(account);
  account_ = account->account();

  Plan plan(std::move(*account), node_is_behind, desk_->budget, troubles);
  for (const auto& service : services_) service->prepare(chain->parameters(), plan);
  for (const v1::Cycle& cycle : chain->cycles()) {
    if (cycle.stage() <= v1::STAGE_REVEAL) {
      for (const auto& service : services_) {
        attempt([&] { return service->attend({desk_->chain_id, key_, cycle, *node_, plan}); }, troubles);
      }
      continue;
    }
    const auto state = client::read_cycle(*node_, cycle.number(), client::Payments::skip);
    if (!state) troubles.push_back(state.error());
    if (!state || state->cycle().cleared()) continue;
    for (const auto& service : services_) {
      attempt([&] { return service->act({desk_->chain_id, key_, *state, desk_->bench, plan}); }, troubles);
    }
  }
  return desk_->outbox.send(plan.finish(), desk_->budget, troubles);
}

std::vector<Error> Worker::step(bool node_is_behind) {
  std::vector<Error> troubles;
  attempt([&] { return take_step(node_is_behind, troubles); }, troubles);
  return troubles;
}

void Worker::wait_until_idle() {
  for (const auto& service : services_) service->wait_until_idle();
}

void Worker::run(const std::stop_token& stop, const StepListener& on_step) {
  std::string logged_exposure;
  TroubleLog log;
  v1::GetStatusRequest next_block;
  next_block.set_wait_ms(250);
  while (!stop.stop_requested()) {
    const auto status = node_->call(next_block);
    if (!status) {
      log.note(status.error());
      next_block.set_min_height(0);
      wait_for_stop(stop, std::chrono::milliseconds(100));
    } else if (status->height() >= next_block.min_height()) {
      next_block.set_min_height(status->height() + 1);
      const std::vector<Error> troubles = step(status->catching_up());
      for (const Error& trouble : troubles) log.note(trouble);
      if (const std::string exposure = describe_exposure(account_); exposure != logged_exposure) {
        spdlog::info("services: {}", exposure);
        logged_exposure = exposure;
      }
      if (on_step) on_step(status->height(), account_, troubles.size());
    }
  }
}

}  // namespace crosscheck::workers
