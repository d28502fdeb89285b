#include <benchmark/benchmark.h>

#include <future>
#include <random>
#include <thread>

#include "cli/demo/devnet.h"
#include "client/drafts.h"
#include "client/grpc_node.h"
#include "client/queries.h"
#include "core/address.h"
#include "core/item.h"
#include "crosscheck/v1/history.pb.h"
#include "crosscheck/v1/proofs.pb.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::cli {
namespace {

constexpr size_t voter_count = 10'000;
constexpr size_t votes_each = 100;
constexpr size_t item_count = 2000;
constexpr size_t relation_count = 100'000;

/// One node in a process of its own, which has taken a million votes through its API and goes on making blocks.
class VotedNode {
 public:
  static VotedNode& shared() {
    static VotedNode node;
    return node;
  }

  client::NodeApi& api() { return *api_; }
  std::string home() const { return devnet_->nodes().front().home.root; }
  Address voter(size_t number) const { return voters_[number % voter_count].address(); }
  std::pair<ItemId, ItemId> relation(size_t number) const {
    number %= relation_count;
    return {items_[number % item_count], items_[(number + 1 + number / item_count) % item_count]};
  }

 private:
  VotedNode() {
    DevnetPlan plan{scratch_ / "devnet", 1, node::devnet_parameters(3600).value()};
    plan.program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("crosscheck");
    while (voters_.size() < voter_count) {
      voters_.push_back(SecretKey::from_public_seed(std::to_string(voters_.size())));
      plan.accounts.emplace_back().set_address(voters_.back().address().str());
      plan.accounts.back().set_balance(Amount::tokens(100).units);
    }
    devnet_ = Devnet::start(plan).value();
    api_ = client::connect(devnet_->nodes().front().grpc).value();

    std::vector<Bytes> documents;
    while (documents.size() < item_count) {
      documents.push_back(encode_document({.title = fmt::format("Item {}", documents.size())}).value());
      items_.push_back(item_id(documents.back()));
    }
    client::send_all(*api_, client::post_drafts(voters_.front(), documents)).value();
    std::mt19937_64 random(1);
    std::vector<client::Draft> ballots;
    for (const SecretKey& key : voters_) {
      std::vector<v1::Vote> votes;
      // The stride shares no factor with the count, so a voter's relations all differ.
      for (size_t number = random() % relation_count; votes.size() < votes_each; number += 997) {
        const auto [one, other] = relation(number);
        votes.push_back(client::vote_on(one, other, static_cast<int>(random() % 3) - 1));
      }
      ballots.push_back({&key, {client::ballot_message(votes)}});
    }
    client::send_all(*api_, ballots).value();
  }

  testing::ScratchFolder scratch_;
  std::vector<SecretKey> voters_;
  std::vector<ItemId> items_;
  std::unique_ptr<Devnet> devnet_;
  std::unique_ptr<client::NodeApi> api_;
};

/// Times `action` on random numbers, one after another, and reports percentiles.
void time_each(benchmark::State& state, const std::function<bool(VotedNode&, size_t)>& action) {
  VotedNode& node = VotedNode::shared();
  std::mt19937_64 random(2);
  std::vector<double> times_ms;
  while (state.KeepRunning()) {
    const auto start = std::chrono::steady_clock::now();
    if (!action(node, random())) return state.SkipWithError("a look-up failed");
    times_ms.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times_ms);
  state.counters["p50_ms"] = times_ms[times_ms.size() / 2];
  state.counters["p99_ms"] = times_ms[times_ms.size() * 99 / 100];
}

v1::GetRelationRequest relation_request(const VotedNode& node, size_t number) {
  v1::GetRelationRequest request;
  request.set_item_a(node.relation(number).first.str());
  request.set_item_b(node.relation(number).second.str());
  return request;
}

void relation_look_up(benchmark::State& state) {
  time_each(state,
            [](VotedNode& node, size_t number) { return node.api().call(relation_request(node, number)).has_value(); });
}

void account_look_up(benchmark::State& state) {
  time_each(state, [](VotedNode& node, size_t number) {
    return client::account_of(node.api(), node.voter(number)).value().votes_this_cycle() == votes_each;
  });
}

void relation_proof(benchmark::State& state) {
  time_each(state, [](VotedNode& node, size_t number) {
    v1::ProveRequest request;
    *request.mutable_relation() = relation_request(node, number);
    return node.api().call(request).has_value();
  });
}

/// From the start of the process to its end. {0} and {1} stand for the items of a random relation, and {2} for a voter.
void whole_command(benchmark::State& state, const std::string& words) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("crosscheck");
  time_each(state, [&](VotedNode& node, size_t number) {
    const auto [one, other] = node.relation(number);
    const std::string arguments =
        fmt::format(fmt::runtime(words), to_text(one), to_text(other), to_text(node.voter(number)));
    // NOLINTNEXTLINE(concurrency-mt-unsafe): one thread runs commands
    return std::system(
               fmt::format("CROSSCHECK_HOME='{}' exec '{}' {} >/dev/null", node.home(), program, arguments).c_str()) ==
           0;
  });
}

/// The time between blocks, while this many streams of old blocks are stalled.
void block_interval(benchmark::State& state) {
  VotedNode& node = VotedNode::shared();
  v1::StreamBlocksRequest request;
  request.set_first_height(1);
  std::promise<void> ended;
  const std::shared_future<void> end = ended.get_future();
  std::vector<std::jthread> stalled;
  while (std::ssize(stalled) < state.range(0)) {
    stalled.emplace_back([&node, &request, end] {
      std::ignore = node.api().follow(request, [&end](const auto& /*block*/) {
        end.wait();
        return false;
      });
    });
  }
  Height height{client::wait_for_height(node.api(), {0}).value().height()};
  time_each(state, [&](VotedNode& /*node*/, size_t /*number*/) {
    height = height + 1;
    return client::wait_for_height(node.api(), height).has_value();
  });
  ended.set_value();
}

BENCHMARK(relation_look_up)->Iterations(20'000)->UseRealTime();
BENCHMARK(account_look_up)->Iterations(20'000)->UseRealTime();
BENCHMARK(relation_proof)->Iterations(5000)->UseRealTime();
BENCHMARK_CAPTURE(whole_command, version, "--version")->Iterations(100)->UseRealTime();
BENCHMARK_CAPTURE(whole_command, relation, "relation {0} {1}")->Iterations(100)->UseRealTime();
BENCHMARK_CAPTURE(whole_command, balance, "balance {2}")->Iterations(100)->UseRealTime();
BENCHMARK_CAPTURE(whole_command, verified, "relation {0} {1} --verify")->Iterations(20)->UseRealTime();
BENCHMARK(block_interval)->Arg(0)->Arg(100)->Iterations(50)->UseRealTime();

}  // namespace
}  // namespace crosscheck::cli
