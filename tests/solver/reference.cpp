#include "tests/solver/reference.h"

namespace crosscheck::testing {
namespace {

// Gauss-Jordan elimination on rows of `rank` coefficients and a right-hand side.
void solve_system(double* system, size_t rank, double* solution) {
  const size_t width = rank + 1;
  for (size_t pivot = 0; pivot < rank; ++pivot) {
    for (size_t row = 0; row < rank; ++row) {
      if (row == pivot) continue;
      const double ratio = system[(row * width) + pivot] / system[(pivot * width) + pivot];
      for (size_t k = pivot; k < width; ++k) system[(row * width) + k] -= ratio * system[(pivot * width) + k];
    }
  }
  for (size_t row = 0; row < rank; ++row) solution[row] = system[(row * width) + rank] / system[(row * width) + row];
}

}  // namespace

Reference::Reference(const scoring::Matrix& matrix, const solver::Solution& start)
    : rank_(start.rank),
      lambda_(static_cast<double>(matrix.lambda) / 65536),
      u_(start.u.begin(), start.u.end()),
      v_(start.v.begin(), start.v.end()) {
  const bool paper = matrix.rule == v1::SCORING_PAPER;
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    const double stake = static_cast<double>(matrix.stakes[row].units) / 1e6;
    const double weight = paper ? stake : stake * std::min(1.0, 128.0 / matrix.votes(row));
    for (size_t i = matrix.row_starts[row]; i < matrix.row_starts[row + 1]; ++i) {
      for (size_t model = 0; model < start.models; ++model) {
        if (!paper && matrix.folds[i] == model) continue;
        terms_.push_back({((size_t{row} * start.models) + model) * rank_,
                          ((size_t{matrix.cells[i].column()} * start.models) + model) * rank_,
                          static_cast<double>(matrix.cells[i].value()), weight});
      }
    }
  }
}

void Reference::sweep(int times) {
  for (int i = 0; i < times; ++i) {
    refit(u_, &Term::u_start, v_, &Term::v_start);
    refit(v_, &Term::v_start, u_, &Term::u_start);
  }
}

void Reference::refit(std::vector<double>& moving, size_t Term::* moving_start, const std::vector<double>& fixed,
                      size_t Term::* fixed_start) const {
  const size_t width = rank_ + 1;
  std::vector<double> systems(moving.size() * width);
  for (const Term& term : terms_) {
    double* system = &systems[term.*moving_start * width];
    const double* other = &fixed[term.*fixed_start];
    for (size_t row = 0; row < rank_; ++row) {
      for (size_t k = 0; k < rank_; ++k) system[(row * width) + k] += term.weight * other[row] * other[k];
      system[(row * width) + rank_] += term.weight * other[row] * term.vote;
    }
  }
  for (size_t start = 0; start < moving.size(); start += rank_) {
    double* system = &systems[start * width];
    for (size_t k = 0; k < rank_; ++k) system[(k * width) + k] += lambda_;
    solve_system(system, rank_, &moving[start]);
  }
}

double Reference::rsbe() const {
  double sum = 0;
  for (const Term& term : terms_) {
    double error = term.vote;
    for (size_t k = 0; k < rank_; ++k) error -= u_[term.u_start + k] * v_[term.v_start + k];
    sum += term.weight * error * error;
  }
  for (const double factor : u_) sum += lambda_ * factor * factor;
  for (const double factor : v_) sum += lambda_ * factor * factor;
  return sum;
}

}  // namespace crosscheck::testing
