#pragma once

#include <map>
#include <vector>

#include "core/amount.h"
#include "crosscheck/v1/query.pb.h"

namespace crosscheck::workers {

/// A message to send, and what it takes out of the budget for a role.
struct Intent {
  v1::Message message;
  v1::Role role = v1::ROLE_UNSPECIFIED;
  Amount cost;
};

/// What a worker's services want sent, given the chain as it is now. They ask again at every block until the chain
/// shows it done, so none of them remembers what it has sent.
class Plan {
 public:
  /// While the node is `behind`, nothing is staked.
  Plan(v1::GetAccountResponse account, bool behind) : account_(std::move(account)), behind_(behind) {}

  bool node_is_behind() const { return behind_; }
  const v1::GetAccountResponse& account() const { return account_; }

  void send(v1::Message message) { intents_.push_back({std::move(message)}); }
  void buy(v1::Message message, v1::Role role, Amount cost);

  /// Sets aside part of a bond for one bid or challenge. False if it is not free yet; the bond is then topped up.
  bool reserve(v1::Role role, Amount bond);
  /// Tops a bond up to at least this, whatever part of it is at risk. An attester also stays in the pool.
  void keep_bonded(v1::Role role, Amount least);

  /// The top-ups, then the rest.
  std::vector<Intent> finish();

 private:
  v1::GetAccountResponse account_;
  bool behind_;
  std::vector<Intent> intents_;
  std::map<v1::Role, Amount> reserved_;
  std::map<v1::Role, Amount> targets_;
};

}  // namespace crosscheck::workers
