#pragma once

#include <unordered_map>

#include "crosscheck/v1/api.pb.h"
#include "node/api/call.h"
#include "node/api/task_queue.h"
#include "node/exchange/exchange.h"

namespace crosscheck::node {

/// Calls that wait for the mempool or for a block. One thread of its own serves them all, and the consensus thread only
/// ever adds to that thread's queue. The public methods are safe on any thread.
class WaitingRoom {
 public:
  static constexpr uint32_t max_wait_ms = 120'000;

  WaitingRoom(Store& store, Submitter& submitter, Exchange& exchange, TaskQueue::OnException on_exception);
  WaitingRoom(const WaitingRoom&) = delete;
  WaitingRoom& operator=(const WaitingRoom&) = delete;
  ~WaitingRoom() { stop(); }

  void status(OpenCall call);
  /// `postings` are by their transactions' places in the request.
  void submit(OpenCall call, std::map<size_t, Posting> postings);
  void stop();

 private:
  using Ticket = uint64_t;

  struct Submission {
    OpenCall call;
    std::map<size_t, Posting> postings;
    size_t not_final = 0;
    TaskQueue::Timer timer;
  };

  struct Seat {
    Ticket ticket;
    int index;
  };

  struct StatusWait {
    OpenCall call;
    TaskQueue::Timer timer;
  };
  using StatusKey = std::pair<Height, Ticket>;

  void await_height(OpenCall call);
  void end_status_wait(const StatusKey& key);
  v1::GetStatusResponse current_status() const;

  void judged(Ticket ticket, const std::vector<SubmitResult>& results);
  void explain_refusal(const TransactionId& id, const Error& error, v1::Submission& submission) const;
  void end_submission(Ticket ticket);
  /// Ends the wait for one transaction, with `fill` applied to each answer that names it.
  void settle(const TransactionId& id, const std::function<void(v1::Submission&)>& fill);
  void committed(const CommittedBlock& committed);
  void dropped(const std::vector<TransactionId>& ids);

  Store* store_;
  Submitter* submitter_;
  Exchange* exchange_;
  std::atomic<Ticket> tickets_ = 0;
  /// Shared with the submitter's callbacks. Once stopped it runs nothing, so those may outlive the room.
  std::shared_ptr<TaskQueue> queue_;

  std::map<StatusKey, StatusWait> status_waits_;
  std::map<Ticket, Submission> submissions_;
  std::unordered_multimap<TransactionId, Seat> seats_;
};

}  // namespace crosscheck::node
