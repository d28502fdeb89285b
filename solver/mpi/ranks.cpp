#include "solver/mpi/ranks.h"

#include <mpi.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "solver/als.h"

// MPI's default is to abort every rank when a call fails, so no result here needs checking.
namespace crosscheck::solver {
namespace {

constexpr int first_rank = 0;

class Ranks final : public Cluster {
 public:
  Ranks() {
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm_rank(MPI_COMM_WORLD, &place_);
  }

  size_t size() const override { return static_cast<size_t>(size_); }
  size_t place() const override { return static_cast<size_t>(place_); }

  bool agree(bool answer) override {
    // Alone, the folds are swept on several threads at once, which MPI has not been asked to allow.
    if (size_ > 1) MPI_Bcast(&answer, sizeof answer, MPI_BYTE, first_rank, MPI_COMM_WORLD);
    return answer;
  }

 private:
  void pool_items(void* items, size_t item_bytes, std::span<const size_t> starts) override {
    if (size_ == 1) return;
    std::vector<int> offsets;
    std::vector<int> counts;
    for (size_t place = 0; place < size(); ++place) {
      offsets.push_back(static_cast<int>(starts[place]));
      counts.push_back(static_cast<int>(starts[place + 1] - starts[place]));
    }
    // MPI counts in int, which holds any number of rows but not of bytes.
    MPI_Datatype item = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, items, counts.data(), offsets.data(), item, MPI_COMM_WORLD);
    MPI_Type_free(&item);
  }

  int size_ = 1;
  int place_ = 0;
};

// All of a search but the matrix's arrays. The default dismisses the other ranks.
struct Order {
  bool solve = false;
  v1::Scoring rule = v1::SCORING_HELD_OUT;
  uint32_t rows = 0;
  uint32_t columns = 0;
  uint64_t cells = 0;
  uint64_t lambda = 0;
  uint32_t rank = 0;
  uint32_t threads = 0;
  uint32_t max_sweeps = 0;
  uint64_t seed = 0;
  double tolerance = 0;
};

// A solver service may give no order for days, and MPI's own waiting would keep a core busy all that time.
Order pass_order(Order order = {}) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&order, sizeof order, MPI_BYTE, first_rank, MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return order;
}

// The first rank's arrays are only read. The others' already have the right sizes.
void pass_arrays(const scoring::Matrix& matrix) {
  constexpr size_t piece_bytes = size_t{1} << 30U;
  for (const auto bytes : {std::as_bytes(std::span(matrix.row_starts)), std::as_bytes(std::span(matrix.cells)),
                           std::as_bytes(std::span(matrix.stakes)), std::as_bytes(std::span(matrix.folds))}) {
    for (size_t done = 0; done < bytes.size(); done += piece_bytes) {
      MPI_Bcast(const_cast<std::byte*>(&bytes[done]), static_cast<int>(std::min(piece_bytes, bytes.size() - done)),
                MPI_BYTE, first_rank, MPI_COMM_WORLD);
    }
  }
}

class Leader final : public Algorithm {
 public:
  Result<Solution> solve(const scoring::Matrix& matrix, const Options& options) override {
    invariant(matrix.folds.size() == matrix.cells.size(), "a matrix is fixed before it is solved");
    const std::scoped_lock one_search_at_a_time(mutex_);
    pass_order({.solve = true,
                .rule = matrix.rule,
                .rows = matrix.rows(),
                .columns = matrix.columns,
                .cells = matrix.cells.size(),
                .lambda = matrix.lambda,
                .rank = options.rank,
                .threads = options.threads,
                .max_sweeps = options.max_sweeps,
                .seed = options.seed,
                .tolerance = options.tolerance});
    pass_arrays(matrix);
    return solve_together(matrix, options, ranks_);
  }

 private:
  std::mutex mutex_;
  Ranks ranks_;
};

void follow(Ranks& ranks) {
  for (Order order = pass_order(); order.solve; order = pass_order()) {
    scoring::Matrix matrix{.rule = order.rule, .columns = order.columns, .lambda = order.lambda};
    matrix.row_starts.resize(size_t{order.rows} + 1);
    matrix.cells.resize(order.cells);
    matrix.stakes.resize(order.rows);
    matrix.folds.resize(order.cells);
    pass_arrays(matrix);
    // Every rank refuses alike, and the first reports it.
    std::ignore = solve_together(matrix,
                                 {.rank = order.rank,
                                  .threads = order.threads,
                                  .seed = order.seed,
                                  .tolerance = order.tolerance,
                                  .max_sweeps = order.max_sweeps},
                                 ranks);
  }
}

}  // namespace

int run_across_ranks(const std::function<int()>& program) {
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
  invariant(threading >= MPI_THREAD_SERIALIZED, "the MPI library may be called from any one thread at a time");
  Ranks ranks;
  int status = 0;
  if (ranks.place() == first_rank) {
    default_algorithm() = std::make_shared<Leader>();
    status = program();
    pass_order();
  } else {
    follow(ranks);
  }
  MPI_Finalize();
  return status;
}

}  // namespace crosscheck::solver
