// web/tests/wallet.spec.ts holds the browser's wallet to the same file.
#include <gtest/gtest.h>

#include <boost/json/parse.hpp>

#include "client/drafts.h"
#include "contracts/commitments.h"
#include "contracts/fees.h"
#include "core/address.h"
#include "core/files.h"
#include "core/item.h"
#include "core/phrase.h"
#include "core/transaction.h"

namespace crosscheck {
namespace {

class BrowserWallet : public ::testing::Test {
 protected:
  static std::string text(const boost::json::value& object, const char* name) {
    return std::string(object.at(name).as_string());
  }
  static uint64_t number(const boost::json::value& object, const char* name) { return std::stoull(text(object, name)); }

  ItemId item(size_t place) const { return parse_item_id(text(vectors_.at("documents").at(place), "id")).value(); }

  boost::json::value vectors_ =
      boost::json::parse(read_file(CROSSCHECK_SOURCE_DIR "/tests/web/wallet_vectors.json", 1U << 20U).value());
  std::string chain_id_ = text(vectors_, "chainId");
  SecretKey key_ = key_from_phrase(text(vectors_.at("keys").at(0), "phrase")).value();
};

TEST_F(BrowserWallet, PhrasesGiveTheSameAddresses) {
  for (const auto& key : vectors_.at("keys").as_array()) {
    EXPECT_EQ(to_text(key_from_phrase(text(key, "phrase")).value().address()), text(key, "address"));
  }
  for (const auto& phrase : vectors_.at("badPhrases").as_array()) {
    EXPECT_FALSE(key_from_phrase(phrase.as_string()).has_value());
  }
}

TEST_F(BrowserWallet, DocumentsGiveTheSameIds) {
  for (const auto& document : vectors_.at("documents").as_array()) {
    const auto bytes = encode_document({text(document, "title"), text(document, "url"), text(document, "summary")});
    EXPECT_EQ(bytes ? to_text(item_id(*bytes)) : "refused", text(document, "id")) << text(document, "url");
  }
}

TEST_F(BrowserWallet, SignsTheSameBytes) {
  const auto& expected = vectors_.at("transaction");
  const std::array votes{client::vote_on(item(0), item(1), -1), client::vote_on(item(0), item(2), 0)};
  v1::Parameters parameters;
  parameters.set_base_fee(number(expected, "baseFee"));
  parameters.set_unit_fee(number(expected, "unitFee"));

  v1::TransactionBody body;
  body.add_messages()->mutable_post_item()->set_item(item(0).str());
  *body.add_messages() = client::ballot_message(votes);
  *body.add_messages() =
      client::commit_stake_message(key_, chain_id_, number(expected, "cycle"), {number(expected, "stake")});
  *body.add_messages() = client::reveal_stake_message(
      contracts::stake_opening(key_, chain_id_, number(expected, "cycle"), {number(expected, "stake")}));
  body.set_nonce(number(expected, "nonce"));
  body.set_expiry_height(number(expected, "expiryHeight"));
  body.set_fee(contracts::minimum_fee(parameters, body).units);

  const v1::Transaction transaction = sign_transaction(body, key_, chain_id_);
  EXPECT_EQ(transaction_id(transaction.body()).hex(), text(expected, "id"));
  EXPECT_EQ(Signature::of(transaction.signature()).hex(), text(expected, "signature"));
}

}  // namespace
}  // namespace crosscheck
