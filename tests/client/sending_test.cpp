#include "client/sending.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include <deque>
#include <set>

#include "client/drafts.h"
#include "client/grpc_node.h"
#include "contracts/admission.h"
#include "contracts/fees.h"
#include "core/item.h"
#include "tests/support/mock_node.h"

namespace crosscheck::client {
namespace {

/// Takes every transaction at once, unless the test has lined up a mishap for the next Submit.
class ScriptedNode final : public NodeApi {
 public:
  enum class Mishap : uint8_t { lose_answer, busy_for_all_but_first, expire, stay_pending, fail_in_block };

  std::deque<Mishap> mishaps;
  std::vector<v1::SubmitRequest> requests;
  std::set<Bytes> committed;
  v1::GetChainResponse chain;

  ScriptedNode() {
    chain.set_chain_id("scripted");
    chain.set_height(100);
    chain.mutable_parameters()->set_transaction_lifetime(600);
    chain.mutable_parameters()->set_base_fee(100);
    chain.mutable_parameters()->set_unit_fee(10);
  }

  Result<v1::SubmitResponse> answer(const v1::SubmitRequest& request) {
    requests.push_back(request);
    const auto mishap = mishaps.empty() ? std::nullopt : std::optional(mishaps.front());
    if (mishap) mishaps.pop_front();
    v1::SubmitResponse response;
    for (const v1::Transaction& transaction : request.transactions()) {
      v1::Submission& submission = *response.add_submissions();
      if (mishap == Mishap::expire) {
        *submission.mutable_refusal() = to_failure({Code::expired, "expired"});
      } else if (mishap == Mishap::busy_for_all_but_first && response.submissions_size() > 1) {
        *submission.mutable_refusal() = to_failure({Code::busy, "busy"});
      } else if (mishap != Mishap::stay_pending) {
        committed.insert(transaction_id(transaction.body()).str());
        submission.mutable_receipt()->set_code(mishap == Mishap::fail_in_block ? v1::CODE_UNFUNDED : v1::CODE_OK);
        submission.set_height(100 + requests.size());
      }
    }
    if (mishap == Mishap::lose_answer) return reject(Code::unavailable, "the connection broke");
    return response;
  }

  Result<v1::GetReceiptResponse> answer(const v1::GetReceiptRequest& request) {
    if (!committed.contains(request.id())) return reject(Code::not_found, "no such transaction");
    return v1::GetReceiptResponse();
  }

  Result<v1::GetChainResponse> answer(const v1::GetChainRequest& /*request*/) const { return chain; }

  Verdict invoke(const char* /*path*/, const Message& request, Message& response) override {
    return testing::answer_among<v1::SubmitRequest, v1::GetReceiptRequest, v1::GetChainRequest>(*this, request,
                                                                                                response);
  }
};

struct Sending : ::testing::Test {
  using enum ScriptedNode::Mishap;

  Result<Final> pay(const Patience& patience = {}) {
    const Draft draft{&key, {payment}};
    return send_all(node, {&draft, 1}, patience);
  }

  ScriptedNode node;
  SecretKey key = SecretKey::from_public_seed("alice");
  v1::Message payment = send_message(SecretKey::from_public_seed("bob").address(), Amount::tokens(1));
};

TEST_F(Sending, SignsWithTheLeastFeeAndANewNonce) {
  const Terms terms = Terms::of(node.chain);
  const Transaction transaction = Transaction::decode(terms.sign(key, {payment})).value();
  EXPECT_TRUE(transaction.has_valid_signature("scripted"));
  EXPECT_EQ(transaction.fee(), Amount{110});
  EXPECT_EQ(transaction.expiry(), Height{640});
  EXPECT_NE(transaction_id(terms.sign(key, {payment}).body()), transaction.id());
}

TEST_F(Sending, ALostAnswerNeverPaysTwice) {
  node.mishaps = {lose_answer, stay_pending, lose_answer};
  EXPECT_TRUE(pay());
  EXPECT_EQ(node.requests.size(), 4U);
  EXPECT_EQ(node.committed.size(), 1U);
}

TEST_F(Sending, ARefusedCopyDoesNotHideThatTheFirstWentThrough) {
  node.mishaps = {lose_answer, expire};
  EXPECT_TRUE(pay());
  node.mishaps = {stay_pending, expire};
  EXPECT_EQ(pay().error().code, Code::expired);
}

TEST_F(Sending, AFailureInABlockIsAnError) {
  node.mishaps = {fail_in_block};
  EXPECT_EQ(pay().error().code, Code::unfunded);
}

TEST_F(Sending, GivingUpNamesTheTransactionThatMayStillLand) {
  node.mishaps = {stay_pending};
  const Error error = pay({.limit = {}}).error();
  EXPECT_EQ(error.code, Code::timed_out);
  EXPECT_THAT(error.detail, ::testing::HasSubstr(transaction_id(node.requests[0].transactions(0).body()).hex()));
}

TEST_F(Sending, ResendsOnlyWhatIsOpenWithItsDocumentsAndAnswersInOrder) {
  std::vector<Draft> drafts;
  for (const Bytes document : {"one", "two", "three"}) drafts.push_back(post_drafts(key, {&document, 1}).front());
  node.mishaps = {busy_for_all_but_first, busy_for_all_but_first};
  const auto fates = send_each(node, drafts);
  for (int index = 0; index < 3; ++index) {
    EXPECT_EQ(fates.at(index).value().id, transaction_id(node.requests[0].transactions(index).body()));
    EXPECT_EQ(fates.at(index).value().height.value, 101U + index);
  }
  EXPECT_THAT(node.requests[1].documents(), ::testing::ElementsAre("two", "three"));
}

TEST_F(Sending, PacksAnyNumberOfMessagesIntoWellFormedTransactions) {
  std::vector<v1::Vote> votes;
  votes.reserve(20'000);
  for (int index = 0; index < 20'000; ++index)
    votes.push_back(vote_on(item_id("a"), item_id(std::to_string(index)), -1));
  std::vector<Draft> drafts = ballot_drafts(key, votes);
  const std::vector recipients(2000, key.address());
  std::ranges::move(payment_drafts(key, recipients, Amount::tokens(1'000'000'000)), std::back_inserter(drafts));
  ASSERT_TRUE(send_all(node, drafts));
  EXPECT_GT(node.requests.size(), 1U);
  size_t parts = 0;
  for (const v1::SubmitRequest& request : node.requests) {
    for (const v1::Transaction& wire : request.transactions()) {
      const Transaction transaction = Transaction::decode(wire).value();
      EXPECT_TRUE(contracts::check_form(transaction));
      for (const auto& message : transaction.body().messages()) parts += std::max(1, message.ballot().votes_size());
    }
  }
  EXPECT_EQ(parts, votes.size() + recipients.size());
}

TEST(Connect, TakesOnlyHostAndPort) {
  for (const char* address : {"127.0.0.1:7601", "[::1]:7601", "localhost:7601"}) EXPECT_TRUE(connect(address));
  for (const char* address : {"", "localhost", ":7601", "localhost:0", "localhost:70000", "http://localhost:7601"}) {
    EXPECT_FALSE(connect(address)) << address;
  }
}

}  // namespace
}  // namespace crosscheck::client
