#pragma once

#include "core/amount.h"
#include "crosscheck/v1/state.pb.h"

namespace crosscheck::contracts {

/// The chain checks a staker's funds only at the reveal, when it is too late to choose a smaller stake.
inline Verdict check_stake_means(const v1::Account& account, Amount stake) {
  const Amount means = Amount{account.balance()} + Amount{account.stake().amount()};
  if (means > stake) return {};
  return reject(Code::unfunded, "the account has {} tokens, too few for a stake of {} and its fees: fund it first",
                means.text(), stake.text());
}

}  // namespace crosscheck::contracts
