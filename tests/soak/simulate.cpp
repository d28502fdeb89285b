#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "tests/soak/arguments.h"
#include "tests/soak/storm.h"

namespace crosscheck::soak {
namespace {

/// A broken invariant aborts, and the seed must not be lost with the process.
std::string last_words;

void say_last_words(int /*signal*/) { std::ignore = write(STDOUT_FILENO, last_words.data(), last_words.size()); }

int simulate(uint64_t first, uint64_t count) {
  std::ignore = std::signal(SIGABRT, say_last_words);
  StormReport total;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    last_words = fmt::format("seed {} fails: the program aborted\n", seed);
    try {
      const StormReport report = run_storm(seed);
      if (seed == first && run_storm(seed).history != report.history) throw std::logic_error("its history varies");
      total.producers = std::max(total.producers, report.producers);
      total.blocks += report.blocks;
      total.late_blocks += report.late_blocks;
      total.producer_changes += report.producer_changes;
      total.crashes += report.crashes;
      total.equivocations += report.equivocations;
      total.history = Hasher().add(total.history).add(report.history).finish();
    } catch (const std::exception& failure) {
      fmt::print("seed {} fails: {}\n", seed, failure.what());
      return 1;
    }
  }
  fmt::print("seeds {} to {} pass: up to {} producers, {} blocks ({} after round 0), {} crashes, {} equivocations; ",
             first, first + count - 1, total.producers, total.blocks, total.late_blocks, total.crashes,
             total.equivocations);
  fmt::print("{} changes of producers; history {}\n", total.producer_changes, total.history.hex().substr(0, 16));
  return 0;
}

}  // namespace
}  // namespace crosscheck::soak

int main(int count, char** words) {
  using namespace crosscheck::soak;
  const auto first = count == 3 ? whole_argument(words[1]) : std::nullopt;
  const auto seeds = count == 3 ? whole_argument(words[2]) : std::nullopt;
  if (first && seeds > 0U) return simulate(*first, *seeds);
  fmt::print(stderr, "Usage: simulate FIRST_SEED COUNT\n");
  return 2;
}
