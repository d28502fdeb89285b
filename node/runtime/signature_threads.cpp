#include "node/runtime/signature_threads.h"

namespace crosscheck::node {
namespace {

/// About two milliseconds of work.
constexpr size_t slice_transactions = 64;

}  // namespace

SignatureThreads::SignatureThreads(std::string chain_id, unsigned threads, EventLoop& loop)
    : chain_id_(std::move(chain_id)), loop_(&loop) {
  while (threads_.size() < threads)
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop, Origin::client, queued_); });
  threads_.emplace_back([this](const std::stop_token& stop) { work(stop, Origin::final_block, final_block_queued_); });
}

void SignatureThreads::check(std::vector<v1::Transaction> transactions, Origin origin, Done done) {
  const size_t count = transactions.size();
  const auto job = std::make_shared<Job>(std::move(transactions), origin, std::move(done), Checked(count),
                                         (count + slice_transactions - 1) / slice_transactions);
  if (count == 0) return report(job);
  {
    const std::scoped_lock lock(mutex_);
    for (size_t first = 0; first < count; first += slice_transactions) slices_.emplace(origin, Slice{job, first});
  }
  if (origin == Origin::final_block) final_block_queued_.notify_one();
  if (count > slice_transactions) {
    queued_.notify_all();
  } else {
    queued_.notify_one();
  }
}

void SignatureThreads::work(const std::stop_token& stop, Origin least_urgent, std::condition_variable_any& queued) {
  name_this_thread("signatures");
  for (;;) {
    std::unique_lock lock(mutex_);
    queued.wait(lock, stop, [&] { return !slices_.empty() && slices_.begin()->first <= least_urgent; });
    if (stop.stop_requested()) return;
    const Slice slice = std::move(slices_.extract(slices_.begin()).mapped());
    lock.unlock();

    Job& job = *slice.job;
    const size_t last = std::min(slice.first + slice_transactions, job.transactions.size());
    for (size_t index = slice.first; index < last; ++index) {
      job.results[index] = check_transaction(std::move(job.transactions[index]), chain_id_);
    }
    if (--job.unfinished_slices == 0) report(slice.job);
  }
}

void SignatureThreads::report(const std::shared_ptr<Job>& job) {
  const auto priority = job->origin <= Origin::proposal ? EventLoop::Priority::urgent : EventLoop::Priority::bulk;
  loop_->post(priority, [job] { job->done(std::move(job->results)); });
}

}  // namespace crosscheck::node
