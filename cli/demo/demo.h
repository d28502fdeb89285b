#pragma once

#include <thread>

#include "cli/demo/cheats.h"
#include "cli/demo/crowd.h"
#include "cli/demo/devnet.h"

namespace crosscheck::cli {

struct DemoPlan {
  std::filesystem::path folder;
  uint32_t nodes = 4;
  v1::Scoring scoring = v1::SCORING_HELD_OUT;
  std::set<Cheat> cheats;
  /// Called last, just before the devnet starts.
  std::function<void(DevnetPlan&)> adjust_network;
};

/// An operator or a cheat.
struct DemoParty {
  std::string name;
  bool honest = true;
  Amount before;
  Amount after;
};

/// The party's name, or else the address in short.
std::string party_name(const std::map<Bytes, DemoParty>& parties, std::string_view address);

/// What the chain showed at the end.
struct DemoOutcome {
  v1::GetCycleResponse state;
  std::vector<v1::Row> rows;
  /// Each node's state root at one height.
  uint64_t height = 0;
  std::vector<Bytes> state_roots;
  /// Found by adding up every account, apart from the chain's own audit.
  bool supply_balanced = false;
  /// By address.
  std::map<Bytes, DemoParty> parties;
};

/// A devnet that a crowd takes through its first cycle by real transactions. It stops when this is destroyed.
class Demo {
 public:
  static Result<std::unique_ptr<Demo>> start(const DemoPlan& plan, const Crowd& crowd, const std::stop_token& stop);
  ~Demo();

  /// Tells of each stage on standard error as it passes.
  Result<DemoOutcome> run();
  const Devnet& devnet() const { return *devnet_; }

 private:
  Demo(const Crowd& crowd, std::stop_token stop) : crowd_(&crowd), stop_(std::move(stop)) {}

  void adjust_genesis(v1::Genesis& genesis);
  void start_cheats(const std::filesystem::path& folder);
  Verdict send_to_all_nodes(std::span<const client::Draft> drafts);
  Verdict wait_everywhere(Height height);
  Result<DemoOutcome> take_through_cycle();
  Verdict vote_and_stake();
  Result<v1::GetCycleResponse> follow_cycle();
  Verdict count_holdings(DemoOutcome& outcome);
  Verdict compare_nodes(DemoOutcome& outcome);

  const Crowd* crowd_;
  std::stop_token stop_;
  std::map<Cheat, SecretKey> cheats_;
  /// The false claimant needs a row to claim.
  Crowd extras_;
  v1::Genesis genesis_;
  std::map<Bytes, DemoParty> parties_;
  std::unique_ptr<Devnet> devnet_;
  std::vector<std::unique_ptr<client::NodeApi>> nodes_;
  std::vector<std::jthread> cheat_threads_;
};

}  // namespace crosscheck::cli
