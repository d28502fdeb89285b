#pragma once

#include <future>

#include "solver/algorithm.h"
#include "workers/service.h"

namespace crosscheck::workers {

/// Solves each cycle in the background, then seals, opens, publishes and defends its bid.
class SolverService final : public Service {
 public:
  explicit SolverService(std::shared_ptr<solver::Algorithm> algorithm) : algorithm_(std::move(algorithm)) {}
  ~SolverService() override { stop_.request_stop(); }

  Verdict act(const Scene& scene) override;
  void forget(uint64_t cycle) override { progress_.erase(cycle); }
  void wait_until_idle() override;

 private:
  struct Progress {
    std::future<Result<Workings>> solving;
    /// After the algorithm has failed.
    uint64_t retry_height = 0;
    std::optional<uint32_t> published_in_draw;
  };

  Verdict bid(const Scene& scene);
  Verdict solve(const Scene& scene);
  Verdict publish(const Scene& scene);

  std::shared_ptr<solver::Algorithm> algorithm_;
  std::stop_source stop_;
  std::map<uint64_t, Progress> progress_;
};

/// The steps of a bid, given the solution. Each plans nothing unless the chain is waiting for it.
void seal_bid(const Scene& scene, const v1::Solution& solution);
void open_bid(const Scene& scene, const v1::Solution& solution);

}  // namespace crosscheck::workers
