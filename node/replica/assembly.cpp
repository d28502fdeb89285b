#include "node/replica/assembly.h"

#include "core/merkle.h"

namespace crosscheck::node {
namespace {

constexpr size_t outline_leaf_bytes = TransactionId::size + Signature::size;

}  // namespace

v1::PeerMessage outline_message(const Block& block) {
  v1::PeerMessage message;
  v1::BlockOutline& outline = *message.mutable_outline();
  *outline.mutable_header() = block.header;
  *outline.mutable_parent_commit() = block.parent_commit;
  Bytes& leaves = *outline.mutable_leaves();
  leaves.reserve(block.transactions.size() * outline_leaf_bytes);
  for (const SharedTransaction& transaction : block.transactions) {
    leaves.append(transaction->id().view()).append(transaction->wire().signature());
  }
  return message;
}

Result<Assembly> Assembly::start(const v1::BlockOutline& outline, const Mempool& mempool) {
  const auto mismatch = [] { return reject(Code::bad_proof, "it sent a block that does not match its header"); };
  if (outline.leaves().size() % outline_leaf_bytes != 0 ||
      certificate_hash(outline.parent_commit()).view() != outline.header().parent_commit_hash()) {
    return mismatch();
  }
  Assembly assembly;
  Block& block = assembly.block_;
  block.header = outline.header();
  block.parent_commit = outline.parent_commit();
  // No hash covers these, so any peer could have added them.
  block.header.DiscardUnknownFields();
  block.parent_commit.DiscardUnknownFields();

  std::vector<Hash> leaves;
  for (ByteView rest = outline.leaves(); !rest.empty(); rest.remove_prefix(outline_leaf_bytes)) {
    const auto id = load<TransactionId>(rest);
    const ByteView signature = rest.substr(TransactionId::size, Signature::size);
    leaves.push_back(transaction_leaf_hash(id, signature));
    SharedTransaction& transaction = block.transactions.emplace_back(mempool.find(id));
    if (transaction && transaction->wire().signature() == signature) {
      assembly.size_bytes_ += transaction->size_bytes();
    } else if (!assembly.missing_.emplace(leaves.back(), leaves.size() - 1).second) {
      return reject(Code::replayed, "it sent a block that holds a transaction twice");
    }
  }
  if (merkle::root(leaves).view() != block.header.transactions_root()) return mismatch();
  return assembly;
}

void Assembly::offer(const Hash& leaf, const SharedTransaction& transaction) {
  const auto found = missing_.find(leaf);
  if (found == missing_.end()) return;
  block_.transactions[found->second] = transaction;
  size_bytes_ += transaction->size_bytes();
  missing_.erase(found);
}

}  // namespace crosscheck::node
