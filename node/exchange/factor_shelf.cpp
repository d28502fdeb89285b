#include "node/exchange/factor_shelf.h"

namespace crosscheck::node {
namespace {

Hash matrix_digest(const scoring::MatrixRoot& root) {
  static const Hasher tag = Hasher::tagged("crosscheck/matrix");
  return Hasher(tag)
      .add(root.node.hash)
      .add(view_of(std::span(root.node.sums)))
      .add_integer(root.rows)
      .add_integer(root.width)
      .finish();
}

Bytes chunk_key(const Hash& digest, uint32_t index) {
  Bytes key = digest.str();
  append_big_endian(key, index);
  return key;
}

Hash digest_in(ByteView key) { return load<Hash>(key); }
uint32_t index_in(ByteView key) { return std::byteswap(load<uint32_t>(key, Hash::size)); }

}  // namespace

FactorShelf::FactorShelf(BlobStore& blobs, std::span<const scoring::MatrixRoot> matrices) : blobs_(&blobs) {
  want(matrices);
  std::vector<Bytes> unlisted;
  for (Bytes& key : blobs.chunk_keys()) {
    if (matrix_of(key) == nullptr) {
      unlisted.push_back(std::move(key));
    } else {
      matrices_.at(digest_in(key)).lacking.erase(index_in(key));
    }
  }
  blobs.erase_chunks(unlisted);
}

FactorShelf::Turnover FactorShelf::want(std::span<const scoring::MatrixRoot> matrices) {
  Turnover turnover;
  std::map<Hash, Matrix> listed;
  for (const scoring::MatrixRoot& root : matrices) {
    const Hash digest = matrix_digest(root);
    listed.insert(matrices_.extract(digest));
    const auto [place, is_new] = listed.try_emplace(digest, root);
    for (uint32_t index = 0; is_new && index < root.chunks(); ++index) {
      place->second.lacking.insert(index);
      turnover.newly_lacking.push_back(chunk_key(digest, index));
    }
  }

  std::vector<Bytes> unlisted;
  for (const auto& [digest, matrix] : matrices_) {
    for (uint32_t index = 0; index < matrix.root.chunks(); ++index) {
      (matrix.lacking.contains(index) ? turnover.no_longer_lacking : unlisted).push_back(chunk_key(digest, index));
    }
  }
  matrices_ = std::move(listed);
  blobs_->erase_chunks(unlisted);
  return turnover;
}

Result<std::vector<Bytes>> FactorShelf::put(const v1::FactorChunk& chunk) {
  Verdict best = reject(Code::not_found, "the chain lists no matrix with this root; its bid must be under examination");
  std::vector<Bytes> filled;
  for (const auto& [digest, matrix] : matrices_) {
    if (matrix.root.node.hash.view() != chunk.root()) continue;
    const Verdict verdict = scoring::check_chunk(matrix.root, chunk);
    if (!best) best = verdict;
    if (!verdict || !matrix.lacking.contains(chunk.index())) continue;
    file(digest, chunk);
    filled.push_back(chunk_key(digest, chunk.index()));
  }
  CROSSCHECK_TRY(best);
  return filled;
}

Result<v1::FactorChunk> FactorShelf::find(ByteView root, uint32_t rows, uint32_t index) const {
  std::optional<Bytes> best_key;
  size_t fewest_lacking = SIZE_MAX;
  for (const auto& [digest, matrix] : matrices_) {
    if (matrix.root.node.hash.view() != root || (rows != 0 && rows != matrix.root.rows)) continue;
    Bytes key = chunk_key(digest, index);
    if (!holds(key) || matrix.lacking.size() >= fewest_lacking) continue;
    best_key = std::move(key);
    fewest_lacking = matrix.lacking.size();
  }
  if (!best_key) return reject(Code::not_found, "this node does not hold chunk {} of that matrix", index);
  v1::FactorChunk chunk;
  const auto stored = blobs_->chunk(*best_key);
  if (!stored || !chunk.ParseFromString(*stored)) throw DiskFault("a factor chunk in the store is damaged");
  return chunk;
}

bool FactorShelf::holds(ByteView key) const { return matrix_of(key) != nullptr && !lacks(key); }

bool FactorShelf::lacks(ByteView key) const {
  const Matrix* matrix = matrix_of(key);
  return matrix != nullptr && matrix->lacking.contains(index_in(key));
}

std::optional<Bytes> FactorShelf::content(ByteView key) const { return blobs_->chunk(key); }

Verdict FactorShelf::accept(ByteView key, ByteView content, p2p::Time /*now*/) {
  v1::FactorChunk chunk;
  if (!chunk.ParseFromArray(content.data(), static_cast<int>(content.size())) || chunk.index() != index_in(key)) {
    return reject(Code::malformed, "this is not the factor chunk that was asked for");
  }
  CROSSCHECK_TRY(scoring::check_chunk(matrices_.at(digest_in(key)).root, chunk));
  file(digest_in(key), chunk);
  return {};
}

std::vector<Bytes> FactorShelf::due_inquiries(p2p::Time now) {
  std::vector<Bytes> keys;
  if (now < next_inquiry_) return keys;
  next_inquiry_ = now + inquiry_interval;
  for (const auto& [digest, matrix] : matrices_) {
    for (const uint32_t index : matrix.lacking) keys.push_back(chunk_key(digest, index));
  }
  return keys;
}

const FactorShelf::Matrix* FactorShelf::matrix_of(ByteView key) const {
  const auto found = matrices_.find(digest_in(key));
  return found != matrices_.end() && index_in(key) < found->second.root.chunks() ? &found->second : nullptr;
}

void FactorShelf::file(const Hash& digest, const v1::FactorChunk& chunk) {
  // No root covers unknown fields, so they could pad a chunk to any size.
  v1::FactorChunk plain = chunk;
  plain.DiscardUnknownFields();
  blobs_->put_chunk(chunk_key(digest, chunk.index()), plain.SerializeAsString());
  matrices_.at(digest).lacking.erase(chunk.index());
}

}  // namespace crosscheck::node
