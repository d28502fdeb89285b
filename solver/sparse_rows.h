#pragma once

#include <functional>
#include <span>
#include <vector>

#include "contracts/scoring/matrix.h"
#include "solver/cluster.h"
#include "solver/kernels.h"
#include "solver/large_array.h"

namespace crosscheck::solver {

/// The votes that one model is fitted to, by voter or by relation. The rows are cut into chunks of about equal work by
/// the data alone. A process holds the observations of its own run of chunks, and no others.
class SparseRows {
 public:
  /// Writes a number for each vote of one row of the matrix. Several threads call it at once.
  using Targets = std::function<void(uint32_t row, std::span<float> targets)>;

  struct Chunk {
    size_t index;
    size_t first_row;
    size_t row_count;
    /// Where each of its rows starts in observations(), and where the last ends.
    std::span<const size_t> starts;
  };

  static SparseRows by_voter(const scoring::Matrix& matrix, uint32_t model, const Targets& targets,
                             const Cluster& cluster);
  static SparseRows by_relation(const scoring::Matrix& matrix, uint32_t model, const Targets& targets,
                                const Cluster& cluster);

  size_t row_count() const { return counts_.size(); }
  bool is_empty(size_t row) const { return counts_[row] == 0; }
  size_t chunk_count() const { return chunk_starts_.size() - 1; }
  std::span<const Observation> observations() const { return observations_; }

  /// The first chunk and the first row of each process, and the end of the last.
  std::span<const size_t> chunk_shares() const { return chunk_shares_; }
  std::span<const size_t> row_shares() const { return row_shares_; }

  /// This process's chunks, on all threads.
  void for_each_chunk(const std::function<void(const Chunk&)>& work) const;

 private:
  SparseRows(std::vector<uint32_t> counts, const Cluster& cluster);

  size_t first_row() const { return row_shares_[place_]; }
  size_t end_row() const { return row_shares_[place_ + 1]; }

  size_t place_;
  std::vector<uint32_t> counts_;
  std::vector<size_t> chunk_starts_{0};
  std::vector<size_t> chunk_shares_{0};
  std::vector<size_t> row_shares_;
  /// From first_row() on.
  std::vector<size_t> starts_{0};
  LargeArray<Observation> observations_{0};
};

}  // namespace crosscheck::solver
