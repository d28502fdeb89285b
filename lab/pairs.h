#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"

namespace crosscheck::lab {

struct Headline {
  std::string title;
  /// May be empty.
  std::string url;

  friend bool operator==(const Headline&, const Headline&) = default;
};

/// The two items of a relation.
struct ItemPair {
  Headline a;
  Headline b;
};

/// Gives the pair of each of `relations`, in their order. Columns: relation, title_a, title_b, and optionally url_a
/// and url_b. A later row replaces an earlier one. Several relations may share items, or even both of them.
Result<std::vector<ItemPair>> read_pairs(const std::filesystem::path& path, std::span<const std::string> relations);

}  // namespace crosscheck::lab
