#pragma once

#include <memory>

#include "core/amount.h"
#include "core/keys.h"
#include "crosscheck/v1/transaction.pb.h"

namespace crosscheck {

/// The most that a body and its signature may take together.
inline constexpr size_t max_transaction_bytes = size_t{64} * 1024;

TransactionId transaction_id(ByteView body);

/// Makes `key` the body's sender, and signs it.
v1::Transaction sign_transaction(v1::TransactionBody body, const SecretKey& key, std::string_view chain_id);

/// A transaction that has been decoded. Its signature and its messages are checked apart from that.
class Transaction {
 public:
  /// Refuses unknown fields and padding, so that a body holds nothing but what the contracts read.
  static Result<Transaction> decode(v1::Transaction wire);

  bool has_valid_signature(std::string_view chain_id) const;

  const v1::Transaction& wire() const { return wire_; }
  const v1::TransactionBody& body() const { return body_; }
  /// The id leaves out the signature: a forged copy shares it with the real one.
  const TransactionId& id() const { return id_; }
  const Address& sender() const { return sender_; }
  Amount fee() const { return {body_.fee()}; }
  Height expiry() const { return {body_.expiry_height()}; }
  /// Of the body and the signature.
  size_t size_bytes() const { return wire_.body().size() + wire_.signature().size(); }

 private:
  Transaction() = default;

  v1::Transaction wire_;
  v1::TransactionBody body_;
  TransactionId id_;
  Address sender_;
};

using SharedTransaction = std::shared_ptr<const Transaction>;

}  // namespace crosscheck
