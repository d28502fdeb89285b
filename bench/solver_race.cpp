// Our side of bench/race_cmfrec.py.
//
//   solver_race votes FOLDER                    writes the votes as .npy files and prints lambda
//   solver_race race FOLDER THREADS OBJECTIVE   times the solver to that objective and writes its factors

#include "lab/npy.h"
#include "lab/viewpoints.h"
#include "solver/als.h"

namespace crosscheck {
namespace {

constexpr int timed_runs = 3;

// One model of all the votes, weighted by stake, with the lambda that the chain would choose for those stakes.
scoring::Matrix matrix_to_race_on(const lab::VoteTable& table, bool equal_weights) {
  scoring::Matrix matrix = lab::to_matrix(table, v1::SCORING_HELD_OUT, Hash{}).matrix;
  if (equal_weights) std::ranges::fill(matrix.stakes, Amount::tokens(1));
  matrix.fix(Hash{});
  matrix.rule = v1::SCORING_PAPER;
  std::ranges::fill(matrix.folds, 0);
  return matrix;
}

void write_votes(const scoring::Matrix& matrix, const std::filesystem::path& folder) {
  std::vector<float> votes;
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    for (const scoring::Cell cell : matrix.row(row)) {
      votes.insert(votes.end(),
                   {static_cast<float>(row), static_cast<float>(cell.column()), static_cast<float>(cell.value())});
    }
  }
  lab::write_npy(folder / "votes.npy", votes, {matrix.cells.size(), 3}).value();
  fmt::print("{}\n", solver::lambda_of(matrix));
}

// Finds how many sweeps reach the objective, then times whole calls that make that many.
solver::Solution race(const scoring::Matrix& matrix, const solver::Solution& converged, double objective,
                      uint32_t threads) {
  const auto reached =
      std::ranges::find_if(converged.history, [&](const solver::Progress& at) { return at.rsbe <= objective; });
  invariant(reached != converged.history.end(), "the solver reaches the objective");
  const auto sweeps = static_cast<uint32_t>(reached - converged.history.begin() + 1);
  solver::Solution solution;
  double seconds = INFINITY;
  for (int run = 0; run < timed_runs; ++run) {
    const auto began = std::chrono::steady_clock::now();
    solution = solver::AlternatingLeastSquares().solve(matrix, {.threads = threads, .max_sweeps = sweeps}).value();
    seconds = std::min(seconds, solver::Progress::since(began).seconds);
  }
  fmt::print("{} {}\n", sweeps, seconds);
  return solution;
}

void race_both(const lab::VoteTable& table, const std::filesystem::path& folder, uint32_t threads, double objective) {
  const auto converge = [&](const scoring::Matrix& matrix) {
    return solver::AlternatingLeastSquares().solve(matrix, {.threads = threads}).value();
  };
  const scoring::Matrix equal = matrix_to_race_on(table, true);
  const solver::Solution best = converge(equal);
  const solver::Solution solution = race(equal, best, objective, threads);
  lab::write_npy(folder / "u.npy", solution.u, {equal.rows(), solution.rank}).value();
  lab::write_npy(folder / "v.npy", solution.v, {equal.columns, solution.rank}).value();

  // Other weights make another objective, so the aim is to come as close to its optimum.
  const scoring::Matrix unequal = matrix_to_race_on(table, false);
  const solver::Solution unequal_best = converge(unequal);
  race(unequal, unequal_best, unequal_best.history.back().rsbe * objective / best.history.back().rsbe, threads);
}

}  // namespace
}  // namespace crosscheck

int main(int count, char** arguments) {
  using namespace crosscheck;
  const std::vector<std::string> words(arguments + 1, arguments + count);
  const bool racing = words.size() == 4 && words[0] == "race";
  if (!racing && (words.size() != 2 || words[0] != "votes")) {
    fmt::print(stderr, "run bench/race_cmfrec instead of this program\n");
    return 2;
  }
  const auto table = lab::generate_viewpoints({.voters = 100'000, .relations = 200'000, .votes = 5'000'000}).value();
  if (racing) {
    race_both(table, words[1], static_cast<uint32_t>(std::stoul(words[2])), std::stod(words[3]));
  } else {
    write_votes(matrix_to_race_on(table, true), words[1]);
  }
}
