#include <fmt/format.h>

#include <csignal>
#include <fstream>
#include <future>
#include <random>
#include <thread>

#include "cli/demo/devnet.h"
#include "client/grpc_node.h"
#include "client/sending.h"
#include "tests/soak/arguments.h"

namespace crosscheck::soak {
namespace {

using namespace std::chrono_literals;

constexpr size_t node_count = 4;
constexpr int payments_per_batch = 50;

template <class Value>
Value or_throw(Result<Value> result) {
  if (!result) throw std::runtime_error(result.error().detail);
  return std::move(*result);
}

/// The height that a node named for each transaction that it called final.
using Acknowledged = std::map<Bytes, uint64_t>;

const SecretKey& payer() {
  static const SecretKey key = SecretKey::from_public_seed("payer");
  return key;
}

Acknowledged keep_paying(client::NodeApi& node, const std::stop_token& stop) {
  v1::Message payment;
  payment.mutable_send()->set_recipient(SecretKey::from_public_seed("payee").address().str());
  payment.mutable_send()->set_amount(1);
  Acknowledged acknowledged;
  while (!stop.stop_requested()) {
    const auto chain = node.call(v1::GetChainRequest());
    if (!chain) continue;
    const client::Terms terms = client::Terms::of(*chain);
    v1::SubmitRequest request;
    request.set_wait_ms(2000);
    while (request.transactions_size() < payments_per_batch)
      *request.add_transactions() = terms.sign(payer(), {payment});
    const v1::SubmitResponse response = node.call(request).value_or(v1::SubmitResponse());
    for (const v1::Submission& submission : response.submissions()) {
      if (submission.has_receipt()) acknowledged.emplace(submission.id(), submission.height());
    }
  }
  return acknowledged;
}

/// Four real nodes that are killed and started again.
class Ordeal {
 public:
  explicit Ordeal(const std::filesystem::path& folder) {
    cli::DevnetPlan plan{folder, node_count, or_throw(node::preset("devnet"))};
    v1::GenesisAccount& account = plan.accounts.emplace_back();
    account.set_address(payer().address().str());
    account.set_balance(Amount::tokens(1'000'000).units);
    plan.adjust_config = [](size_t /*index*/, node::Config& config) { config.services = {}; };
    plan.program = CROSSCHECK_PROGRAM;
    devnet_ = or_throw(cli::Devnet::start(plan));
    for (const cli::DevnetNode& node : devnet_->nodes()) apis_.push_back(or_throw(client::connect(node.grpc)));
  }

  Acknowledged kill_under_load(uint64_t kills) {
    std::vector<std::future<Acknowledged>> loads;
    std::vector<std::jthread> threads;
    for (const auto& api : apis_) {
      std::packaged_task<Acknowledged(std::stop_token)> load(std::bind_front(keep_paying, std::ref(*api)));
      loads.push_back(load.get_future());
      threads.emplace_back(std::move(load));
    }
    while (kills > 0) kills -= strike(kills);
    threads.clear();
    Acknowledged all;
    for (auto& load : loads) all.merge(load.get());
    return all;
  }

  /// Gives the height at which the nodes were compared.
  uint64_t audit(const Acknowledged& acknowledged) {
    if (acknowledged.empty()) throw std::runtime_error("no transaction became final, so nothing was tested");
    const uint64_t end = await_new_blocks();
    Acknowledged on_chain;
    v1::GetBlockRequest request;
    for (request.set_height(1); request.height() <= end; request.set_height(request.height() + 1)) {
      const v1::GetBlockResponse block = or_throw(apis_.front()->call(request));
      for (const auto& api : apis_) {
        if (or_throw(api->call(request)).SerializeAsString() == block.SerializeAsString()) continue;
        throw std::runtime_error(fmt::format("the nodes differ on block {} or its state root", request.height()));
      }
      for (const Bytes& id : block.transaction_ids()) {
        if (!on_chain.emplace(id, request.height()).second) throw std::runtime_error("a transaction is in two blocks");
      }
    }
    if (!std::ranges::includes(on_chain, acknowledged)) throw std::runtime_error("an acknowledged transaction is lost");
    audit_logs();
    return end;
  }

 private:
  /// Kills one node, or several at once, and says how many.
  uint64_t strike(uint64_t most) {
    pause_up_to(400ms);
    std::array<size_t, node_count> order{0, 1, 2, 3};
    std::ranges::shuffle(order, random_);
    const auto victims = std::span(order).first(std::min(most, random_() % 3 == 0 ? 1 + random_() % node_count : 1));
    for (const size_t index : victims) {
      check_running(index);
      process(index).signal(SIGKILL);
    }
    pause_up_to(200ms);
    for (const size_t index : victims) {
      const cli::DevnetNode& node = devnet_->nodes()[index];
      if (!process(index).wait(1min)) throw std::runtime_error("a killed node has not ended");
      restarted_.at(index) = or_throw(cli::Process::start({CROSSCHECK_PROGRAM, "node", "--home", node.home.root},
                                                          {node.log_file(), node.log_file()}));
    }
    // Otherwise the next strike may find a node in the middle of its recovery.
    if (random_() % 3 != 0) await_new_blocks();
    return victims.size();
  }

  void pause_up_to(std::chrono::microseconds most) {
    std::this_thread::sleep_for(std::chrono::microseconds(random_() % most.count()));
  }

  cli::Process& process(size_t index) {
    return restarted_.at(index) ? *restarted_.at(index) : *devnet_->nodes()[index].process;
  }

  void check_running(size_t index) {
    if (process(index).wait()) throw std::runtime_error(fmt::format("node {} has ended by itself", index));
  }

  uint64_t await_height(size_t index, uint64_t height) {
    v1::GetStatusRequest request;
    request.set_min_height(height);
    request.set_wait_ms(500);
    for (const auto deadline = std::chrono::steady_clock::now() + 1min; std::chrono::steady_clock::now() < deadline;) {
      check_running(index);
      if (const auto status = apis_[index]->call(request); status && status->height() >= height)
        return status->height();
    }
    throw std::runtime_error(fmt::format("node {} has not reached height {} in a minute", index, height));
  }

  /// Until every node has a block that none had before. Gives its height.
  uint64_t await_new_blocks() {
    uint64_t goal = 0;
    for (size_t index = 0; index < node_count; ++index) goal = std::max(goal, await_height(index, 0) + 1);
    for (size_t index = 0; index < node_count; ++index) await_height(index, goal);
    return goal;
  }

  /// A node logs each double signature that it sees, and each time that it needs a repair before it will sign.
  void audit_logs() const {
    for (const cli::DevnetNode& node : devnet_->nodes()) {
      std::ifstream log(node.log_file());
      for (std::string line; std::getline(log, line);) {
        if (line.contains("signed twice") || line.contains("signs nothing") || line.contains("must stop")) {
          throw std::runtime_error(fmt::format("{} says: {}", node.log_file().string(), line));
        }
      }
    }
  }

  std::mt19937_64 random_{std::random_device()()};
  std::unique_ptr<cli::Devnet> devnet_;
  std::array<std::unique_ptr<cli::Process>, node_count> restarted_;
  std::vector<std::unique_ptr<client::NodeApi>> apis_;
};

}  // namespace
}  // namespace crosscheck::soak

int main(int count, char** words) {
  using namespace crosscheck::soak;
  const auto kills = count == 3 ? whole_argument(words[2]) : std::nullopt;
  if (!kills) {
    fmt::print(stderr, "Usage: kill_nodes NEW_FOLDER KILLS\n");
    return 2;
  }
  try {
    Ordeal ordeal(words[1]);
    const Acknowledged acknowledged = ordeal.kill_under_load(*kills);
    fmt::print("{} kills pass: all {} acknowledged transactions kept, and {} blocks and state roots alike on 4 nodes\n",
               *kills, acknowledged.size(), ordeal.audit(acknowledged));
    return 0;
  } catch (const std::exception& failure) {
    fmt::print("fails: {}; the homes and logs are in {}\n", failure.what(), words[1]);
    return 1;
  }
}
