#pragma once

#include <map>
#include <set>

#include "contracts/scoring/chunks.h"
#include "node/exchange/shelf.h"
#include "node/store/blob_store.h"

namespace crosscheck::node {

/// The chunks of the matrices that the chain lists. A bid can claim another's root for a matrix of a different shape,
/// so chunks are filed by root and shape together, and neither bid's can displace the other's.
class FactorShelf final : public Shelf {
 public:
  static constexpr p2p::Time inquiry_interval{1000};

  struct Turnover {
    std::vector<Bytes> newly_lacking;
    std::vector<Bytes> no_longer_lacking;
  };

  /// Keeps those stored chunks that belong to `matrices`, and deletes the rest.
  FactorShelf(BlobStore& blobs, std::span<const scoring::MatrixRoot> matrices);

  /// Follows a change in the chain's list, and deletes the chunks of matrices that have left it.
  Turnover want(std::span<const scoring::MatrixRoot> matrices);
  /// Gives the keys that the chunk has filled: none, if it was held already.
  Result<std::vector<Bytes>> put(const v1::FactorChunk& chunk);
  /// `rows` picks among matrices that share the root; 0 takes the most complete.
  Result<v1::FactorChunk> find(ByteView root, uint32_t rows, uint32_t index) const;

  size_t key_bytes() const override { return Hash::size + sizeof(uint32_t); }
  bool holds(ByteView key) const override;
  bool lacks(ByteView key) const override;
  std::optional<Bytes> content(ByteView key) const override;
  Verdict accept(ByteView key, ByteView content, p2p::Time now) override;
  std::vector<Bytes> due_inquiries(p2p::Time now) override;
  void restart_inquiries() override { next_inquiry_ = {}; }

 private:
  struct Matrix {
    scoring::MatrixRoot root;
    std::set<uint32_t> lacking;
  };

  /// Null unless the key names a chunk of a listed matrix.
  const Matrix* matrix_of(ByteView key) const;
  void file(const Hash& digest, const v1::FactorChunk& chunk);

  BlobStore* blobs_;
  /// By the digest of root and shape.
  std::map<Hash, Matrix> matrices_;
  p2p::Time next_inquiry_{};
};

}  // namespace crosscheck::node
