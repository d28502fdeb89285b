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

Verdict Outbox::post(std::span<Letter* const> letters, std::vector<Error>& troubles) {
  v1::SubmitRequest request;
  for (const Letter* letter : letters) *request.add_transactions() = letter->transaction.value();
  const auto response = node_->call(request);
  if (!response) {
    for (Letter* letter : letters) letter->due = {};
    return std::unexpected(response.error());
  }
  for (int index = 0; index < response->submissions_size() && std::cmp_less(index, letters.size()); ++index) {
    Letter& letter = *letters[index];
    const v1::Submission& submission = response->submissions(index);
    const auto failure = failure_of(submission);
    // One that is final and still wanted is wanted afresh, like a top-up after a second loss.
    if (failure || submission.has_receipt()) letter.transaction.reset();
    if (!failure) continue;
    CROSSCHECK_TRY(budget_.refund(letter.intent.role, letter.intent.cost));
    // Others work on the same chain, and often get there first.
    if (failure->code != Code::already_done) troubles.push_back(*failure);
  }
  return {};
}

std::vector<Error> Outbox::send(const v1::GetChainResponse& chain, const std::vector<Intent>& intents) {
  const client::Terms terms = client::Terms::of(chain);
  const Height height{chain.height()};
  std::vector<Error> troubles;
  std::vector<Letter*> due;
  std::map<Bytes, Letter> earlier = std::exchange(letters_, {});
  for (const Intent& intent : intents) {
    Bytes bytes = intent.message.SerializeAsString();
    letters_.insert(earlier.extract(bytes));
    Letter& letter = letters_[std::move(bytes)];
    if (letter.due > height) continue;
    letter.due = height + resend_blocks;
    if (!letter.transaction) {
      if (const Verdict spent = budget_.spend(intent.role, intent.cost); !spent) {
        troubles.push_back(spent.error());
        continue;
      }
      letter.intent = intent;
      letter.transaction = terms.sign(*key_, {intent.message});
    }
    due.push_back(&letter);
  }
  for (size_t first = 0; first < due.size(); first += letters_per_call) {
    const auto batch = std::span(due).subspan(first, std::min(letters_per_call, due.size() - first));
    if (const Verdict posted = post(batch, troubles); !posted) troubles.push_back(posted.error());
  }
  return troubles;
}

}  // namespace crosscheck::workers
