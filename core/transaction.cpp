#include "core/transaction.h"

#include <algorithm>

namespace crosscheck {
namespace {

Hash transaction_digest(std::string_view chain_id, const TransactionId& id) {
  static const Hasher tag = Hasher::tagged("crosscheck/transaction-signature");
  return Hasher(tag).add_sized(chain_id).add(id).finish();
}

template <class Part>
bool is_known(const Part& part) {
  return part.GetReflection()->GetUnknownFields(part).empty();
}

/// Protobuf's own walk goes by reflection, which would cost more than the rest of a ballot's handling. So ballots are
/// walked here, and anything else has its unknown fields dropped, which shortens it.
bool drop_unknown_fields(v1::TransactionBody& body) {
  bool known = is_known(body);
  for (v1::Message& message : *body.mutable_messages()) {
    if (message.has_ballot()) {
      known = known && is_known(message) && is_known(message.ballot()) &&
              std::ranges::all_of(message.ballot().votes(), is_known<v1::Vote>);
    } else {
      message.DiscardUnknownFields();
    }
  }
  return known;
}

}  // namespace

TransactionId transaction_id(ByteView body) {
  static const Hasher tag = Hasher::tagged("crosscheck/transaction");
  return {Hasher(tag).add(body).finish().bytes};
}

v1::Transaction sign_transaction(v1::TransactionBody body, const SecretKey& key, std::string_view chain_id) {
  body.set_sender(key.address().str());
  v1::Transaction wire;
  body.SerializeToString(wire.mutable_body());
  wire.set_signature(key.sign(transaction_digest(chain_id, transaction_id(wire.body()))).str());
  return wire;
}

Result<Transaction> Transaction::decode(v1::Transaction wire) {
  Transaction transaction;
  transaction.wire_ = std::move(wire);
  const Bytes& bytes = transaction.wire_.body();
  v1::TransactionBody& body = transaction.body_;
  if (transaction.size_bytes() > max_transaction_bytes) {
    return reject(Code::oversized, "the transaction is oversized: {} bytes, and the limit is {}",
                  transaction.size_bytes(), max_transaction_bytes);
  }
  if (transaction.wire_.signature().size() != Signature::size) {
    return reject(Code::malformed, "the transaction is malformed: a signature has 64 bytes");
  }
  if (!body.ParseFromString(bytes)) {
    return reject(Code::malformed, "the transaction is malformed: its body is not a TransactionBody");
  }
  if (!is_known(transaction.wire_) || !drop_unknown_fields(body) || body.ByteSizeLong() != bytes.size()) {
    return reject(Code::malformed, "the transaction is malformed: it has unknown, repeated or padded fields");
  }
  const auto sender = Address::parse(body.sender());
  if (!sender) return reject(Code::malformed, "the transaction is malformed: a sender has 32 bytes");
  transaction.sender_ = *sender;
  transaction.id_ = transaction_id(bytes);
  return transaction;
}

bool Transaction::has_valid_signature(std::string_view chain_id) const {
  return verify(sender_, transaction_digest(chain_id, id_), Signature::of(wire_.signature()));
}

}  // namespace crosscheck
