// `crosscheck analyze` on one and ten million generated votes, and then a validator's check of the files that it wrote.

#include <benchmark/benchmark.h>
#include <boost/json/parse.hpp>
#include <sys/resource.h>

#include <fstream>

#include "cli/demo/process.h"
#include "contracts/scoring/chunks.h"
#include "lab/vote_table.h"
#include "tests/support/scratch_folder.h"
#include "workers/workings.h"

namespace crosscheck {
namespace {

double seconds_of(const std::function<void()>& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

std::string content_of(const std::filesystem::path& path) {
  std::string content(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content));
  return content;
}

boost::json::object run_crosscheck(const testing::ScratchFolder& folder, std::vector<std::string> arguments) {
  const auto program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("crosscheck");
  const auto output = folder / (arguments.front() + ".json");
  arguments.emplace_back("--json");
  arguments.insert(arguments.begin(), program);
  const auto process = cli::Process::start(arguments, {.output = output, .errors = folder / "errors"}).value();
  invariant(process->wait(std::chrono::hours(1)) == 0, "crosscheck is built, and succeeds");
  return boost::json::parse(content_of(output)).as_object();
}

std::vector<int32_t> factors_in(const std::filesystem::path& npy) {
  const std::string content = content_of(npy);
  std::vector<int32_t> factors;
  for (const float factor : scoring::unpack<float>(ByteView(content).substr(content.find('\n', 10) + 1))) {
    factors.push_back(static_cast<int32_t>(factor * (1 << scoring::factor_bits)));
  }
  return factors;
}

// All that a validator computes: each chunk against the bid's roots, as it arrives, and then the three trees.
double seconds_to_validate(const workers::Workings& bid) {
  std::vector<std::pair<scoring::MatrixRoot, v1::FactorChunk>> chunks;
  for (const v1::Tree tree : {v1::TREE_U, v1::TREE_V}) {
    const SumTree& whole = bid.factor_tree(tree);
    const scoring::MatrixRoot root{whole.root(), static_cast<uint32_t>(whole.leaves()),
                                   static_cast<uint32_t>(bid.factors->width())};
    for (uint32_t index = 0; index < root.chunks(); ++index) {
      chunks.emplace_back(root, scoring::make_chunk(whole, bid.factors_of(tree), index));
    }
  }
  return seconds_of([&] {
    for (const auto& [root, chunk] : chunks) scoring::check_chunk(root, chunk).value();
    const auto own = workers::Workings::of(bid.matrix, *bid.factors).value();
    invariant(own.errors.root() == bid.errors.root(), "an honest bid stands");
  });
}

void analyze_generated_votes(benchmark::State& state) {
  const int64_t votes = state.range();
  const testing::ScratchFolder folder;
  const std::string file = folder / "input.csv";
  run_crosscheck(folder, {"generate", "viewpoints", "--votes", std::to_string(votes), "--voters",
                          std::to_string(votes / 50), "--relations", std::to_string(votes / 25), "--out", file});
  boost::json::object result;
  for ([[maybe_unused]] const auto iteration : state) {
    result = run_crosscheck(folder, {"analyze", file, "--threads", "2", "--out", folder / "out"});
  }
  for (const auto& field : result) {
    if (field.key().ends_with("_seconds")) state.counters[field.key()] = field.value().as_double();
  }
  // The most of any child so far, which is this one since the sizes ascend.
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  state.counters["peak_mib"] = static_cast<double>(usage.ru_maxrss) / 1024;

  const auto matrix = std::make_shared<const scoring::Matrix>(
      lab::to_matrix(lab::read_votes(file).value(), v1::SCORING_HELD_OUT, solver::fold_seed_of(1)).matrix);
  const auto bid = workers::Workings::of(matrix, {scoring::held_out_folds, scoring::max_rank,
                                                  factors_in(folder / "out/u.npy"), factors_in(folder / "out/v.npy")})
                       .value();
  invariant(std::abs(scoring::rsbe_as_number(bid.rsbe().value()) - result.at("rsbe").as_double()) < 1e-6,
            "the files give the reported RSBE");
  state.counters["validator_seconds"] = seconds_to_validate(bid);
}

BENCHMARK(analyze_generated_votes)
    ->Arg(1'000'000)
    ->Arg(10'000'000)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace crosscheck
