#pragma once

#include "cli/options.h"

namespace crosscheck::cli {

/// Without --key, chooses the wallet's key whose bond stands behind the home's signing key, if it has one.
Result<Signing> open_as_producer(SigningOptions options);

/// `crosscheck bond producer`.
Result<Report> bond_producer(const SigningOptions& options, Amount target);

/// A line on why the account's signing key is off the roster; empty otherwise.
std::string producer_standing(const v1::GetAccountResponse& account);

}  // namespace crosscheck::cli
