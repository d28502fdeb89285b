#include "client/drafts.h"
#include "client/queries.h"
#include "client/wallet.h"
#include "core/address.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

class Refusals : public NetworkTest {
 protected:
  void SetUp() override {
    start(4);
    payer = client::Wallet(devnet->nodes()[0].home.keys_folder()).unlock("dev").value();
    terms = client::Terms::of(apis[0]->call(v1::GetChainRequest()).value());
  }

  v1::Transaction payment(Amount amount = Amount::tokens(1)) const {
    return terms.sign(payer, {client::send_message(payee.address(), amount)});
  }

  v1::Submission submit(size_t node, const v1::Transaction& transaction) const {
    v1::SubmitRequest request;
    *request.add_transactions() = transaction;
    request.set_wait_ms(30'000);
    return apis.at(node)->call(request).value().submissions(0);
  }

  /// Read once every node has had its turn to build, so that anything which a mempool kept has landed.
  std::pair<uint64_t, uint64_t> settled_balances() const {
    const Height now{apis[0]->call(v1::GetStatusRequest()).value().height()};
    EXPECT_TRUE(client::wait_for_height(*apis[0], now + 5));
    const auto balance = [&](const SecretKey& key) {
      return client::account_of(*apis[0], key.address()).value().account().balance();
    };
    return {balance(payer), balance(payee)};
  }

  SecretKey payer = SecretKey::generate();
  SecretKey payee = SecretKey::generate();
  client::Terms terms;
};

TEST_F(Refusals, ABadTransactionGetsItsCauseAndChangesNothing) {
  const auto before = settled_balances();
  const auto expect_refused = [&](const v1::Transaction& transaction, v1::Code code, const char* cause) {
    const v1::Submission submission = submit(0, transaction);
    EXPECT_EQ(submission.refusal().code(), code) << submission.DebugString();
    EXPECT_THAT(submission.refusal().detail(), HasSubstr(cause));
    EXPECT_FALSE(submission.has_receipt()) << cause;
  };
  v1::Transaction garbled = payment();
  garbled.mutable_body()->resize(garbled.body().size() / 2);
  expect_refused(garbled, v1::CODE_MALFORMED, "malformed");

  const std::vector many(2000, client::send_message(payee.address(), Amount{1}));
  expect_refused(terms.sign(payer, many), v1::CODE_OVERSIZED, "oversized");

  v1::Transaction missigned = payment();
  missigned.set_signature(payment().signature());
  expect_refused(missigned, v1::CODE_BAD_SIGNATURE, "signature");

  const v1::Message back = client::send_message(payer.address(), Amount{1});
  expect_refused(terms.sign(payee, {back}), v1::CODE_UNFUNDED, "fee");
  expect_refused(payment(Amount::tokens(2'000'000)), v1::CODE_UNFUNDED, "2000000");
  EXPECT_THAT(user(0).failure({"send", to_text(payee.address()), "2000000"}), HasSubstr("2000000"));

  terms.expiry = {1};
  expect_refused(payment(), v1::CODE_EXPIRED, "expired");
  EXPECT_EQ(settled_balances(), before);
}

TEST_F(Refusals, AReplayAtAnyNodeGetsTheFirstReceiptAndPaysNothing) {
  const v1::Transaction transaction = payment();
  const v1::Submission first = submit(0, transaction);
  ASSERT_TRUE(first.has_receipt());
  const auto before = settled_balances();
  EXPECT_EQ(before.second, Amount::tokens(1).units);
  for (size_t node = 0; node < apis.size(); ++node) {
    ASSERT_TRUE(client::wait_for_height(*apis[node], {first.height()}));
    const v1::Submission again = submit(node, transaction);
    EXPECT_EQ(again.refusal().code(), v1::CODE_REPLAYED);
    EXPECT_THAT(again.refusal().detail(), HasSubstr("already"));
    EXPECT_EQ(again.height(), first.height());
  }
  EXPECT_EQ(settled_balances(), before);
}

}  // namespace
}  // namespace crosscheck::cli
