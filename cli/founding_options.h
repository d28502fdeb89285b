#pragma once

#include "cli/founding.h"
#include "cli/new_home.h"

namespace crosscheck::cli {

/// A founder whose wallet keys come from phrases that its owner must be shown.
struct PhrasedFounder {
  Founder founder;
  std::string dev_phrase;
  std::string operator_phrase;

  /// Adds the phrases to the report's JSON, and gives the words that go with them.
  std::string disclose(boost::json::object& json) const;
};

/// NewHomeOptions, --passphrase-file and --no-passphrase: what `init` and `genesis offer` share.
struct FoundingOptions : NewHomeOptions {
  std::filesystem::path passphrase_file;
  bool no_passphrase = false;

  void declare(Command& command);
  Result<PhrasedFounder> make_founder(std::string_view chain_id) const;
};

}  // namespace crosscheck::cli
