#pragma once

#include "core/keys.h"
#include "workers/plan.h"
#include "workers/workbench.h"

namespace crosscheck::workers {

/// One cycle as the chain has it now, with what a service needs to act on it.
struct Scene {
  const std::string& chain_id;
  const SecretKey& key;
  const v1::GetCycleResponse& state;
  Workbench& bench;
  Plan& plan;

  const v1::Cycle& cycle() const { return state.cycle(); }
  uint64_t number() const { return cycle().number(); }
  const v1::Parameters& parameters() const { return cycle().parameters(); }
  const v1::Bid& bid(uint32_t number) const { return state.bids(static_cast<int>(number)); }
  /// While bids are being examined.
  const v1::Draw& draw() const { return *state.draws().rbegin(); }
  bool is_me(ByteView address) const { return address == key.address().view(); }
  /// How many more blocks the stage takes messages in.
  uint64_t blocks_left() const { return cycle().deadline() - std::min(cycle().deadline(), state.height()); }

  /// Null while the bid's factors cannot be had.
  Result<std::shared_ptr<const Workings>> workings(uint32_t number) const {
    return bench.workings(cycle(), bid(number).solution());
  }
};

/// A cycle whose matrix is not fixed yet: it is voting, or its stakes are being revealed.
struct EarlyScene {
  const std::string& chain_id;
  const SecretKey& key;
  const v1::Cycle& cycle;
  client::NodeApi& node;
  Plan& plan;
};

/// A role that a worker plays. What it asks for follows from the chain and the files on disk, so a restart needs no
/// recovery; whatever it keeps in memory only saves time.
class Service {
 public:
  virtual ~Service() = default;

  /// Once a block, before the cycles.
  virtual void prepare(const v1::Parameters& /*parameters*/, Plan& /*plan*/) {}
  /// Once a block for each cycle in its voting or reveal stage.
  virtual Verdict attend(const EarlyScene& /*scene*/) { return {}; }
  /// Once a block for each cycle that is past those stages and not yet over and paid.
  virtual Verdict act(const Scene& /*scene*/) { return {}; }
  /// That cycle is over.
  virtual void forget(uint64_t /*cycle*/) {}
  /// Returns once nothing is being worked out in the background.
  virtual void wait_until_idle() {}
};

/// Plans the move in each game that waits for this key and is this service's to play.
Verdict play_disputes(const Scene& scene, const std::function<bool(const v1::Dispute&)>& is_mine);

}  // namespace crosscheck::workers
