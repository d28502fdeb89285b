#include "contracts/producers/governance.h"

#include <algorithm>

#include "core/block.h"

namespace crosscheck::contracts {
namespace {

using Backing = v1::Governance::Backing;

bool is_same_motion(const v1::Motion& one, const v1::Motion& other) {
  return one.SerializeAsString() == other.SerializeAsString();
}

void enact(const v1::Motion& motion, v1::Governance& governance, Call& call) {
  governance.set_passed(governance.passed() + 1);
  governance.clear_backings();
  if (motion.has_upgrade()) {
    *governance.mutable_upgrade() = motion.upgrade();
    return;
  }
  governance.set_old_lifetime(longest_lifetime(call.state));
  governance.set_old_lifetime_until((call.height + governance.old_lifetime()).value);
  // The running block keeps the parameters that it began with.
  v1::Chain chain = tables::chain.get(call.state);
  *chain.mutable_parameters() = motion.parameters();
  tables::chain.put(call.state, chain);
}

}  // namespace

Verdict apply(const v1::Govern& govern, Call& call) {
  const v1::Producers set = tables::producers.get(call.state);
  const auto produces = [&](ByteView account) {
    return std::ranges::count(set.producers(), account, &v1::Producer::account) > 0;
  };
  if (!produces(call.sender.view())) return reject(Code::not_allowed, "only a current producer's account can govern");
  v1::Governance governance = tables::governance.get(call.state);
  if (govern.passed() != governance.passed()) {
    return reject(Code::too_late, "this was written after {} motions had passed, and {} have: look again",
                  govern.passed(), governance.passed());
  }
  const v1::Motion& motion = govern.motion();
  if (const Height height{motion.upgrade().height()}; height != Height{0} && height <= call.height) {
    return reject(Code::too_late, "an upgrade's height must be after {}", call.height.value);
  }

  v1::Motion before;
  for (Backing& backing : std::exchange(*governance.mutable_backings(), {})) {
    if (backing.account() == call.sender.view()) {
      before = backing.motion();
    } else if (produces(backing.account())) {
      *governance.add_backings() = std::move(backing);
    }
  }
  if (govern.has_motion()) {
    Backing& backing = *governance.add_backings();
    backing.set_account(call.sender.str());
    *backing.mutable_motion() = motion;
  }

  // All the bonds together are at most 2^62, so these products fit.
  uint64_t total = 0;
  for (const v1::Producer& producer : set.producers()) total += producer.power();
  if (power_behind(motion, governance, set.producers()) * 3 > total * 2) {
    enact(motion, governance, call);
  } else if (is_same_motion(before, motion)) {
    return reject(Code::already_done, "this account backs {} already", govern.has_motion() ? "that" : "no motion");
  }
  tables::governance.put(call.state, governance);
  return {};
}

uint64_t power_behind(const v1::Motion& motion, const v1::Governance& governance,
                      const google::protobuf::RepeatedPtrField<v1::Producer>& producers) {
  uint64_t power = 0;
  for (const Backing& backing : governance.backings()) {
    const auto producer = std::ranges::find(producers, backing.account(), &v1::Producer::account);
    if (producer != producers.end() && is_same_motion(backing.motion(), motion)) power += producer->power();
  }
  return power;
}

uint32_t longest_lifetime(const StateReader& state) {
  const uint32_t lifetime = tables::chain.get(state).parameters().transaction_lifetime();
  const v1::Governance governance = tables::governance.get(state);
  const bool lingers = tables::progress.get(state).height() < governance.old_lifetime_until();
  return lingers ? std::max(lifetime, governance.old_lifetime()) : lifetime;
}

std::optional<Error> upgrade_halt(const StateReader& state) {
  const v1::Upgrade upgrade = tables::governance.get(state).upgrade();
  if (upgrade.protocol_version() <= protocol_version || tables::progress.get(state).height() < upgrade.height()) {
    return std::nullopt;
  }
  return Error{Code::not_allowed,
               fmt::format("the chain has halted at height {} for an upgrade: run a release that speaks protocol "
                           "version {}, as this one speaks {}",
                           upgrade.height(), upgrade.protocol_version(), protocol_version)};
}

}  // namespace crosscheck::contracts
