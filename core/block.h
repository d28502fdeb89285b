#pragma once

#include <vector>

#include "core/transaction.h"
#include "crosscheck/v1/block.pb.h"

namespace crosscheck {

inline constexpr uint32_t protocol_version = 1;

/// A block whose transactions have been decoded.
struct Block {
  v1::Header header;
  v1::Certificate parent_commit;
  std::vector<SharedTransaction> transactions;

  Height height() const { return {header.height()}; }
  /// The bytes of a v1::Block, with each body copied once.
  Bytes encode() const;
};

/// A block's name.
Hash header_hash(const v1::Header& header);
Hash certificate_hash(const v1::Certificate& certificate);

/// A transaction's leaf in the header's root. The id alone would leave the signature open to change.
Hash transaction_leaf_hash(const TransactionId& id, ByteView signature);
Hash transactions_root(std::span<const SharedTransaction> transactions);

}  // namespace crosscheck
