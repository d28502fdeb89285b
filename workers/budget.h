#pragma once

#include <filesystem>

#include "core/amount.h"
#include "crosscheck/v1/transaction.pb.h"

namespace crosscheck::workers {

/// All that a key's services may ever move from its balance into bonds and paid samples. A bond that comes back is used
/// again, so honest work stops drawing on it; a service that keeps losing bonds runs out, and the balance is spared.
///
/// What is spent is on disk first, in a file for each role, since each may have its own process.
class Budget {
 public:
  Budget(std::filesystem::path folder, Amount limit) : folder_(std::move(folder)), limit_(limit) {}

  Verdict spend(v1::Role role, Amount amount) const;
  /// Pays for raising a bond from `held` to `target`, unless that is paid for already: a top-up costs the same however
  /// often it is sent, refused or replaced by a larger one.
  Verdict cover(v1::Role role, Amount held, Amount target) const;
  /// Follows the bond: what has arrived in it is no longer on its way, so replacing a loss is paid for afresh.
  Verdict note_bond(v1::Role role, Amount held) const;

 private:
  struct Record {
    Amount spent;
    /// The bond that a top-up on its way will make.
    Amount covered;
    /// The bond when it was last seen.
    Amount held;
  };

  std::filesystem::path file_of(v1::Role role) const { return folder_ / ("spent-as-" + words(role)); }
  Result<Record> read(v1::Role role) const;
  Verdict write(v1::Role role, const Record& record) const;
  Verdict check_left(v1::Role role, Amount amount) const;

  std::filesystem::path folder_;
  Amount limit_;
};

inline constexpr std::array service_roles{v1::ROLE_SOLVER, v1::ROLE_VALIDATOR, v1::ROLE_ATTESTER};

}  // namespace crosscheck::workers
