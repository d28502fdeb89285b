#pragma once

#include "client/node_api.h"
#include "core/amount.h"
#include "node/config.h"

namespace crosscheck::cli {

/// A node names the chain and the fees that a key signs for. These bound what a lying one can gain by it.
class SigningLimits {
 public:
  /// From the home's genesis, if it has one, and from CROSSCHECK_MAX_FEE.
  static Result<SigningLimits> of(const node::Home& home);

  Verdict check(const v1::GetChainResponse& terms) const;
  Verdict check(const v1::SubmitRequest& batch) const;

 private:
  /// Empty if any will do.
  std::string chain_id_;
  /// Fifteen times what the largest transaction pays under the presets.
  Amount max_fee_{Amount::units_per_token / 10};
};

/// The same node, without its streams. No terms come from it, and no transaction goes to it, past the home's limits.
Result<std::unique_ptr<client::NodeApi>> within_signing_limits(Result<std::unique_ptr<client::NodeApi>> node,
                                                               const node::Home& home);

}  // namespace crosscheck::cli
