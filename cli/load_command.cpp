#include <atomic>
#include <cmath>
#include <thread>

#include "cli/commands.h"
#include "cli/demo/devnet.h"
#include "cli/founding.h"
#include "cli/load/firing.h"
#include "cli/load/workload.h"
#include "client/drafts.h"
#include "client/grpc_node.h"
#include "client/queries.h"
#include "client/wallet.h"
#include "contracts/admission.h"

namespace crosscheck::cli {
namespace {

using Nodes = std::vector<std::unique_ptr<client::NodeApi>>;
using Seconds = std::chrono::duration<double>;

constexpr size_t lanes_per_node = 8;
/// These bound the memory that signed transactions take, to about 600 MB.
constexpr uint64_t max_round_ballots = 1'500'000;
constexpr uint64_t max_round_votes = 6'000'000;

struct LoadOptions {
  std::filesystem::path devnet;
  uint32_t seconds = 30;
  uint32_t votes_per_transaction = 1;
  std::optional<uint32_t> window;
};

unsigned core_count() { return std::max(1U, std::thread::hardware_concurrency()); }

/// Transactions are signed ahead and live only so long, so a long test goes in rounds. The clock stands still between
/// them, while the next is funded and signed.
class LoadRun {
 public:
  LoadRun(const LoadOptions& options, Nodes nodes, const SecretKey& funder)
      : options_(options), nodes_(std::move(nodes)), funder_(funder), workload_(options.votes_per_transaction) {}

  Result<Report> run() {
    progress("Posting {}", counted(workload_.documents().size(), "item"));
    CROSSCHECK_TRY(client::send_all(*nodes_.front(), client::post_drafts(funder_, workload_.documents())));
    // What is left of the last second is not worth a round.
    while (tally_.elapsed().count() < options_.seconds - 0.5) {
      const uint64_t before = tally_.succeeded();
      CROSSCHECK_TRY(run_round(Seconds(options_.seconds) - tally_.elapsed()));
      if (tally_.succeeded() == before)
        return reject(Code::unavailable, "no vote went through: {}", tally_.first_loss());
    }
    return report();
  }

 private:
  size_t lanes() const { return nodes_.size() * lanes_per_node; }

  uint64_t batch_size() const {
    constexpr uint32_t votes_in_flight = 40'000;
    const uint32_t window = options_.window.value_or(std::min(4000U, votes_in_flight / options_.votes_per_transaction));
    return std::clamp<uint64_t>(window / lanes(), 1, std::min(2000U, votes_in_flight / options_.votes_per_transaction));
  }

  /// More than the nodes can take in that time, since each of them checks every signature on these same cores.
  uint64_t ballots_for(Seconds time) const {
    const double ceiling = rates_.verify * core_count() / static_cast<double>(nodes_.size()) * time.count();
    return std::min({static_cast<uint64_t>(ceiling), max_round_ballots,
                     max_round_votes / options_.votes_per_transaction, workload_.max_ballots() - signed_});
  }

  std::vector<v1::SubmitRequest> sign_batches(uint64_t ballots, const client::Terms& terms) {
    const uint64_t size = batch_size();
    std::vector<v1::SubmitRequest> batches(ballots / size);
    std::atomic<size_t> next = 0;
    const auto sign = [&] {
      for (size_t batch = next++; batch < batches.size(); batch = next++) {
        for (uint64_t index = batch * size; index < (batch + 1) * size; ++index) {
          *batches[batch].add_transactions() = workload_.sign_ballot(signed_ + index, terms);
        }
      }
    };
    std::vector<std::jthread> signers(core_count());
    for (std::jthread& signer : signers) signer = std::jthread(sign);
    signers.clear();
    signed_ += ballots;
    return batches;
  }

  Verdict run_round(Seconds time) {
    client::NodeApi& first = *nodes_.front();
    const uint64_t ballots = ballots_for(time);
    auto chain = first.call(v1::GetChainRequest());
    CROSSCHECK_TRY(chain);
    progress("Funding {} and signing {}", counted(Workload::accounts, "account"), counted(ballots, "transaction"));
    const Amount cost = workload_.cost_per_account(chain->parameters(), ballots);
    const auto funded = client::send_all(first, client::payment_drafts(funder_, workload_.addresses(), cost));
    CROSSCHECK_TRY(funded);

    // The lifetime is counted from where the chain should be once all is signed.
    const double signing_ms = 1000.0 * static_cast<double>(ballots) / (rates_.sign * core_count());
    const Height start = funded->height + static_cast<uint64_t>(signing_ms / chain->parameters().block_interval_ms());
    chain->set_height(start.value);
    const client::Terms terms = client::Terms::of(*chain);
    auto batches = sign_batches(ballots, terms);
    for (const auto& node : nodes_) CROSSCHECK_TRY(client::wait_for_height(*node, start));

    progress("Voting for {}", duration_text(std::chrono::round<std::chrono::milliseconds>(time)));
    const Height last_height{terms.expiry.value - chain->parameters().transaction_lifetime() / 10};
    fire(nodes_, batches, {lanes(), time, last_height}, tally_);
    ++rounds_;
    return {};
  }

  Report report() const {
    const double rate = static_cast<double>(tally_.succeeded()) / tally_.elapsed().count();
    const int64_t transactions = std::llround(rate);
    const int64_t votes = std::llround(rate * options_.votes_per_transaction);
    const int64_t median_ms = std::llround(tally_.latency_ms(0.5));
    const int64_t slowest_ms = std::llround(tally_.latency_ms(0.99));
    const int64_t verified = std::llround(rates_.verify);
    if (tally_.lost() > 0) progress("The first loss: {}", tally_.first_loss());
    return {
        {{"tx_per_second", transactions},
         {"votes_per_second", votes},
         {"latency_p50_ms", median_ms},
         {"latency_p99_ms", slowest_ms},
         {"lost", tally_.lost()},
         {"verify_per_second", verified},
         {"transactions", tally_.succeeded()},
         {"seconds", tally_.elapsed().count()},
         {"rounds", rounds_},
         {"nodes", nodes_.size()}},
        table({{"Final", fmt::format("{} ({}) a second", counted(transactions, "transaction"), counted(votes, "vote"))},
               {"Latency", fmt::format("{} ms at the median, {} ms at the 99th percentile", median_ms, slowest_ms)},
               {"Lost", counted(tally_.lost(), "transaction")},
               {"One core", fmt::format("checks {} a second", counted(verified, "signature"))}})};
  }

  LoadOptions options_;
  Nodes nodes_;
  SecretKey funder_;
  Workload workload_;
  SignatureRates rates_ = SignatureRates::measure();
  uint64_t signed_ = 0;
  uint32_t rounds_ = 0;
  LoadTally tally_;
};

Result<Report> run_load(const LoadOptions& options) {
  const auto homes = Devnet::read(options.devnet);
  CROSSCHECK_TRY(homes);
  Nodes nodes;
  for (const DevnetNode& home : *homes) {
    auto node = client::connect(home.grpc);
    CROSSCHECK_TRY(node);
    if ((*node)->call(v1::GetStatusRequest())) nodes.push_back(std::move(*node));
  }
  if (nodes.empty()) {
    return reject(Code::unavailable, "no devnet runs in {0}: start one with `crosscheck devnet --dir {0}`",
                  options.devnet.string());
  }
  if (nodes.size() < homes->size()) progress("Only {} of the {} nodes answer", nodes.size(), homes->size());
  const auto funder = client::Wallet(homes->front().home.keys_folder()).unlock(dev_key_name);
  CROSSCHECK_TRY(funder);
  return LoadRun(options, std::move(nodes), *funder).run();
}

}  // namespace

void add_load_command(Command program) {
  auto command = program.add({"load", "Measure how many votes a running devnet makes final in a second",
                              "crosscheck load --devnet devnet --seconds 30 --votes-per-tx 20"});
  auto& options = command.keep<LoadOptions>();
  command.option("--devnet", options.devnet, "The devnet's folder").required();
  command.number("--seconds", options.seconds, "How long to vote", 1, 3600);
  command.number("--votes-per-tx", options.votes_per_transaction, "The votes in each ballot", 1,
                 contracts::max_ballot_votes);
  command.number("--window", options.window,
                 "The most transactions on their way at once; by default 4,000, or fewer "
                 "for large ballots",
                 128, 100'000);
  command.run([&options] { return run_load(options); });
}

}  // namespace crosscheck::cli
