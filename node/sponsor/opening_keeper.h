#pragma once

#include <map>
#include <mutex>

#include "core/amount.h"
#include "core/keys.h"
#include "crosscheck/v1/sponsor.pb.h"
#include "node/store/store.h"
#include "node/submitter.h"

namespace crosscheck::node {

/// Holds the openings of stakes that are committed on chain, and reveals each in its cycle's reveal stage. They are in
/// the store, so a restart loses none. Safe on any thread.
class OpeningKeeper {
 public:
  static constexpr size_t max_openings = 100'000;

  OpeningKeeper(const SecretKey& key, Store& store, Submitter& submitter, size_t capacity = max_openings);

  /// Whether there is room for one more, and the funds to reveal them all.
  Verdict check_room(const contracts::StateReader& state);
  std::vector<uint64_t> cycles_held_for(const Address& account);
  /// Returns once the opening is on disk.
  Result<v1::HoldOpeningResponse> hold(const v1::RevealStake& offered);
  /// Sends the reveals that are due, and forgets those that are done or too late. Call it after blocks.
  void reveal_due();

 private:
  struct Held {
    v1::RevealStake opening;
    Height next_attempt;
    uint64_t pause_blocks = 2;
  };

  Verdict check_room_for(const contracts::StateReader& state, const v1::Parameters& parameters) const;

  SecretKey key_;
  Store* store_;
  Submitter* submitter_;
  size_t capacity_;
  std::mutex mutex_;
  /// By cycle and account.
  std::map<uint64_t, std::map<Address, Held>> held_;
};

}  // namespace crosscheck::node
