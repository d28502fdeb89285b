#include "tests/soak/storm.h"

#include "contracts/producers/roster.h"
#include "tests/soak/cast.h"

namespace crosscheck::soak {
namespace {

using namespace std::chrono_literals;
using consensus::Step;
using node::Breach;

constexpr int spells_per_storm = 14;
constexpr uint64_t blocks_after_healing = 3;
/// Far beyond what timeouts need to outgrow the rounds that a storm can reach.
constexpr p2p::Time healing_limit = 120s;

/// A storm is a series of spells. Each has its own weather, and begins with some crashes, restarts and payments.
class Storm {
 public:
  explicit Storm(uint64_t seed)
      : cast_(seed),
        cluster_(seed, cast_.genesis, cast_.roles,
                 [this](size_t one, size_t other) { return cast_.links.contains(std::minmax(one, other)); }),
        deafness_(cluster_.size()) {
    for (size_t member = 0; member < cluster_.size(); ++member) {
      const auto key = cast_.roles[member].key.value();
      twin_keys_.push_back(cast_.is_twin(member) ? std::optional(node::producer_key(key).address()) : std::nullopt);
    }
    cluster_.filter = [this](size_t /*from*/, size_t to, v1::PeerMessage& message) { return censor(to, message); };
  }

  StormReport run() {
    set_clocks();
    for (int spell = 0; spell < spells_per_storm; ++spell) {
      change_weather();
      change_deafness();
      crash_and_restart();
      if (chance(15)) set_clocks();
      if (chance(50)) pay(cluster_.below(cluster_.size()));
      if (cast_.producers_change && chance(40)) change_bond(cast_.honest[cluster_.below(cast_.honest.size())]);
      cluster_.run_for(20ms + cluster_.timeline.up_to(chance(30) ? 1500ms : 400ms));
    }
    heal();
    demand_progress();

    report_.producers = cast_.producers;
    report_.blocks = cluster_.height();
    for (const node::CommittedBlock& committed : cluster_[cast_.honest.front()].store.blocks) {
      const v1::Header& header = committed.block.header;
      report_.late_blocks += committed.certificate.round() > 0 ? 1 : 0;
      report_.producer_changes += header.producers_hash() != header.next_producers_hash() ? 1 : 0;
    }
    report_.history = cluster_.history();
    return report_;
  }

 private:
  bool chance(unsigned percent) { return cluster_.timeline.chance(percent); }

  void change_weather() {
    p2p::sim::Weather& weather = cluster_.mesh.weather = {};
    if (chance(35)) weather.loss_percent = cluster_.below(50);
    if (chance(35)) weather.max_delay += cluster_.timeline.up_to(300ms);
    weather.reorders = chance(25);
    if (chance(25)) {
      const uint64_t sides = 2 + cluster_.below(2);
      while (weather.sides.size() < cluster_.size()) weather.sides.push_back(cluster_.below(sides));
    }
    if (chance(15)) reconnect(*std::next(cast_.links.begin(), static_cast<int>(cluster_.below(cast_.links.size()))));
  }

  void reconnect(std::pair<size_t, size_t> ends) {
    if (const auto link = cluster_.mesh.link_between(ends.first, ends.second)) {
      cluster_.mesh.cut(*link);
      cluster_.mesh.link(ends.first, ends.second);
    }
  }

  /// Random loss seldom leaves some producers locked and others not, which is where Tendermint is subtle. So members
  /// also miss chosen steps of the present round, often for long enough to leave it without them.
  void change_deafness() {
    if (chance(40)) return;
    const bool calm = chance(40);
    const auto percent = static_cast<unsigned>(20 + cluster_.below(60));
    const std::optional<uint32_t> round = chance(70) ? std::optional<uint32_t>(chance(70) ? 0 : 1) : std::nullopt;
    for (std::optional<Deafness>& deafness : deafness_) {
      deafness.reset();
      if (!calm && chance(percent)) deafness = {static_cast<Step>(cluster_.below(3)), round, chance(50)};
    }
  }

  bool censor(size_t to, v1::PeerMessage& message) {
    if (!message.has_update()) return true;
    auto& statements = *message.mutable_update()->mutable_statements();
    const auto is_withheld = [&](const v1::SignedStatement& wire) {
      count_equivocation(wire);
      // A signer that saw its twin's work would stop.
      if (twin_keys_[to] && cluster_.referee().is_by(wire, *twin_keys_[to])) return true;
      return deafness_[to] && deafness_[to]->covers(wire);
    };
    statements.erase(std::remove_if(statements.begin(), statements.end(), is_withheld), statements.end());
    return true;
  }

  void count_equivocation(const v1::SignedStatement& wire) {
    if (cluster_.size() == cast_.producers) return;
    auto& values = values_signed_[{wire.height(), wire.round(), wire.step(), wire.producer()}];
    if (values.insert(wire.block_hash()).second && values.size() > 1) ++report_.equivocations;
  }

  void crash_and_restart() {
    const bool blackout = chance(10);
    const auto crash_percent = static_cast<unsigned>(chance(30) ? 25 : 0);
    for (size_t member = 0; member < cluster_.size(); ++member) {
      if (blackout) cluster_.cut_power(member);
      if (!cluster_[member].replica || !chance(crash_percent)) continue;
      if (chance(70)) {
        cluster_[member].syncs_before_crash = cluster_.below(8);
      } else {
        cluster_.crash(member);
      }
    }
    for (size_t member = 0; member < cluster_.size(); ++member) {
      if (chance(80)) revive(member);
    }
  }

  void revive(size_t number) {
    node::Cluster::Member& member = cluster_[number];
    if (twin_keys_[number] && member.signer->halted()) {
      // It has found its twin's signature in a certificate, and forgets its own past to go on.
      cluster_.crash(number);
      member.signing_record.contents = member.signing_record.synced = Bytes();
    }
    if (member.replica) return;
    ++report_.crashes;
    if (chance(50)) cluster_.cut_power(number);
    cluster_.start(number);
  }

  /// One clock may be an hour out. If a quorum's were, the chain's time would follow them, as it is meant to.
  void set_clocks() {
    const int64_t spread_ms = chance(25) ? 1000 : 40;
    for (size_t member = 0; member < cluster_.size(); ++member) {
      cluster_[member].clock_skew_ms = static_cast<int64_t>(cluster_.below(2 * spread_ms)) - spread_ms;
    }
    if (chance(20)) cluster_[cast_.honest.back()].clock_skew_ms = chance(50) ? 3'600'000 : -3'600'000;
  }

  v1::Transaction next_payment() {
    ++payments_;
    return node::sign_payment({.user = payments_ % 8, .nonce = payments_, .expiry = cluster_.height() + 150});
  }

  void pay(size_t member) {
    if (const auto& replica = cluster_[member].replica) {
      replica->submit({next_payment(), next_payment()}, [](const auto& /*results*/) {});
    }
  }

  /// The honest leave only where all are honest, so that the rest never hold a third of the power.
  void change_bond(size_t member) {
    const auto& replica = cluster_[member].replica;
    if (!replica) return;
    const SecretKey key = node::producer_key(cast_.roles[member].key.value());
    v1::TransactionBody body;
    if (cast_.all_honest && chance(40)) {
      body.add_messages()->mutable_unbond()->set_role(v1::ROLE_PRODUCER);
    } else {
      const Amount target = Amount{cast_.genesis.parameters().producer_bond()} * (1 + cluster_.below(4));
      *body.add_messages() = contracts::bond_producer_message(key, node::test_chain_id, key.address(), target);
    }
    body.set_fee(node::test_fee);
    body.set_nonce(++payments_);
    body.set_expiry_height(cluster_.height() + 150);
    replica->submit({sign_transaction(body, key, node::test_chain_id)}, [](const auto& /*results*/) {});
  }

  /// Links are left as they are, so that no reconnection hides a message that is never sent again.
  void heal() {
    cluster_.mesh.weather = {};
    std::ranges::fill(deafness_, std::nullopt);
    for (size_t member = 0; member < cluster_.size(); ++member) {
      cluster_[member].syncs_before_crash.reset();
      cluster_[member].clock_skew_ms %= 40;
      // The honest must manage alone, whether the rest fall silent or go on.
      if (std::ranges::count(cast_.honest, member) > 0 || chance(50)) {
        revive(member);
      } else {
        cluster_.crash(member);
      }
    }
  }

  void demand(std::string_view goal, const std::function<bool(node::Cluster::Member&)>& is_met) {
    const auto by_all = [&] {
      return std::ranges::all_of(cast_.honest, [&](size_t member) { return is_met(cluster_[member]); });
    };
    if (!cluster_.run_until(by_all, healing_limit)) {
      throw Breach(fmt::format("a stall at height {}: no {} after healing", cluster_.height() + 1, goal));
    }
  }

  void demand_progress() {
    const uint64_t goal = cluster_.height() + blocks_after_healing;
    demand("new blocks", [&](auto& member) { return member.store.height().value >= goal; });

    const auto [id, verdict] = cluster_.submit(cast_.honest[cluster_.below(cast_.honest.size())], next_payment());
    if (!verdict) throw Breach("a good payment was refused: " + verdict.error().detail);
    demand("block with the payment", [&](auto& member) {
      return member.store.height().value >= cluster_.referee().height_of(id).value_or(UINT64_MAX);
    });

    for (const size_t member : cast_.honest) {
      if (const auto& halt = cluster_[member].signer->halted()) throw Breach("a repair by hand: " + halt->detail);
    }
    if (!cluster_.disconnections.empty()) throw Breach("a peer was blamed: " + cluster_.disconnections.front());
  }

  struct Deafness {
    Step step;
    /// Nothing for every round.
    std::optional<uint32_t> round;
    /// It misses the votes of only half the producers.
    bool partial = false;

    bool covers(const v1::SignedStatement& wire) const {
      return static_cast<Step>(wire.step()) == step && round.value_or(wire.round()) == wire.round() &&
             (!partial || (wire.producer() + wire.height()) % 2 == 0);
    }
  };

  Cast cast_;
  node::Cluster cluster_;
  /// Both by member.
  std::vector<std::optional<Deafness>> deafness_;
  std::vector<std::optional<Address>> twin_keys_;
  std::map<std::tuple<uint64_t, uint32_t, uint32_t, uint32_t>, std::set<Bytes>> values_signed_;
  uint64_t payments_ = 0;
  StormReport report_;
};

}  // namespace

StormReport run_storm(uint64_t seed) { return Storm(seed).run(); }

}  // namespace crosscheck::soak
