#include "core/transaction.h"

#include <gtest/gtest.h>

namespace crosscheck {
namespace {

v1::TransactionBody ballot_and_send() {
  v1::TransactionBody body;
  body.add_messages()->mutable_ballot()->add_votes()->set_value(1);
  body.add_messages()->mutable_send()->set_amount(5);
  body.set_fee(1);
  return body;
}

v1::Transaction signed_by_alice(const v1::TransactionBody& body) {
  return sign_transaction(body, SecretKey::from_public_seed("alice"), "one");
}

}  // namespace

TEST(Transaction, IsSignedForOneChain) {
  const auto transaction = Transaction::decode(signed_by_alice(ballot_and_send())).value();
  EXPECT_TRUE(transaction.has_valid_signature("one"));
  EXPECT_FALSE(transaction.has_valid_signature("other"));
}

TEST(Transaction, KeepsItsIdUnderAForgedSignature) {
  v1::Transaction wire = signed_by_alice(ballot_and_send());
  const TransactionId id = Transaction::decode(wire).value().id();
  wire.mutable_signature()->back() ^= 1;
  EXPECT_EQ(Transaction::decode(wire).value().id(), id);
  EXPECT_FALSE(Transaction::decode(wire).value().has_valid_signature("one"));
}

TEST(Transaction, RefusesAnUnknownFieldAtEveryDepth) {
  for (size_t depth = 0; depth < 6; ++depth) {
    v1::TransactionBody body = ballot_and_send();
    v1::Ballot* ballot = body.mutable_messages(0)->mutable_ballot();
    const std::array<google::protobuf::Message*, 6> parts{&body,
                                                          body.mutable_messages(0),
                                                          ballot,
                                                          ballot->mutable_votes(0),
                                                          body.mutable_messages(1),
                                                          body.mutable_messages(1)->mutable_send()};
    parts.at(depth)->GetReflection()->MutableUnknownFields(parts.at(depth))->AddVarint(99, 1);
    const auto decoded = Transaction::decode(signed_by_alice(body));
    ASSERT_FALSE(decoded) << depth;
    EXPECT_EQ(decoded.error().code, Code::malformed);
  }
}

TEST(Transaction, RefusesPaddingTruncationAndExcess) {
  const v1::Transaction good = signed_by_alice(ballot_and_send());
  const auto code_with_body = [&](const Bytes& body) {
    v1::Transaction wire = good;
    wire.set_body(body);
    return Transaction::decode(wire).error().code;
  };
  EXPECT_EQ(code_with_body(good.body() + "\x18\x01"), Code::malformed);
  EXPECT_EQ(code_with_body(good.body().substr(0, good.body().size() - 1)), Code::malformed);
  EXPECT_EQ(code_with_body(""), Code::malformed);
  EXPECT_EQ(code_with_body(Bytes(max_transaction_bytes, 'x')), Code::oversized);
}

}  // namespace crosscheck
