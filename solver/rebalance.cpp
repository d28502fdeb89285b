#include "solver/rebalance.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace crosscheck::solver {
namespace {

using SmallMatrix = Eigen::MatrixXd;

// The share of its trace that is added to a Gram matrix's diagonal. It outweighs single-precision
// rounding, so the transform stays invertible and a weak component is never dropped for good.
constexpr double damping_share = 1e-5;

SmallMatrix damped(const Gram& gram, Eigen::Index rank) {
  SmallMatrix matrix(rank, rank);
  for (Eigen::Index r = 0; r < rank; ++r) {
    for (Eigen::Index c = 0; c <= r; ++c) {
      matrix(r, c) = matrix(c, r) = gram[static_cast<size_t>(r)][static_cast<size_t>(c)];
    }
  }
  matrix.diagonal().array() += damping_share * matrix.trace();
  return matrix;
}

// Eigen sorts eigenvalues upwards, so the columns are reversed.
Square strongest_first(const SmallMatrix& matrix) {
  Square square{};
  for (Eigen::Index r = 0; r < matrix.rows(); ++r) {
    for (Eigen::Index c = 0; c < matrix.cols(); ++c) {
      square[static_cast<size_t>(r)][static_cast<size_t>(c)] = static_cast<float>(matrix(r, matrix.cols() - 1 - c));
    }
  }
  return square;
}

}  // namespace

// With A and B = R R^T the two Gram matrices, R^T A R = Q S^2 Q^T holds the singular values S of
// U V^T. Then T = R Q S^-1/2 and T^-T = A T S^-1 turn both A and B into S.
std::optional<Rebalancing> find_rebalancing(const Gram& of_u, const Gram& of_v, size_t rank) {
  const SmallMatrix a = damped(of_u, static_cast<Eigen::Index>(rank));
  const Eigen::LLT<SmallMatrix> cholesky(damped(of_v, static_cast<Eigen::Index>(rank)));
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  const SmallMatrix root = cholesky.matrixL();
  const SmallMatrix a_root = a.lazyProduct(root);
  const SmallMatrix product = root.transpose().lazyProduct(a_root);
  const Eigen::SelfAdjointEigenSolver<SmallMatrix> eigen(product);
  if (eigen.info() != Eigen::Success || eigen.eigenvalues()(0) <= 0) return std::nullopt;

  SmallMatrix for_u = root.lazyProduct(eigen.eigenvectors());
  SmallMatrix for_v = a_root.lazyProduct(eigen.eigenvectors());
  for (Eigen::Index c = 0; c < for_u.cols(); ++c) {
    const double singular_value = std::sqrt(eigen.eigenvalues()(c));
    for_u.col(c) /= std::sqrt(singular_value);
    for_v.col(c) /= singular_value * std::sqrt(singular_value);
  }
  return Rebalancing{.for_u = strongest_first(for_u), .for_v = strongest_first(for_v)};
}

}  // namespace crosscheck::solver
