#include "workers/outbox.h"

namespace crosscheck::workers {
namespace {

constexpr uint64_t resend_blocks = 3;
constexpr size_t letters_per_call = 256;

/// Why a transaction will never succeed, if it will not.
std::optional<Error> failure_of(const v1::Submission& submission) {
  if (submission.has_receipt()) {
    if (submission.receipt().code() == v1::CODE_OK) return std::nullopt;
    return Error{static_cast<Code>(submission.receipt().code()), submission.receipt().detail()};
  }
  const v1::Code code = submission.refusal().code();
  if (code == v1::CODE_OK || code == v1::CODE_REPLAYED || code == v1::CODE_BUSY) return std::nullopt;
  return to_error(submission.refusal());
}

}  // namespace

Verdict Outbox::post(std::span<Letter* const> letters, Height height, std::vector<Error>& troubles) {
  v1::SubmitRequest request;
  for (const Letter* letter : letters) *request.add_transactions() = letter->transaction.value();
  const auto response = node_->call(request);
  CROSSCHECK_TRY(response);
  for (int index = 0; index < response->submissions_size() && std::cmp_less(index, letters.size()); ++index) {
    Letter& letter = *letters[index];
    letter.due = height + resend_blocks;
    const v1::Submission& submission = response->submissions(index);
    const auto failure = failure_of(submission);
    // One that is final and still wanted is wanted afresh, like a top-up after a second loss.
    if (failure || submission.has_receipt()) letter.transaction.reset();
    // Others work on the same chain, and often get there first.
    if (failure && failure->code != Code::already_done) troubles.push_back(*failure);
  }
  return {};
}

Verdict Outbox::send(const std::vector<v1::Message>& messages, const Budget& budget, std::vector<Error>& troubles) {
  if (messages.empty()) {
    letters_.clear();
    return {};
  }
  // Read now, since planning may have taken longer than a transaction lives.
  const auto chain = node_->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  const client::Terms terms = client::Terms::of(*chain);
  const Height height{chain->height()};

  std::vector<Letter*> due;
  std::map<Bytes, Letter> earlier = std::exchange(letters_, {});
  for (const v1::Message& message : messages) {
    Bytes bytes = message.SerializeAsString();
    if (letters_.contains(bytes)) continue;
    if (!letters_.insert(earlier.extract(bytes)).inserted) {
      if (const Verdict spent = budget.spend(v1::ROLE_VALIDATOR, Amount{message.sample().max_price()}); !spent) {
        troubles.push_back(spent.error());
        continue;
      }
    }
    Letter& letter = letters_[std::move(bytes)];
    if (letter.due > height) continue;
    if (!letter.transaction) letter.transaction = terms.sign(*key_, {message});
    due.push_back(&letter);
  }
  for (size_t first = 0; first < due.size(); first += letters_per_call) {
    CROSSCHECK_TRY(
        post(std::span(due).subspan(first, std::min(letters_per_call, due.size() - first)), height, troubles));
  }
  return {};
}

}  // namespace crosscheck::workers
