#include "node/api/waiting_room.h"

namespace crosscheck::node {
namespace {

std::chrono::milliseconds bounded_wait(uint32_t wait_ms) {
  return std::chrono::milliseconds(std::min(wait_ms, WaitingRoom::max_wait_ms));
}

}  // namespace

WaitingRoom::WaitingRoom(Store& store, Submitter& submitter, Exchange& exchange, TaskQueue::OnException on_exception)
    : store_(&store),
      submitter_(&submitter),
      exchange_(&exchange),
      queue_(std::make_shared<TaskQueue>(1, std::move(on_exception))) {
  submitter.on_commit(
      [this, queue = queue_](const SharedCommit& commit) { queue->post([this, commit] { committed(*commit); }); });
  submitter.on_drop(
      [this, queue = queue_](const std::vector<TransactionId>& ids) { queue->post([this, ids] { dropped(ids); }); });
}

void WaitingRoom::stop() {
  queue_->stop();
  status_waits_.clear();
  submissions_.clear();
  seats_.clear();
}

void WaitingRoom::status(OpenCall call) {
  queue_->post([this, call = std::move(call)]() mutable { await_height(std::move(call)); });
}

void WaitingRoom::await_height(OpenCall call) {
  const auto& request = call->request<v1::GetStatusRequest>();
  const Height wanted{request.min_height()};
  if (request.wait_ms() == 0 || store_->height() >= wanted)
    return call->answer(Result<v1::GetStatusResponse>(current_status()));
  const StatusKey key{wanted, ++tickets_};
  const auto timer = queue_->post_after(bounded_wait(request.wait_ms()), [this, key] { end_status_wait(key); });
  status_waits_.try_emplace(key, std::move(call), timer);
}

void WaitingRoom::end_status_wait(const StatusKey& key) {
  const auto entry = status_waits_.extract(key);
  if (entry.empty()) return;
  queue_->cancel(entry.mapped().timer);
  entry.mapped().call->answer(Result<v1::GetStatusResponse>(current_status()));
}

v1::GetStatusResponse WaitingRoom::current_status() const {
  const auto latest = store_->snapshot();
  const NodeStatus node = submitter_->status();
  v1::GetStatusResponse status;
  status.set_chain_id(latest->block().header().chain_id());
  status.set_height(latest->height().value);
  status.set_state_root(latest->block().state_root());
  status.set_block_time_ms(latest->block().header().time_ms());
  status.set_first_height(store_->first_height().value);
  status.set_catching_up(node.catching_up);
  status.set_peers(node.peers);
  status.set_mempool_transactions(node.mempool_transactions);
  return status;
}

void WaitingRoom::submit(OpenCall call, std::map<size_t, Posting> postings) {
  const auto& listed = call->request<v1::SubmitRequest>().transactions();
  std::vector<v1::Transaction> transactions(listed.begin(), listed.end());
  const Ticket ticket = ++tickets_;
  // The room holds the call, and not the submitter, so that stopping can answer it.
  queue_->post([this, ticket, submission = Submission{std::move(call), std::move(postings)}]() mutable {
    submissions_.emplace(ticket, std::move(submission));
  });
  submitter_->submit(std::move(transactions), [this, ticket, queue = queue_](std::vector<SubmitResult> results) {
    queue->post([this, ticket, results = std::move(results)] { judged(ticket, results); });
  });
}

void WaitingRoom::judged(Ticket ticket, const std::vector<SubmitResult>& results) {
  Submission& waiting = submissions_.at(ticket);
  // Each document goes out once, however many of the transactions post it.
  std::set<ItemId> published;
  for (auto& [index, posting] : waiting.postings) {
    if (!results.at(index).verdict) continue;
    std::erase_if(posting.documents, [&](const auto& document) { return !published.insert(document.first).second; });
    exchange_->publish(posting);
  }
  waiting.postings.clear();

  const uint32_t wait_ms = waiting.call->request<v1::SubmitRequest>().wait_ms();
  auto& response = waiting.call->response<v1::SubmitResponse>();
  for (const auto& [id, verdict] : results) {
    v1::Submission& submission = *response.add_submissions();
    submission.set_id(id.str());
    if (!verdict) {
      explain_refusal(id, verdict.error(), submission);
    } else if (wait_ms > 0) {
      seats_.emplace(id, Seat{ticket, response.submissions_size() - 1});
      ++waiting.not_final;
    }
  }
  if (waiting.not_final == 0) return end_submission(ticket);
  waiting.timer = queue_->post_after(bounded_wait(wait_ms), [this, ticket] { end_submission(ticket); });
}

void WaitingRoom::explain_refusal(const TransactionId& id, const Error& error, v1::Submission& submission) const {
  // The mempool knows an id only until it expires, and may find another fault first. The store knows it for good.
  const bool may_be_final = error.code != Code::busy && error.code != Code::bad_signature;
  auto first = may_be_final ? store_->receipt(id) : std::nullopt;
  if (!first) {
    *submission.mutable_refusal() = to_failure(error);
    return;
  }
  *submission.mutable_refusal() =
      to_failure({Code::replayed, fmt::format("this transaction is already in block {}", first->height.value)});
  *submission.mutable_receipt() = std::move(first->receipt);
  submission.set_height(first->height.value);
}

void WaitingRoom::end_submission(Ticket ticket) {
  const auto entry = submissions_.extract(ticket);
  if (entry.empty()) return;
  Submission& waiting = entry.mapped();
  queue_->cancel(waiting.timer);
  if (waiting.not_final > 0) {
    std::set<TransactionId> unseated;
    for (const v1::Submission& submission : waiting.call->response<v1::SubmitResponse>().submissions()) {
      const auto id = TransactionId::of(submission.id());
      if (!unseated.insert(id).second) continue;
      auto [seat, end] = seats_.equal_range(id);
      while (seat != end) seat = seat->second.ticket == ticket ? seats_.erase(seat) : std::next(seat);
    }
  }
  waiting.call->finish();
}

void WaitingRoom::settle(const TransactionId& id, const std::function<void(v1::Submission&)>& fill) {
  const auto [first, last] = seats_.equal_range(id);
  for (auto seat = first; seat != last; ++seat) {
    const auto [ticket, index] = seat->second;
    Submission& waiting = submissions_.at(ticket);
    fill(*waiting.call->response<v1::SubmitResponse>().mutable_submissions(index));
    if (--waiting.not_final == 0) end_submission(ticket);
  }
  seats_.erase(first, last);
}

void WaitingRoom::dropped(const std::vector<TransactionId>& ids) {
  for (const TransactionId& id : ids) {
    settle(id, [](v1::Submission& submission) { *submission.mutable_refusal() = to_failure(dropped_error()); });
  }
}

void WaitingRoom::committed(const CommittedBlock& committed) {
  const Height height = committed.block.height();
  for (size_t place = 0; place < committed.block.transactions.size() && !seats_.empty(); ++place) {
    settle(committed.block.transactions[place]->id(), [&committed, place](v1::Submission& submission) {
      *submission.mutable_receipt() = committed.receipts[place];
      submission.set_height(committed.block.height().value);
    });
  }
  while (!status_waits_.empty() && status_waits_.begin()->first.first <= height) {
    end_status_wait(StatusKey(status_waits_.begin()->first));
  }
}

}  // namespace crosscheck::node
