#pragma once

#include <filesystem>

#include "core/amount.h"
#include "crosscheck/v1/transaction.pb.h"

namespace crosscheck::workers {

/// All that a key's services may ever move from its balance into bonds and paid samples. A bond that comes back is used
/// again, so honest work stops drawing on it; a service that keeps losing bonds runs out, and the balance is spared.
///
/// What has been spent is on disk before it is spent, in a file for each role, since each may have its own process.
class Budget {
 public:
  Budget(std::filesystem::path folder, Amount limit) : folder_(std::move(folder)), limit_(limit) {}

  Result<Amount> left() const;
  Verdict spend(v1::Role role, Amount amount) const;
  /// For a transaction that turned out to move nothing.
  Verdict refund(v1::Role role, Amount amount) const;

 private:
  std::filesystem::path file_of(v1::Role role) const { return folder_ / ("spent-as-" + words(role)); }
  Result<Amount> spent(v1::Role role) const;

  std::filesystem::path folder_;
  Amount limit_;
};

}  // namespace crosscheck::workers
