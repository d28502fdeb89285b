#pragma once

#include <atomic>
#include <map>

#include "node/runtime/event_loop.h"

namespace crosscheck::node {

/// Checks transactions on worker threads. Jobs are cut into slices, so that a large one spreads over every thread and
/// a block's bodies never wait long behind a client's.
class SignatureThreads final : public SignaturePool {
 public:
  /// Results go to `loop`, which outlives this. One more thread checks only final blocks, since a replica that catches
  /// up mostly waits for them.
  SignatureThreads(std::string chain_id, unsigned threads, EventLoop& loop);

  void check(std::vector<v1::Transaction> transactions, Origin origin, Done done) override;

 private:
  struct Job {
    std::vector<v1::Transaction> transactions;
    Origin origin{};
    Done done;
    Checked results;
    std::atomic<size_t> unfinished_slices;
  };
  struct Slice {
    std::shared_ptr<Job> job;
    size_t first = 0;
  };

  void work(const std::stop_token& stop, Origin least_urgent, std::condition_variable_any& queued);
  void report(const std::shared_ptr<Job>& job);

  std::string chain_id_;
  EventLoop* loop_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::condition_variable_any final_block_queued_;
  /// Equal keys keep their order of arrival.
  std::multimap<Origin, Slice> slices_;
  std::vector<std::jthread> threads_;
};

}  // namespace crosscheck::node
