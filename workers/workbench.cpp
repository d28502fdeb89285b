#include "workers/workbench.h"

#include <algorithm>
#include <charconv>

#include "contracts/judge/traversal.h"
#include "core/files.h"

namespace crosscheck::workers {
namespace {

/// Factors kept in memory besides the latest: 512 MiB of them, and about as much again in trees.
constexpr size_t max_remembered_factors = size_t{128} << 20U;
constexpr const char* own_solution_name = "own-solution";

std::string factors_name(const v1::Solution& solution) {
  static const Hasher tag = Hasher::tagged("crosscheck/factor-file");
  return Hasher(tag).add_integer(solution.rank()).add(solution.u_root()).add(solution.v_root()).finish().hex() +
         ".factors";
}

scoring::Factors empty_factors(const v1::Cycle& cycle, const v1::Solution& solution) {
  return {scoring::model_count(cycle.parameters().scoring()), solution.rank(), {}, {}};
}

}  // namespace

Result<std::shared_ptr<const scoring::Matrix>> Workbench::matrix(const v1::Cycle& cycle) {
  auto& known = matrices_[cycle.number()];
  if (!known) {
    auto read = client::read_matrix(*node_, cycle);
    CROSSCHECK_TRY(read);
    known = std::make_shared<const scoring::Matrix>(std::move(read->matrix));
  }
  return known;
}

std::shared_ptr<const Workings> Workbench::load(const v1::Cycle& cycle, const v1::Solution& solution,
                                                const std::shared_ptr<const scoring::Matrix>& matrix) const {
  scoring::Factors factors = empty_factors(cycle, solution);
  const size_t u_bytes = cycle.rows() * factors.width() * sizeof(int32_t);
  const size_t all_bytes = u_bytes + cycle.columns() * factors.width() * sizeof(int32_t);
  const auto bytes = read_file(path_of({cycle.number(), factors_name(solution)}), all_bytes);
  if (!bytes || bytes->size() != all_bytes) return nullptr;
  factors.u = scoring::unpack<int32_t>(ByteView(*bytes).substr(0, u_bytes));
  factors.v = scoring::unpack<int32_t>(ByteView(*bytes).substr(u_bytes));
  auto workings = Workings::of(matrix, std::move(factors));
  if (!workings || workings->u_tree.root() != contracts::root_of(solution, v1::TREE_U) ||
      workings->v_tree.root() != contracts::root_of(solution, v1::TREE_V)) {
    return nullptr;
  }
  return std::make_shared<const Workings>(std::move(*workings));
}

Result<std::optional<scoring::Factors>> Workbench::download(const v1::Cycle& cycle, const v1::Solution& solution) {
  const auto start = [&](v1::Tree tree) {
    return client::FactorDownload(contracts::matrix_root(cycle, solution, tree));
  };
  const auto entry =
      downloads_.try_emplace({cycle.number(), factors_name(solution)}, std::array{start(v1::TREE_U), start(v1::TREE_V)})
          .first;
  auto& [u, v] = entry->second;
  CROSSCHECK_TRY(u.fetch(*node_));
  CROSSCHECK_TRY(v.fetch(*node_));
  if (!u.missing_chunks().empty() || !v.missing_chunks().empty()) return std::nullopt;
  scoring::Factors factors = empty_factors(cycle, solution);
  factors.u = u.take();
  factors.v = v.take();
  downloads_.erase(entry);
  return factors;
}

Verdict Workbench::store(const Key& key, const scoring::Factors& factors) const {
  return replace_file(path_of(key), Bytes(view_of(std::span(factors.u))).append(view_of(std::span(factors.v))));
}

void Workbench::remember(const Key& key, std::shared_ptr<const Workings> workings) {
  size_t factors = 0;
  std::erase_if(recent_, [&](const auto& entry) {
    if (entry.first == key) return true;
    factors += entry.second->factors->u.size() + entry.second->factors->v.size();
    return factors > max_remembered_factors;
  });
  recent_.emplace_front(key, std::move(workings));
}

Result<std::shared_ptr<const Workings>> Workbench::workings(const v1::Cycle& cycle, const v1::Solution& solution) {
  const Key key{cycle.number(), factors_name(solution)};
  if (const auto known = std::ranges::find(recent_, key, &decltype(recent_)::value_type::first);
      known != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, known);
    return known->second;
  }
  const auto votes = matrix(cycle);
  CROSSCHECK_TRY(votes);
  auto workings = load(cycle, solution, *votes);
  if (!workings) {
    auto factors = download(cycle, solution);
    CROSSCHECK_TRY(factors);
    if (!*factors) return nullptr;
    CROSSCHECK_TRY(store(key, **factors));
    workings = std::make_shared<const Workings>(Workings::of(*votes, std::move(**factors)).value());
  }
  remember(key, workings);
  return workings;
}

std::vector<LeafRange> Workbench::missing_rows(const v1::Cycle& cycle, const v1::Solution& solution,
                                               v1::Tree tree) const {
  std::vector<LeafRange> missing;
  if (const auto entry = downloads_.find({cycle.number(), factors_name(solution)}); entry != downloads_.end()) {
    for (const uint32_t chunk : entry->second.at(tree == v1::TREE_U ? 0 : 1).missing_chunks()) {
      missing.push_back(scoring::chunk_rows(contracts::leaves_of(cycle, tree), chunk));
    }
  }
  return missing;
}

Verdict Workbench::keep_own_solution(const v1::Cycle& cycle, std::shared_ptr<const Workings> workings) {
  const auto solution = workings->solution();
  if (!solution) return reject(Code::out_of_range, "the solution's error is too large to bid");
  const Key key{cycle.number(), factors_name(*solution)};
  CROSSCHECK_TRY(store(key, *workings->factors));
  remember(key, std::move(workings));
  if (!own_solution(cycle.number())) drop_own_solution(cycle.number());
  const Verdict created =
      create_private_file(path_of({cycle.number(), own_solution_name}), solution->SerializeAsString());
  return created || created.error().code == Code::already_done ? Verdict() : created;
}

void Workbench::drop_own_solution(uint64_t cycle) const {
  std::filesystem::remove(path_of({cycle, own_solution_name}));
}

std::optional<v1::Solution> Workbench::own_solution(uint64_t cycle) const {
  const auto bytes = read_file(path_of({cycle, own_solution_name}), 1024);
  v1::Solution solution;
  if (!bytes || !solution.ParseFromString(*bytes) || !contracts::is_well_formed(solution)) return std::nullopt;
  return solution;
}

Verdict Workbench::publish(const Workings& workings) {
  for (const v1::Tree tree : {v1::TREE_U, v1::TREE_V}) {
    const SumTree& rows = workings.factor_tree(tree);
    for (uint32_t index = 0; uint64_t{index} * scoring::rows_per_chunk < rows.leaves(); ++index) {
      v1::PutFactorsRequest request;
      *request.mutable_chunk() = scoring::make_chunk(rows, workings.factors_of(tree), index);
      CROSSCHECK_TRY(node_->call(request));
    }
  }
  return {};
}

void Workbench::keep_only(const std::set<uint64_t>& cycles, uint64_t voting_cycle) {
  const auto is_over = [&](uint64_t cycle) { return cycle < voting_cycle && !cycles.contains(cycle); };
  const size_t dropped = std::erase_if(matrices_, [&](const auto& entry) { return is_over(entry.first); });
  std::erase_if(recent_, [&](const auto& entry) { return is_over(entry.first.first); });
  std::erase_if(downloads_, [&](const auto& entry) { return is_over(entry.first.first); });
  if (std::exchange(tidied_before_, voting_cycle) == voting_cycle && dropped == 0) return;

  // A folder that cannot be removed now is tried again next cycle.
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    const std::string name = entry.path().filename();
    uint64_t cycle = 0;
    std::from_chars(name.data(), name.data() + name.size(), cycle);
    if (name == std::to_string(cycle) && is_over(cycle)) std::filesystem::remove_all(entry.path(), ignored);
  }
}

}  // namespace crosscheck::workers
