#pragma once

#include "client/node_api.h"
#include "contracts/scoring/chunks.h"

/// Reading a cycle, its matrix and its bids' factors from a node. The last two are checked against the cycle's record.
namespace crosscheck::client {

enum class Payments : uint8_t { skip, read };

/// With every page of its lists. Later pages may be of a later height, but the lists are as long as the record says.
Result<v1::GetCycleResponse> read_cycle(NodeApi& node, uint64_t number, Payments payments = Payments::read);

struct CycleMatrix {
  std::vector<v1::Row> rows;
  scoring::Matrix matrix;
};

/// The rows alone, without their votes.
Result<std::vector<v1::Row>> read_rows(NodeApi& node, const v1::Cycle& cycle);
/// Of a cycle whose reveal stage is over. Fails unless it rebuilds the cycle's digest and lambda.
Result<CycleMatrix> read_matrix(NodeApi& node, const v1::Cycle& cycle);

/// One of a bid's two matrices, gathered chunk by chunk.
class FactorDownload {
 public:
  explicit FactorDownload(const scoring::MatrixRoot& root);

  /// Asks for each missing chunk, and keeps those that check. Fails only if the node cannot say.
  Verdict fetch(NodeApi& node);

  const std::vector<uint32_t>& missing_chunks() const { return missing_; }
  /// Once no chunk is missing.
  std::vector<int32_t> take() { return std::move(factors_); }

 private:
  scoring::MatrixRoot root_;
  std::vector<uint32_t> missing_;
  std::vector<int32_t> factors_;
};

}  // namespace crosscheck::client
