#pragma once

#include <map>
#include <vector>

#include "crosscheck/v1/query.pb.h"
#include "workers/budget.h"

namespace crosscheck::workers {

/// What a worker's services want sent, given the chain as it is now. They ask again at every block until the chain
/// shows it done, so none of them remembers what it has sent.
class Plan {
 public:
  /// While the node is `behind`, nothing is staked. A bond that cannot be afforded is added to `troubles`.
  Plan(v1::GetAccountResponse account, bool behind, const Budget& budget, std::vector<Error>& troubles);

  const v1::GetAccountResponse& account() const { return account_; }
  bool node_is_behind() const { return behind_; }

  void send(v1::Message message) { messages_.push_back(std::move(message)); }

  /// Sets aside part of a bond for one bid, seat or challenge. False if it is not free yet; the bond is then topped
  /// up, as far as the balance and the budget go, in the order of these calls.
  bool reserve(v1::Role role, Amount bond);
  /// Tops a bond up to at least this, whatever part of it is at risk. An attester also stays in the pool.
  void keep_bonded(v1::Role role, Amount least);

  /// With the top-ups.
  std::vector<v1::Message> finish();

 private:
  Amount held(v1::Role role) const;
  Verdict raise_target(v1::Role role, Amount least);

  v1::GetAccountResponse account_;
  bool behind_;
  const Budget* budget_;
  std::vector<Error>* troubles_;
  std::vector<v1::Message> messages_;
  std::map<v1::Role, Amount> reserved_;
  std::map<v1::Role, Amount> targets_;
  Amount added_;
};

}  // namespace crosscheck::workers
