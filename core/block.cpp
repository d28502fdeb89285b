#include "core/block.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/wire_format_lite.h>

#include "core/merkle.h"

namespace crosscheck {

Bytes Block::encode() const {
  using google::protobuf::internal::WireFormatLite;
  Bytes bytes;
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    const auto write = [&](int field, const google::protobuf::MessageLite& part) {
      WireFormatLite::WriteTag(field, WireFormatLite::WIRETYPE_LENGTH_DELIMITED, &stream);
      stream.WriteVarint64(part.ByteSizeLong());
      part.SerializeWithCachedSizes(&stream);
    };
    write(v1::Block::kHeaderFieldNumber, header);
    write(v1::Block::kParentCommitFieldNumber, parent_commit);
    for (const auto& transaction : transactions) write(v1::Block::kTransactionsFieldNumber, transaction->wire());
  }
  return bytes;
}

Hash header_hash(const v1::Header& header) {
  static const Hasher tag = Hasher::tagged("crosscheck/header");
  Hasher hasher(tag);
  hasher.add_sized(header.chain_id()).add_integer(header.protocol_version());
  hasher.add_integer(header.height()).add_integer(header.time_ms());
  for (const Bytes* field :
       {&header.parent(), &header.parent_commit_hash(), &header.builder(), &header.evidence_root(),
        &header.transactions_root(), &header.state_root(), &header.receipts_root(), &header.producers_hash(),
        &header.next_producers_hash(), &header.beacon_secret(), &header.next_beacon_commitment(), &header.beacon()}) {
    hasher.add_sized(*field);
  }
  return hasher.finish();
}

Hash certificate_hash(const v1::Certificate& certificate) {
  static const Hasher tag = Hasher::tagged("crosscheck/certificate");
  Hasher hasher(tag);
  hasher.add_integer(certificate.height()).add_integer(certificate.round()).add_sized(certificate.block_hash());
  for (const v1::Precommit& precommit : certificate.precommits()) {
    hasher.add_integer(precommit.producer()).add_sized(precommit.signature());
  }
  return hasher.finish();
}

Hash transaction_leaf_hash(const TransactionId& id, ByteView signature) {
  return merkle::leaf_hasher().add(id).add(signature).finish();
}

Hash transactions_root(std::span<const SharedTransaction> transactions) {
  std::vector<Hash> leaves;
  leaves.reserve(transactions.size());
  for (const auto& transaction : transactions) {
    leaves.push_back(transaction_leaf_hash(transaction->id(), transaction->wire().signature()));
  }
  return merkle::root(leaves);
}

}  // namespace crosscheck
