#pragma once

#include "cli/options.h"

namespace crosscheck::cli {

/// SigningOptions, and the ways to stop short of sending: --dry-run, and --sign-only with or without --terms.
struct SendingOptions : SigningOptions {
  using Drafting = std::function<std::vector<client::Draft>(const SecretKey&)>;

  bool dry_run = false;
  std::filesystem::path signed_file;
  std::filesystem::path terms_file;

  void declare(Command& command);
  bool holds_back() const { return dry_run || !signed_file.empty() || !terms_file.empty(); }
  /// Signs the drafts, and tries them or saves them.
  Result<Report> hold_back(const Drafting& drafting) const;
  Result<Report> hold_back(const v1::Message& message) const;
};

/// A transaction's sender, fee, expiry and messages, as rows of a table and as JSON.
Report transaction_report(const TransactionId& id, const v1::TransactionBody& body);

}  // namespace crosscheck::cli
