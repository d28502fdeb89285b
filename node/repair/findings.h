#pragma once

#include "node/store/database.h"

namespace crosscheck::node {

/// One key that is damaged, or that differs between two stores.
struct Finding {
  /// Such as "state/accounts" or "history/certificate".
  std::string table;
  /// A height in the history, and hex elsewhere. Empty if no one key is to blame.
  std::string key;
  std::string problem;

  friend bool operator==(const Finding&, const Finding&) = default;
};

struct Findings {
  static constexpr size_t max_listed = 1000;

  std::vector<Finding> listed;
  uint64_t count = 0;

  void add(Table table, ByteView key, std::string_view problem);
};

}  // namespace crosscheck::node
