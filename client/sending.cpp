#include "client/sending.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "contracts/fees.h"
#include "core/item.h"

namespace crosscheck::client {
namespace {

constexpr int max_batch_transactions = 1000;
constexpr size_t max_batch_bytes = size_t{1} << 20U;
/// Short, because a stop is noticed only between calls.
constexpr uint32_t finality_wait_ms = 2000;
constexpr std::chrono::milliseconds resend_pause{50};

bool may_pass(Code code) { return code == Code::busy || code == Code::unavailable || code == Code::timed_out; }

Result<Final> final_of(const TransactionId& id, uint64_t height, v1::Receipt receipt) {
  if (receipt.code() != v1::CODE_OK) return std::unexpected(Error{static_cast<Code>(receipt.code()), receipt.detail()});
  return Final{id, {height}, std::move(receipt)};
}

/// Leaves only the documents that the request's transactions post.
void drop_spare_documents(v1::SubmitRequest& request) {
  if (request.documents().empty()) return;
  std::set<Bytes> posted;
  for (const v1::Transaction& transaction : request.transactions()) {
    v1::TransactionBody body;
    if (!body.ParseFromString(transaction.body())) continue;
    for (const v1::Message& message : body.messages()) posted.insert(message.post_item().item());
  }
  auto& documents = *request.mutable_documents();
  const auto is_spare = [&](const Bytes& document) { return !posted.contains(item_id(document).str()); };
  documents.erase(std::remove_if(documents.begin(), documents.end(), is_spare), documents.end());
}

/// One batch on its way. The request always holds exactly the transactions whose fate is open.
class Delivery {
 public:
  Delivery(NodeApi& node, v1::SubmitRequest request)
      : node_(&node), request_(std::move(request)), places_(request_.transactions_size()), fates_(places_.size()) {
    request_.set_wait_ms(finality_wait_ms);
    std::iota(places_.begin(), places_.end(), 0);
  }

  bool is_done() const { return places_.empty(); }

  void attempt() {
    auto response = node_->call(request_);
    if (response && response->submissions_size() != request_.transactions_size()) {
      response = reject(Code::unavailable, "the node answered for the wrong number of transactions");
    }
    int kept = 0;
    for (int index = 0; index < request_.transactions_size(); ++index) {
      const TransactionId id = transaction_id(request_.transactions(index).body());
      auto fate = response ? judge(id, *response->mutable_submissions(index)) : judge_refusal(id, response.error());
      if (fate) {
        fates_[places_[index]] = std::move(*fate);
      } else {
        request_.mutable_transactions()->SwapElements(kept, index);
        places_[kept++] = places_[index];
      }
    }
    request_.mutable_transactions()->DeleteSubrange(kept, request_.transactions_size() - kept);
    places_.resize(kept);
    if (kept > 0) drop_spare_documents(request_);
    resent_ = true;
  }

  std::vector<Result<Final>> finish() {
    for (int index = 0; index < request_.transactions_size(); ++index) {
      fates_[places_[index]] = reject(
          Code::timed_out, "transaction {} is not final yet, and may still become so: check before you repeat it ({})",
          transaction_id(request_.transactions(index).body()).hex(), obstacle_);
    }
    return std::move(fates_);
  }

 private:
  std::optional<Result<Final>> judge(const TransactionId& id, v1::Submission& submission) {
    if (submission.has_receipt()) return final_of(id, submission.height(), std::move(*submission.mutable_receipt()));
    if (submission.has_refusal()) return judge_refusal(id, to_error(submission.refusal()));
    obstacle_ = "the node has it, but no block has taken it";
    return std::nullopt;
  }

  std::optional<Result<Final>> judge_refusal(const TransactionId& id, const Error& refusal) {
    obstacle_ = refusal.detail;
    if (may_pass(refusal.code)) return std::nullopt;
    if (!resent_ && refusal.code != Code::replayed) return std::unexpected(refusal);
    // An earlier copy may have gone through, and be the very reason for this refusal.
    v1::GetReceiptRequest question;
    question.set_id(id.str());
    auto found = node_->call(question);
    if (found) return final_of(id, found->height(), std::move(*found->mutable_receipt()));
    if (may_pass(found.error().code) || refusal.code == Code::replayed) return std::nullopt;
    return std::unexpected(refusal);
  }

  NodeApi* node_;
  v1::SubmitRequest request_;
  /// For each transaction of the request, where its fate goes.
  std::vector<size_t> places_;
  std::vector<Result<Final>> fates_;
  bool resent_ = false;
  std::string obstacle_;
};

/// Signs the drafts that fit one batch: always the first.
v1::SubmitRequest sign_batch(const Terms& terms, std::span<const Draft> drafts) {
  v1::SubmitRequest request;
  size_t bytes = 0;
  for (const Draft& draft : drafts) {
    if (request.transactions_size() == max_batch_transactions || bytes >= max_batch_bytes) break;
    v1::Transaction& transaction = *request.add_transactions() = terms.sign(*draft.key, draft.messages);
    bytes += transaction.body().size();
    for (const Bytes& document : draft.documents) {
      request.add_documents(document);
      bytes += document.size();
    }
  }
  return request;
}

}  // namespace

Terms Terms::of(const v1::GetChainResponse& chain) {
  const uint32_t lifetime = chain.parameters().transaction_lifetime();
  return {chain.chain_id(), chain.parameters(), Height{chain.height()} + (lifetime - lifetime / 10)};
}

v1::Transaction Terms::sign(const SecretKey& key, std::vector<v1::Message> messages) const {
  thread_local std::mt19937_64 nonces(load<uint64_t>(random_bytes(sizeof(uint64_t))));
  v1::TransactionBody body;
  for (v1::Message& message : messages) *body.add_messages() = std::move(message);
  body.set_sender(key.address().str());
  body.set_nonce(nonces());
  body.set_expiry_height(expiry.value);
  body.set_fee(contracts::minimum_fee(parameters, body).units);
  return sign_transaction(std::move(body), key, chain_id);
}

std::vector<Result<Final>> deliver(NodeApi& node, v1::SubmitRequest request, const Patience& patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience.limit;
  Delivery delivery(node, std::move(request));
  while (true) {
    delivery.attempt();
    if (delivery.is_done() || patience.stop.stop_requested() || std::chrono::steady_clock::now() >= deadline) break;
    std::this_thread::sleep_for(resend_pause);
  }
  return delivery.finish();
}

std::vector<Result<Final>> send_each(NodeApi& node, std::span<const Draft> drafts, const Patience& patience) {
  std::vector<Result<Final>> fates;
  while (fates.size() < drafts.size()) {
    // Read for each batch, so that the last has as long to live as the first.
    auto chain = node.call(v1::GetChainRequest());
    if (patience.stop.stop_requested()) chain = reject(Code::unavailable, "stopped before the transaction was sent");
    if (!chain) {
      fates.resize(drafts.size(), std::unexpected(chain.error()));
      break;
    }
    std::ranges::move(deliver(node, sign_batch(Terms::of(*chain), drafts.subspan(fates.size())), patience),
                      std::back_inserter(fates));
  }
  return fates;
}

Result<Final> send_all(NodeApi& node, std::span<const Draft> drafts, const Patience& patience) {
  invariant(!drafts.empty(), "there is something to send");
  auto fates = send_each(node, drafts, patience);
  for (const auto& fate : fates) CROSSCHECK_TRY(fate);
  return std::move(*std::ranges::max_element(fates, {}, [](const Result<Final>& fate) { return fate->height; }));
}

}  // namespace crosscheck::client
